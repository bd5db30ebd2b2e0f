"""From what each role should read to the steps that make it so."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace

from dyeline.connectors.grants.postgres import home
from dyeline.connectors.grants.postgres.catalog import Catalog, Table
from dyeline.connectors.grants.postgres.masking import Masker
from dyeline.connectors.grants.postgres.names import SCHEMA, quoted, view_of
from dyeline.connectors.grants.postgres.privileges import Privileges, Share
from dyeline.connectors.grants.postgres.rights import acts_as, can_use, escapes_row_security
from dyeline.connectors.grants.postgres.rows import settle_rows, their_condition, why_no_row_security
from dyeline.connectors.grants.postgres.views import Sight, drop_views, settle_view
from dyeline.model.errors import BadInputError
from dyeline.model.grants import Key, Obstacle, Plan, Step, Wanted, Wishes

ConditionOf = Callable[[Table, Wanted], str | None]
"""Raises BadInputError for row filters that PostgreSQL would refuse."""


class Planner:
    """Makes one plan."""

    def __init__(self, catalog: Catalog, managed: Collection[str], mask_key: bytes, condition_of: ConditionOf) -> None:
        self._catalog, self._managed, self._condition_of = catalog, sorted(managed), condition_of
        self._label, self._masker, self._plan = home.label_for(mask_key), Masker(mask_key), Plan()
        self._privileges = Privileges(catalog, managed, self._plan)
        self._viewed: set[Key] = set()
        self._entries = defaultdict[tuple[str, str], list[Key]](list)  # the tables for which a role needs a schema

    def plan(self, wishes: Wishes) -> Plan:
        catalog, plan = self._catalog, self._plan
        home.require_ours(catalog, self._label, self._managed)
        for key, table in catalog.tables.items():
            if key in wishes:
                self._settle(table, wishes[key])
            elif key[0] != SCHEMA:
                self._release(table)
        drop_views(catalog, {view_of(it) for it in self._viewed}, plan)
        viewers = sorted(role for schema, role in self._entries if schema == SCHEMA)
        secrets = self._masker.secrets
        furnishing = home.furnishing(catalog, self._label, secrets, self._viewed, viewers)
        plan.steps[:0] = [replace(it, is_for_view=True) for it in furnishing]
        plan.steps += [
            *self._admissions(),
            *home.clearing(catalog, needs_keys=bool(secrets), needs_schema=bool(viewers)),
        ]
        plan.notes += self._heirs()
        return plan

    def _settle(self, table: Table, wishes: Mapping[str, Wanted]) -> None:
        shares, conditions, sights = {}, {}, {}
        no_row_security = (
            why_no_row_security(self._catalog, table) if any(it.row_filters for it in wishes.values()) else None
        )
        for role, wish in sorted(wishes.items()):
            wanted, condition = self._checked(table, role, wish)
            is_unfiltered = no_row_security or escapes_row_security(self._catalog.roles[role], table)
            by_view_alone = bool(condition and is_unfiltered)
            shares[role] = Share(frozenset() if by_view_alone else wanted.clear, bool(condition), wanted.is_ceiling)
            if shares[role].columns and not wanted.is_ceiling:
                self._entries[table.key[0], role].append(table.key)
            if condition and shares[role].columns:
                conditions[role] = condition
            if wanted.masks or by_view_alone:
                sights[role] = self._sight(table, role, wanted, condition)
                self._entries[SCHEMA, role].append(table.key)
        if no_row_security:
            self._plan.notes.append(f"Filtered roles read {'.'.join(table.key)} only by its view: {no_row_security}.")
        first = len(self._plan.steps)
        self._privileges.settle(table, shares)
        held, first = [it for it in self._plan.steps[first:] if it.affects], len(self._plan.steps)
        settle_rows(self._catalog, table, conditions, self._managed, self._plan)
        self._plan.steps[first:] = [_held_with(it, held, conditions) for it in self._plan.steps[first:]]
        if sights:
            self._viewed.add(table.key)
            settle_view(self._catalog, table, sights, self._plan)

    def _release(self, table: Table) -> None:
        """A role that loses its filter loses the table too, or it would see more than before."""
        filtered = {role for it in table.policies if it.is_ours and not it.is_permissive for role in it.roles}
        if roles := sorted(filtered & self._catalog.roles.keys()):
            plan = Plan()
            Privileges(self._catalog, roles, plan).settle(table, dict.fromkeys(roles, Share(frozenset())))
            self._plan.steps += [it for it in plan.steps if it.only_narrows]
        settle_rows(self._catalog, table, {}, (), self._plan)

    def _checked(self, table: Table, role: str, wanted: Wanted) -> tuple[Wanted, str | None]:
        try:
            return wanted, self._condition_of(table, wanted) if wanted.clear or wanted.masks else None
        except BadInputError as error:
            self._plan.obstacles.append(Obstacle(table.key, role, f"the table is withheld, because {error}"))
            return Wanted(), None

    def _sight(self, table: Table, role: str, wanted: Wanted, condition: str | None) -> Sight:
        expressions = {it: quoted(it) for it in wanted.clear}
        expressions |= {it: self._masker.sql(it, table.columns[it], mask) for it, mask in wanted.masks.items()}
        conditions = filter(None, (condition, their_condition(self._catalog, table, role)))
        return Sight(expressions, " AND ".join(f"({it})" for it in conditions) or None)

    def _admissions(self) -> Iterator[Step]:
        """The right to use a schema would wake any grant in it that the plan cannot yet take away."""
        catalog, login = self._catalog, self._catalog.roles[self._catalog.login]
        waiting = {
            (schema, role): step
            for step in self._plan.steps
            if step.affects
            for schema, _ in step.tables
            for role in step.roles
        }
        for (schema, role), tables in sorted(self._entries.items()):
            found = catalog.schemas.get(schema)
            if found is None or not can_use(catalog, catalog.roles[role], schema):
                sql, held = f"GRANT USAGE ON SCHEMA {quoted(schema)} TO {quoted(role)}", waiting.get((schema, role))
                can_grant = found is None or acts_as(login, found.owner)
                refusal = None if can_grant else f"the login {login.name} lacks the rights of the owner of {schema}"
                refusal = refusal or (held and held.refusal) or None
                purpose, affects = f"let {role} use {schema}", held.affects if held else ()
                yield Step(sql, purpose, tables, [role], affects, refusal, is_for_view=schema == SCHEMA)
        for role in sorted({role for _, role in self._entries}):
            if catalog.roles[role].can_log_in and not catalog.roles[role].can_connect:
                tables = [key for (_, it), keys in self._entries.items() if it == role for key in keys]
                sql = f"GRANT CONNECT ON DATABASE {quoted(catalog.database)} TO {quoted(role)}"
                reason = f"{role} may not connect to the database, which Dyeline never changes"
                self._plan.obstacles += [Obstacle(key, role, reason, sql) for key in dict.fromkeys(tables)]

    def _heirs(self) -> Iterator[str]:
        others = [it for name, it in sorted(self._catalog.roles.items()) if name not in self._managed]
        for role in self._managed:
            if heirs := [it.name for it in others if role in it.inherits and it.name != self._catalog.login]:
                yield f"The grants and row filters of {role} also hold for its unmapped members: {', '.join(heirs)}."


def _held_with(step: Step, held: list[Step], still_filtered: Collection[str]) -> Step:
    """A role whose old grant waits for a person keeps its old filter until then."""
    leaving = set(step.roles).difference(still_filtered)
    return next((replace(step, affects=it.affects) for it in held if leaving.intersection(it.roles)), step)
