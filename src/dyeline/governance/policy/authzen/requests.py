"""From the body of a request to the questions in it. Unknown fields are ignored, and with them any attribute."""

from typing import Annotated, Literal, NamedTuple, TypeVar

import msgspec
from msgspec import Meta, Struct

from dyeline.governance.policy.tables import Wanted
from dyeline.model.errors import MalformedError, TooLargeError

T = TypeVar("T")

MOST_EVALUATIONS = 10_000

Semantic = Literal["execute_all", "deny_on_first_deny", "permit_on_first_permit"]


class Subject(Struct):
    type: str
    id: str


class Action(Struct):
    name: str


class Properties(Struct):
    namespace: str | None = None
    column: str | None = None
    columns: list[str] | None = None


class Resource(Struct):
    type: str
    id: str
    properties: Properties | None = None


class Context(Struct):
    purpose: Annotated[str, Meta(max_length=1_000)] | None = None
    applies_masks: bool | None = None


class Evaluation(Struct):
    subject: Subject | None = None
    action: Action | None = None
    resource: Resource | None = None
    context: Context | None = None


class Options(Struct):
    evaluations_semantic: Semantic | None = None


class Evaluations(Evaluation):
    evaluations: list[Evaluation] | None = None
    options: Options | None = None


class _Unread(Evaluation):
    evaluations: list[msgspec.Raw] | None = None
    options: Options | None = None


class Question(Struct, frozen=True):
    user: str
    asset: Wanted
    columns: list[str] | None  # None for all
    is_of_table: bool
    purpose: str
    applies_masks: bool
    refusal: str | None  # why it is denied whatever the policies say


class Questions(NamedTuple):
    items: list[Question | str]  # a text says what is wrong with an item
    is_batch: bool = False
    stop_at: bool | None = None  # the decision that ends a batch


_NO_PROPERTIES, _NO_CONTEXT = Properties(), Context()
_STOP_AT: dict[Semantic | None, bool] = {"deny_on_first_deny": False, "permit_on_first_permit": True}
_ONE, _MANY, _UNREAD = (
    msgspec.json.Decoder(Evaluation),
    msgspec.json.Decoder(Evaluations),
    msgspec.json.Decoder(_Unread),
)


def read_one(body: bytes) -> Questions:
    return _alone(_decoded(_ONE, body))


def read_many(body: bytes) -> Questions:
    """One without items is a single evaluation, and is answered as such."""
    request: Evaluations | _Unread
    try:
        request = _decoded(_MANY, body)
    except MalformedError:
        request = _decoded(_UNREAD, body)
    if not request.evaluations:
        return _alone(request)
    if len(request.evaluations) > MOST_EVALUATIONS:
        raise TooLargeError(f"the request has over {MOST_EVALUATIONS:,} evaluations", hint="send fewer at a time")
    items = [_question(it, request) if isinstance(it, Evaluation) else _late(it, request) for it in request.evaluations]
    return Questions(items, True, _STOP_AT.get(request.options.evaluations_semantic) if request.options else None)


def _alone(request: Evaluation) -> Questions:
    if isinstance(question := _question(request, request), str):
        raise MalformedError(question)
    return Questions([question])


def _late(item: msgspec.Raw, defaults: Evaluation) -> Question | str:
    try:
        return _question(_decoded(_ONE, bytes(item)), defaults)
    except MalformedError as error:
        return error.message


def _decoded(decoder: "msgspec.json.Decoder[T]", body: bytes) -> T:
    try:
        return decoder.decode(body)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise MalformedError(f"this is not an AuthZEN evaluation: {error}") from None


def _question(item: Evaluation, defaults: Evaluation) -> Question | str:
    subject, action = item.subject or defaults.subject, item.action or defaults.action
    resource, context = item.resource or defaults.resource, item.context or defaults.context or _NO_CONTEXT
    if subject is None or action is None or resource is None:
        return f"{'action' if subject and resource else 'resource' if subject else 'subject'} is missing"
    about, is_of_table = resource.properties or _NO_PROPERTIES, resource.type == "table"
    return Question(
        subject.id,
        Wanted(None, _storable(about.namespace or ""), _storable(resource.id)),
        about.columns if is_of_table else [about.column or ""],
        is_of_table,
        context.purpose or "",
        bool(context.applies_masks),
        _refusal(subject, action, resource.type, about),
    )


def _refusal(subject: Subject, action: Action, resource_type: str, about: Properties) -> str | None:
    if subject.type != "user":
        return "the subject's type is not user"
    if action.name != "read":
        return "the action is not read"
    if resource_type not in ("column", "table"):
        return "the resource's type is neither column nor table"
    if not about.namespace:
        return "the resource has no namespace among its properties"
    return None


def _storable(text: str) -> str:
    """Events have U+FFFD in place of NUL, which PostgreSQL refuses."""
    return text.replace("\0", "\ufffd")
