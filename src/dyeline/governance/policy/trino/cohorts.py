"""Users whom no policy can tell apart, so that each table is decided once for all of them."""

import secrets
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from dyeline.auth.users import User
from dyeline.governance.catalog.stewardship.directory import Directory
from dyeline.governance.policy.cache.analysis import Reads, conditions_of, joined, reads_of
from dyeline.governance.policy.facts import USER_ID
from dyeline.governance.policy.grants import Grant
from dyeline.governance.policy.language import all_statements
from dyeline.model.access import GuardedTable

# Starts the id of each stand-in. No user, owner or text of a policy has it.
STAND_IN = secrets.token_hex(16)


class Cohort(NamedTuple):
    speaker: str  # for whom it is decided: a stand-in, who owns nothing and was granted nothing, or its one member
    user: User
    members: frozenset[str]


def cohorts_of(users: Mapping[str, User], policies: Mapping[str, str]) -> list[Cohort]:
    reads = _read_by(policies)
    named = reads.get(USER_ID, frozenset())
    alone: list[Cohort] = []
    alike: dict[User, list[str]] = {}
    for user_id, user in sorted(users.items()):
        if named is None or user_id in named:
            alone.append(Cohort(user_id, user, frozenset({user_id})))
        else:
            alike.setdefault(_as_read(user, reads), []).append(user_id)
    return alone + [Cohort(f"{STAND_IN}{n}", user, frozenset(ids)) for n, (user, ids) in enumerate(alike.items())]


class Insiders:
    """Those who are more to a table than the rest of their cohort: its owners, and whoever was granted access."""

    def __init__(self, directory: Directory, grants: Iterable[Grant]) -> None:
        self._teams = directory.owners
        self._granted: dict[str, set[str]] = {}
        for grant in grants:
            self._granted.setdefault(grant.asset, set()).add(grant.user)

    def of(self, table: GuardedTable) -> set[str]:
        members = (member for it in table.owners if it in self._teams for member in self._teams[it].members)
        return {*table.owners, *members, *self._granted.get(table.id, ())}


def _read_by(policies: Mapping[str, str]) -> Reads:
    statements = all_statements(policies)
    filters = " ".join(it.row_filter or "" for it in statements)
    in_filters: Reads = {f"principal.{it}": None for it in ("roles", "groups", "region") if it in filters}
    return joined([in_filters, *(reads_of(condition) for it in statements for condition in conditions_of(it.tree))])


def _as_read(user: User, reads: Reads) -> User:
    def kept(attribute: str, values: Iterable[str]) -> tuple[str, ...]:
        texts = reads.get(f"principal.{attribute}", frozenset())
        return tuple(sorted({it for it in values if texts is None or it in texts}))

    (region,) = kept("region", [user.region]) or [STAND_IN]
    return User(kept("roles", user.roles), kept("groups", user.groups), region)
