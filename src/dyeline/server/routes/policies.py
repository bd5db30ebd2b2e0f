"""Policies, their versions, and what they come to."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Depends, Path, Query, Request, Response

from dyeline.governance.policy.authoring import editing, history
from dyeline.governance.policy.authoring.texts import decoded, policy_named
from dyeline.governance.policy.authoring.validation import language, validation_of
from dyeline.governance.policy.authoring.vocabulary import known_tags
from dyeline.model.answers.catalog import Page
from dyeline.model.answers.policies import (
    PolicyDetail,
    PolicyLanguage,
    PolicyValidation,
    PolicyVersion,
    PolicyVersionDetail,
)
from dyeline.model.paging import page_of
from dyeline.server.routes.calls import Administrator, Limit, Offset, Reader, Text, answer, done, takes

router = APIRouter(prefix="/api/v1", tags=["policies"])

_TAKES_CEDAR = takes("text/plain", schema={"type": "string"})


async def _body(request: Request) -> bytes:
    return await request.body()


Cedar = Annotated[bytes, Depends(_body)]
Version = Annotated[int, Path(ge=0, lt=2**62)]
Note = Annotated[Text, Query(max_length=2000, description="Why, for the history")]
Seen = Annotated[
    int | None,
    Query(ge=0, lt=2**62, description="409 if the policy has changed since this version; 0 if it must be new"),
]


@router.get("/policies", response_model=Page[PolicyDetail])
def get_policies(call: Administrator, limit: Limit = 1000, cursor: Offset = None) -> Response:
    return answer(page_of(history.list_policies(call.runtime.store.records), cursor, limit))


@router.get("/policies/{name}", response_model=PolicyDetail)
def get_policy(call: Administrator, name: Text, version: Offset = None) -> Response:
    """As it is, or as it was in a version."""
    return answer(history.get_policy(call.runtime.store.records, name, version))


@router.put("/policies/{name}", response_model=PolicyDetail, openapi_extra=_TAKES_CEDAR)
def put_policy(call: Administrator, name: Text, body: Cedar, version: Seen = None, note: Note = "") -> Response:
    """One or more statements. If they do not validate, a 422 lists the `problems` with their places."""
    text = decoded(policy_named(name), body)
    return answer(editing.put_policy(call.runtime.store, call.viewer, name, text, version, note))


@router.delete("/policies/{name}", status_code=204)
def remove_policy(call: Administrator, name: Text, version: Seen = None, note: Note = "") -> Response:
    editing.remove_policy(call.runtime.store, call.viewer, name, version, note)
    return done()


@router.get("/policy-language", response_model=PolicyLanguage)
def get_policy_language(call: Reader) -> Response:
    """Cedar's schema, and the words that annotations may use."""
    return answer(language())


@router.post("/policy-validation", response_model=PolicyValidation, openapi_extra=_TAKES_CEDAR)
def validate_policy(call: Administrator, body: Cedar) -> Response:
    """Stores nothing."""
    return answer(validation_of("policy", decoded("policy", body), partial(known_tags, call.runtime.store)))


@router.get("/policy-versions", response_model=Page[PolicyVersion])
def get_policy_versions(
    call: Administrator, policy: Text | None = None, limit: Limit = 100, cursor: Offset = None
) -> Response:
    """The newest first. With `policy`, those that changed it."""
    return answer(history.list_versions(call.runtime.store.records, policy, cursor, limit))


@router.get("/policy-versions/{version}", response_model=PolicyVersionDetail)
def get_policy_version(call: Administrator, version: Version, since: Offset = None) -> Response:
    """With its differences from the version before, or from `since`."""
    return answer(history.get_version(call.runtime.store.records, version, since))
