"""Snowflake SQL. It can be run again, and a table's grant is taken away first and given back last."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from sqlglot import exp

from dyeline.governance.policy.exports.expressions import condition_of, note_stand_in
from dyeline.governance.policy.exports.notes import Notes
from dyeline.governance.policy.exports.plans import Cohort, Plan, TablePlan, digest
from dyeline.model.access import GuardedColumn, Verdict
from dyeline.model.answers.policy_exports import ExportedFile
from dyeline.model.tags import is_protective
from dyeline.sql.masking.types import column_type
from dyeline.sql.masks import mask_applied, masked, spelled

_DIALECT = "snowflake"
_HOME = "DYELINE.POLICIES"
_EXEMPT = "DYELINE_EXEMPT"
_LONGEST_NAME, _MOST_TAGS = 255, 50
# Types that only the null mask suits.
_OTHER_TYPES = re.compile(
    r"BOOLEAN|FLOAT|DOUBLE|REAL|NUMBER|NUMERIC|DECIMAL|VARIANT|OBJECT|ARRAY|GEOGRAPHY|GEOMETRY|CHAR|(BINARY|TIME)(\(\d+\))?",
    re.ASCII,
)


class Snowflake:
    naming = "DATABASE.SCHEMA.TABLE, in parts of up to 255 printable characters"

    def __init__(self, mask_key: bytes) -> None:
        self._key = mask_key

    def path_of(self, name: str) -> tuple[str, ...] | None:
        path = tuple(name.split("."))
        return path if len(path) == 3 and all(map(_is_name, path)) else None

    def can_name_user(self, user: str) -> bool:
        return _is_name(user)

    def files(self, plan: Plan, notes: Notes) -> list[ExportedFile]:
        tables = [_Table(it, self._key, notes) for it in plan.tables]
        reading = {cohort for it in tables for cohort in it.plan.readers}
        cohorts = [it for it in plan.cohorts if it in reading]
        statements = [
            # To replace a role ends every grant to it and of it.
            *(f"CREATE OR REPLACE ROLE {it.role}" for it in tables),
            "CREATE DATABASE IF NOT EXISTS DYELINE",
            f"CREATE SCHEMA IF NOT EXISTS {_HOME}",
            *(f"CREATE ROLE IF NOT EXISTS {it}" for it in (_EXEMPT, *map(_role, cohorts))),
            *(statement for it in tables for statement in it.statements()),
            *(f"GRANT ROLE {_role(it)} TO USER {_quoted(user)}" for it in cohorts for user in it.users),
        ]
        # Columns that are masked alike share a policy.
        return [{"name": "snowflake.sql", "content": "".join(f"{it};\n" for it in dict.fromkeys(statements))}]


class _Table:
    def __init__(self, plan: TablePlan, mask_key: bytes, notes: Notes) -> None:
        self.plan, self._key, self._notes = plan, mask_key, notes
        self.role = f"DYELINE_TABLE_{digest([it.lower() for it in plan.path]).upper()}"
        self._object = f"{'VIEW' if plan.is_view else 'TABLE'} {_quoted(*plan.path)}"
        self._columns = [it for it in plan.columns if _is_name(it.name) and plan.table.has_schema]
        self._refuse_the_unmaskable()
        self._conditions = self._row_conditions()

    def statements(self) -> Iterator[str]:
        arguments = self._arguments()
        masks = {
            column: self._mask(column, verdicts)
            for column, verdicts in self.plan.each_verdict()
            if self._is_maskable(column) and column not in arguments and (column.is_sensitive or _hides(verdicts))
        }
        if self.plan.readers or masks:
            yield f"ALTER {self._object} DROP ALL ROW ACCESS POLICIES"
        if self.plan.readers:
            yield from (f"{self._alter(it)} UNSET MASKING POLICY" for it in self._columns if it not in masks)
        for column, definition in masks.items():
            name = f"{_HOME}.MASK_{digest(definition).upper()}"
            yield f"CREATE MASKING POLICY IF NOT EXISTS {name} AS {definition}"
            yield f"{self._alter(column)} SET MASKING POLICY {name} FORCE"
        if arguments:
            yield from self._row_policy(arguments)
        yield from self._tags()
        if self.plan.readers:
            yield f"GRANT USAGE ON DATABASE {_quoted(*self.plan.path[:1])} TO ROLE {self.role}"
            yield f"GRANT USAGE ON SCHEMA {_quoted(*self.plan.path[:2])} TO ROLE {self.role}"
            yield f"GRANT SELECT ON {self._object} TO ROLE {self.role}"
            yield from (f"GRANT ROLE {self.role} TO ROLE {_role(it)}" for it in self.plan.readers)

    def _is_maskable(self, column: GuardedColumn) -> bool:
        return self.plan.table.has_schema and _is_name(column.name) and _type_of(column) is not None

    def _refuse_the_unmaskable(self) -> None:
        reason = "a masking policy needs the column's name and type: whoever may not see it is not granted the table"
        for column, verdicts in list(self.plan.each_verdict()):
            if not self._is_maskable(column) and (refused := _hides(verdicts)):
                policies = (name for it in refused for name in verdicts[it].policies)
                self._notes.add(reason, self.plan.table, column.name, policies)
                self.plan = self.plan.without(refused)

    def _clear_columns(self) -> list[GuardedColumn]:
        """No column can be in both a masking policy and a row access policy."""
        return [it for it, verdicts in self.plan.each_verdict() if self._is_maskable(it) and not _hides(verdicts)]

    def _row_conditions(self) -> dict[Cohort, exp.Expr]:
        reason = "a row filter needs a column that is masked or has no known type: its users are not granted the table"
        clear, conditions = self._clear_columns(), {}
        for cohort, reading in self.plan.readers.items():
            if not reading.row_filters:
                continue
            if clear and (condition := condition_of(reading, clear, _DIALECT)):
                conditions[cohort] = condition
            else:
                self._notes.add(reason, self.plan.table, policies=reading.filtering)
                self.plan = self.plan.without([cohort])
        return conditions

    def _arguments(self) -> list[GuardedColumn]:
        """A row access policy takes at least one."""
        named = {column.name for it in self._conditions.values() for column in it.find_all(exp.Column)}
        clear = self._clear_columns() if self._conditions else []
        return [it for it in clear if spelled(it.name, _DIALECT).name in named] or clear[:1]

    def _mask(self, column: GuardedColumn, verdicts: Mapping[Cohort, Verdict]) -> str:
        shown = {}
        for cohort, verdict in verdicts.items():
            if verdict.effect == "allow":
                shown[cohort] = "VAL"
            elif verdict.mask:
                applied = mask_applied(column.type, verdict.mask, _DIALECT)
                note_stand_in(applied, verdict, self.plan.table, column, self._notes)
                shown[cohort] = masked(exp.column("VAL"), column.type, applied, _DIALECT, self._key).sql(_DIALECT)
            else:
                reason = "Snowflake has no grants on columns: those who are denied this one read it as NULL"
                self._notes.add(reason, self.plan.table, column.name, verdict.policies)
        return f"(VAL {_type_of(column)}) RETURNS {_type_of(column)} ->{_by_role(shown, 'VAL', 'NULL')}"

    def _row_policy(self, arguments: list[GuardedColumn]) -> Iterator[str]:
        names = {spelled(it.name, _DIALECT).name: f"ARG{place}" for place, it in enumerate(arguments)}
        rows = dict.fromkeys(self.plan.readers, "TRUE")
        for cohort, condition in self._conditions.items():
            renamed = condition.transform(lambda it: exp.column(names[it.name]) if isinstance(it, exp.Column) else it)
            rows[cohort] = f"({renamed.sql(_DIALECT)})"
        signature = ", ".join(f"ARG{place} {_type_of(it)}" for place, it in enumerate(arguments))
        definition = f"({signature}) RETURNS BOOLEAN ->{_by_role(rows, 'TRUE', 'FALSE')}"
        name = f"{_HOME}.ROWS_{digest(definition).upper()}"
        yield f"CREATE ROW ACCESS POLICY IF NOT EXISTS {name} AS {definition}"
        columns = ", ".join(_quoted(it.name) for it in arguments)
        yield f"ALTER {self._object} ADD ROW ACCESS POLICY {name} ON ({columns})"

    def _tags(self) -> Iterator[str]:
        tags = sorted({tag for it in self._columns for tag in it.tags}, key=lambda it: (not is_protective(it), it))
        kept = list(filter(_is_name, tags))[:_MOST_TAGS]
        for tag in set(tags) - set(kept):
            reason = f"the tag {tag!r} is left out: a table's columns take {_MOST_TAGS} tags, with printable names"
            self._notes.add(reason, self.plan.table)
        names = {tag: f"{_HOME}.{exp.to_identifier(tag, quoted=True).sql(_DIALECT)}" for tag in kept}
        yield from (f"CREATE TAG IF NOT EXISTS {it}" for it in names.values())
        for column in self._columns:
            if settings := [f"{name} = 'true'" for tag, name in names.items() if tag in column.tags]:
                yield f"{self._alter(column)} SET TAG {', '.join(settings)}"

    def _alter(self, column: GuardedColumn) -> str:
        return f"ALTER {self._object} MODIFY COLUMN {_quoted(column.name)}"


def _by_role(results: Mapping[Cohort, str], if_exempt: str, otherwise: str) -> str:
    roles = defaultdict[str, list[str]](list, {if_exempt: [_EXEMPT]})
    for cohort, result in results.items():
        roles[result].append(_role(cohort))
    cases = "".join(f"\n  WHEN {_in_session(names)} THEN {result}" for result, names in roles.items())
    return f" CASE{cases}\n  ELSE {otherwise} END"


def _in_session(roles: Iterable[str]) -> str:
    return " OR ".join(f"IS_ROLE_IN_SESSION('{it}')" for it in roles)


def _hides(verdicts: Mapping[Cohort, Verdict]) -> list[Cohort]:
    return [cohort for cohort, verdict in verdicts.items() if verdict.effect != "allow"]


def _type_of(column: GuardedColumn) -> str | None:
    written = (column.type or "").upper()
    return column_type(column.type, _DIALECT).sql or (written if _OTHER_TYPES.fullmatch(written) else None)


def _role(cohort: Cohort) -> str:
    return cohort.name.upper()


def _is_name(name: str) -> bool:
    return 0 < len(name) <= _LONGEST_NAME and name.isprintable()


def _quoted(*path: str) -> str:
    return ".".join(spelled(it, _DIALECT).sql(_DIALECT) for it in path)
