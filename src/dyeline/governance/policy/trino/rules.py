"""The document that Trino's file access control reads. In each list, the first rule that matches holds."""

import re
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from dyeline.governance.policy.trino.cluster import METADATA_SCHEMAS, Cluster
from dyeline.governance.policy.trino.cohorts import Cohort, Insiders, cohorts_of
from dyeline.governance.policy.trino.treatments import Treatment, Treatments
from dyeline.model.access import GuardedTable
from dyeline.model.answers.trino import TrinoRule, TrinoRules

_ALL_PRIVILEGES = ["SELECT", "INSERT", "DELETE", "UPDATE", "OWNERSHIP", "GRANT_SELECT"]
_INSIDERS, _COHORTS, _EVERYONE_ELSE = range(3)


class _Case(NamedTuple):
    """What some users get of a table. The tables of a schema that have one in common share a rule."""

    precedence: int
    users: tuple[frozenset[str], ...]
    treatment: Treatment | None


def rules_for(cluster: Cluster) -> TrinoRules:
    """A list that is left out would allow everything, and an empty one allows nothing."""
    known, exempt = partial(_for, cluster.snapshot.users), partial(_for, cluster.exempt)
    metadata: TrinoRule = {"catalog": "system", "schema": _any_of(METADATA_SCHEMAS), "privileges": ["SELECT"]}
    built_in: TrinoRule = {"catalog": "system", "schema": "builtin", "privileges": ["EXECUTE"]}
    return {
        # This list keeps out those who are not known, so a rule for tables that names no user is for the known.
        "catalogs": [*exempt({"allow": "all"}), *known({"allow": "read-only"}), {"allow": "none"}],
        "schemas": exempt({"owner": True}),
        "tables": [*exempt({"privileges": _ALL_PRIVILEGES}), metadata, *_table_rules(cluster)],
        # A connector's `query` function would read around every rule.
        "functions": [*exempt({"privileges": ["EXECUTE", "GRANT_EXECUTE", "OWNERSHIP"]}), built_in],
        "procedures": exempt({"privileges": ["EXECUTE", "GRANT_EXECUTE"]}),
        # The text of another's query may hold the values that it looks for.
        "queries": [*exempt({"allow": ["execute", "view", "kill"]}), *known({"allow": ["execute"]})],
        "system_information": exempt({"allow": ["read", "write"]}),
        "impersonation": [{"original_user": _any_of(cluster.exempt), "new_user": ".*"}] if cluster.exempt else [],
    }


def _table_rules(cluster: Cluster) -> list[TrinoRule]:
    cases = _Cases(cluster)
    shared: dict[tuple[_Case, str, str], list[str]] = {}
    for name, table in cluster.tables():
        # Rules can only list the columns to withhold, which takes knowing them all.
        if table.has_schema:
            for case in cases.of(table):
                shared.setdefault((case, name.catalog, name.schema), []).append(name.table)
    in_order = sorted(shared.items(), key=lambda it: it[0][0].precedence)
    return [_table_rule(case, catalog, schema, tables) for (case, catalog, schema), tables in in_order]


class _Cases:
    def __init__(self, cluster: Cluster) -> None:
        self._snapshot = cluster.snapshot
        self._insiders = Insiders(self._snapshot.directory, self._snapshot.grants)
        self._treatments = Treatments(cluster.mask_key)
        self._cohorts = cohorts_of(self._snapshot.users, self._snapshot.policies)
        self._cohort_of = {member: it for it in self._cohorts for member in it.members}
        self._of_speakers = self._snapshot.supposing(users={it.speaker: it.user for it in self._cohorts})

    def of(self, table: GuardedTable) -> list[_Case]:
        usual = {it: self._treatments.of(self._of_speakers.decide(it.speaker, table)) for it in self._cohorts}
        cases = [
            _Case(_INSIDERS, (frozenset({user}),), own)
            for user in sorted(it for it in self._insiders.of(table) if it in self._cohort_of)
            if (own := self._treatments.of(self._snapshot.decide(user, table))) != usual[self._cohort_of[user]]
        ]
        alike: dict[Treatment | None, list[Cohort]] = {}
        for cohort, treatment in usual.items():
            alike.setdefault(treatment, []).append(cohort)
        commonest = max(alike, key=lambda it: sum(len(cohort.members) for cohort in alike[it]), default=None)
        alike.pop(commonest, None)
        cases += [_Case(_COHORTS, tuple(it.members for it in found), treatment) for treatment, found in alike.items()]
        return [*cases, _Case(_EVERYONE_ELSE, (), commonest)] if commonest else cases


def _table_rule(case: _Case, catalog: str, schema: str, tables: list[str]) -> TrinoRule:
    rule: TrinoRule = {"catalog": _any_of([catalog]), "schema": _any_of([schema]), "table": _any_of(tables)}
    if case.users:
        rule["user"] = _any_of(user for members in case.users for user in members)
    rule["privileges"] = ["SELECT"] if case.treatment else []
    if case.treatment:
        denied, masks, row_filter = case.treatment
        if denied:
            rule["columns"] = [{"name": name, "allow": False} for name in denied]
        if masks:
            rule.setdefault("columns", []).extend({"name": name, "mask": mask} for name, mask in masks)
        # Trino lets any reader run a table's procedures, such as expire_snapshots, unless it has a filter or a mask.
        rule["filter"] = row_filter or "true"
    return rule


def _for(users: Iterable[str], rule: TrinoRule) -> list[TrinoRule]:
    pattern = _any_of(users)
    return [{"user": pattern, **rule}] if pattern else []


def _any_of(names: Iterable[str]) -> str:
    """Java reads Python's escapes alike, and Trino matches the whole name."""
    return "|".join(map(re.escape, sorted(names)))
