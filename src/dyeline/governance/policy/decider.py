"""Decides what users may read."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, Self

import cedarpy

from dyeline.auth.users import User, decode_user
from dyeline.governance.catalog.stewardship.directory import Directory, directory_of
from dyeline.governance.policy.grants import Grant, grants_in_force
from dyeline.governance.policy.language import Statement, all_statements, policy_set
from dyeline.governance.policy.row_filters import columns_in, filled_in
from dyeline.governance.policy.tables import guarded
from dyeline.governance.policy.verdicts import strictest, verdict_of
from dyeline.governance.policy.versions import latest_version, policies_at
from dyeline.graph.queries.catalog import Catalog
from dyeline.graph.queries.finding import Reference, find, list_assets
from dyeline.model.access import GuardedColumn, GuardedTable, TableDecision, Verdict, denial
from dyeline.model.errors import ConflictError, NotFoundError
from dyeline.model.tags import level_of
from dyeline.model.times import now
from dyeline.model.viewer import DYELINE
from dyeline.store.store import Store


@dataclass(frozen=True)
class Snapshot:
    """Policies, users and tables as of one request. It sees hidden assets too."""

    store: Store
    version: int  # of the policies
    policies: Mapping[str, str]
    users: Mapping[str, User]
    grants: tuple[Grant, ...]
    directory: Directory
    at: int

    def table(self, wanted: Reference) -> GuardedTable | None:
        """None if there is no such asset, or several."""
        with self.store.projections.read() as tx:
            catalog = Catalog(tx, DYELINE)
            try:
                return guarded(catalog, find(catalog, wanted))
            except (NotFoundError, ConflictError):
                return None

    def tables(self, namespace: str | None = None) -> Iterator[GuardedTable]:
        """The live ones."""
        cursor = None
        while True:
            with self.store.projections.read() as tx:
                page = list_assets(Catalog(tx, DYELINE), Reference(None, namespace), None, cursor, 500)
            yield from filter(None, (self.table(Reference(it["id"])) for it in page["items"] if it["state"] == "live"))
            if (cursor := page["next"]) is None:
                return

    def supposing(self, *, policies: Mapping[str, str] | None = None, users: Mapping[str, User] | None = None) -> Self:
        """For previews and tests, with these in place of the stored ones."""
        return replace(self, policies=self.policies if policies is None else policies, users=users or self.users)

    def decide(self, user_id: str, table: GuardedTable, purpose: str = "") -> TableDecision:
        """Never raises: what cannot be decided is denied. A row filter that any column brings holds for the table."""
        if user_id not in self.users:
            return _all_denied(table, "the user is not known")
        verdicts, filters = [], set[str]()
        for column in table.columns:
            # What only a machine has said may restrict a read, but never allow one.
            readings = [self._evaluate(user_id, table, column, purpose, vouched=it) for it in (False, True)]
            verdicts.append(strictest(verdict for verdict, _ in readings))
            filters.update(it.row_filter for _, matching in readings for it in matching if it.row_filter)
        if any(columns_in(it) - {column.name.lower() for column in table.columns} for it in filters):
            return _all_denied(table, "a row filter names a column that the table lacks")
        user = self.users[user_id]
        return TableDecision(table, tuple(verdicts), tuple(sorted({filled_in(it, user_id, user) for it in filters})))

    @cached_property
    def _statements(self) -> tuple[tuple[Statement, ...], cedarpy.PolicySet]:
        statements = all_statements(self.policies)
        return statements, policy_set(dict(enumerate(statements)))

    def _evaluate(
        self, user_id: str, table: GuardedTable, column: GuardedColumn, purpose: str, *, vouched: bool
    ) -> tuple[Verdict, list[Statement]]:
        user, time = self.users[user_id], datetime.fromtimestamp(self.at / 1e6, UTC)
        tags = column.tags - column.unvouched if vouched else column.tags
        owners = table.owners if table.owners_are_vouched or not vouched else frozenset()
        teams = (self.directory.owners[it] for it in owners if it in self.directory.owners)
        grants = [it for it in self.grants if (it.user, it.asset) == (user_id, table.id) and it.covers(column.name)]
        principal, resource = {"type": "User", "id": user_id}, {"type": "Column", "id": ""}
        about: dict[str, Any] = {"tags": sorted(tags), "level": level_of(sorted(tags)) or "", "name": column.name}
        about |= {"table": table.name.name, "namespace": table.name.namespace}
        about |= {"domain": table.domain, "owners": sorted(owners)}
        context = {
            "purpose": purpose,
            "now": {"__extn": {"fn": "datetime", "arg": f"{time:%Y-%m-%dT%H:%M:%SZ}"}},
            "hour": time.hour,
            "weekday": time.isoweekday(),
            "is_owner": user_id in owners or any(user_id in team.members for team in teams),
            "approved": any(not it.is_emergency for it in grants),
            "emergency": any(it.is_emergency for it in grants),
        }
        entities: list[dict[str, Any]] = [
            {
                "uid": principal,
                "attrs": {"roles": user.roles, "groups": user.groups, "region": user.region},
                "parents": [],
            },
            {"uid": resource, "attrs": about, "parents": []},
        ]
        statements, handle = self._statements
        request = {"principal": principal, "action": 'Action::"read"', "resource": resource, "context": context}
        result = cedarpy.is_authorized(request, handle, entities).diagnostics
        matching = [statements[int(number)] for number in result.reasons]
        if result.errors:
            failing = [statements[int(it)] for it in re.findall(r"policy `(\d+)`", " ".join(result.errors))]
            return verdict_of((), failing or statements), []
        return verdict_of(matching), matching


def _all_denied(table: GuardedTable, reason: str) -> TableDecision:
    return TableDecision(table, (denial(reason),) * len(table.columns))


class Decider:
    def __init__(self, store: Store) -> None:
        self._store = store

    def snapshot(self) -> Snapshot:
        """Take one for each request, and do not keep it."""
        at = now()
        with self._store.records.read() as tx:
            version = latest_version(tx)
            policies, grants = policies_at(tx, version), tuple(grants_in_force(tx, at))
            users = {user_id: decode_user(it) for user_id, it in tx.rows("SELECT id, attributes FROM users")}
        return Snapshot(self._store, version, policies, users, grants, directory_of(self._store.records), at)
