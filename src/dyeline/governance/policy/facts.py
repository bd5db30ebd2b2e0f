"""What Cedar is told of a read, by the paths under which policies find it, and what it makes of that."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any, NamedTuple

import cedarpy
import msgspec

from dyeline.auth.users import User
from dyeline.model.access import GuardedTable
from dyeline.model.tags import level_of

Facts = dict[str, Any]

USER_ID = "principal"
OF_USER = frozenset({USER_ID, "principal.roles", "principal.groups", "principal.region"})
OF_COLUMN = frozenset({"resource.name", "resource.tags", "resource.level"})
OF_TABLE = frozenset({"resource.table", "resource.namespace", "resource.domain", "resource.owners"})
OF_CONTEXT = frozenset(
    f"context.{name}" for name in ("purpose", "now", "hour", "weekday", "is_owner", "approved", "emergency")
)
EVERYTHING = OF_USER | OF_COLUMN | OF_TABLE | OF_CONTEXT


class Standing(NamedTuple):
    """What a user is to one column."""

    is_owner: bool = False
    approved: bool = False
    emergency: bool = False


def user_facts(user_id: str, user: User) -> Facts:
    return {
        USER_ID: user_id,
        "principal.roles": frozenset(user.roles),
        "principal.groups": frozenset(user.groups),
        "principal.region": user.region,
    }


def column_facts(name: str, tags: frozenset[str]) -> Facts:
    return {"resource.name": name, "resource.tags": tags, "resource.level": level_of(tags) or ""}


def table_facts(table: GuardedTable, owners: frozenset[str]) -> Facts:
    return {
        "resource.table": table.name.name,
        "resource.namespace": table.name.namespace,
        "resource.domain": table.domain,
        "resource.owners": owners,
    }


def context_facts(purpose: str, second: int, standing: Standing) -> Facts:
    time = datetime.fromtimestamp(second, UTC)
    return {
        "context.purpose": purpose,
        "context.now": f"{time:%Y-%m-%dT%H:%M:%SZ}",
        "context.hour": time.hour,
        "context.weekday": time.isoweekday(),
        "context.is_owner": standing.is_owner,
        "context.approved": standing.approved,
        "context.emergency": standing.emergency,
    }


class Evaluation(NamedTuple):
    """The numbers of statements."""

    matching: list[int]
    failing: list[int] | None  # None if nothing failed; empty if Cedar does not say what did


def evaluate(statements: cedarpy.PolicySet, facts: Facts, paths: Iterable[str]) -> Evaluation:
    """Cedar is told only what is under these paths."""
    told: dict[str, Facts] = {"principal": {}, "resource": {}, "context": {}}
    for path in paths:
        variable, _, name = path.partition(".")
        if name:
            told[variable][name] = {"__extn": {"fn": "datetime", "arg": facts[path]}} if name == "now" else facts[path]
    ids = {"principal": {"type": "User", "id": facts.get(USER_ID, "")}, "resource": {"type": "Column", "id": ""}}
    entities = [{"uid": uid, "attrs": told[variable], "parents": []} for variable, uid in ids.items()]
    request = {**ids, "action": {"type": "Action", "id": "read"}, "context": _json(told["context"])}
    result = cedarpy.is_authorized(request, statements, _json(entities)).diagnostics
    failing = [int(it) for it in re.findall(r"evaluating policy `(\d+)`", " ".join(result.errors))]
    return Evaluation(list(map(int, result.reasons)), failing if result.errors else None)


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
