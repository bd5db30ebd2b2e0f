"""Who reads what, in the terms that all targets share: flat columns, names without case, and groups of users."""

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from dyeline.governance.policy.exports.notes import Notes
from dyeline.governance.policy.exports.standing import Reading, Standing
from dyeline.model.access import GuardedColumn, GuardedTable, Verdict, denial
from dyeline.model.answers.policy_exports import ExportedFile

_CONTAINER = re.compile(r"struct|object|variant|array|map|row|record|json|list|\[", re.IGNORECASE)


@dataclass(frozen=True, slots=True, eq=False)
class Cohort:
    """Users who read the same of every table. It is named after them, so a name never changes its meaning."""

    name: str
    users: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class TablePlan:
    table: GuardedTable
    path: tuple[str, ...]  # its name in the target
    is_view: bool
    columns: tuple[GuardedColumn, ...]  # without nested fields
    readers: Mapping[Cohort, Reading]  # those who may read any of these

    def each_verdict(self) -> Iterator[tuple[GuardedColumn, dict[Cohort, Verdict]]]:
        for place, column in enumerate(self.columns):
            yield column, {cohort: reading.verdicts[place] for cohort, reading in self.readers.items()}

    def without(self, cohorts: Iterable[Cohort]) -> "TablePlan":
        refused = set(cohorts)
        return replace(self, readers={cohort: it for cohort, it in self.readers.items() if cohort not in refused})


@dataclass(frozen=True, slots=True)
class Plan:
    tables: Sequence[TablePlan]
    cohorts: Sequence[Cohort]


class Target(Protocol):
    naming: str  # how its tables are named, in words

    def path_of(self, name: str) -> tuple[str, ...] | None:
        """None if no table of the target can safely be called so."""

    def can_name_user(self, user: str) -> bool: ...

    def files(self, plan: Plan, notes: Notes) -> list[ExportedFile]: ...


def digest(*parts: object) -> str:
    """For names that are short and harmless, whatever they stand for."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:24]


def json_file(name: str, content: object) -> ExportedFile:
    return {"name": name, "content": json.dumps(content, indent=2) + "\n"}


def nameable_users(users: Iterable[str], target: Target, notes: Notes) -> list[str]:
    spellings, found = Counter(map(_folded, users := sorted(users))), []
    for user in users:
        if not target.can_name_user(user):
            notes.add("the target cannot name this user, who is granted nothing", None, user=user)
        elif spellings[_folded(user)] > 1:
            notes.add("another user's id differs only in letter case: neither is granted anything", None, user=user)
        else:
            found.append(user)
    return found


def plan_of(tables: Mapping[GuardedTable, bool], standing: Standing, target: Target, notes: Notes) -> Plan:
    """`tables` says of each whether it is a view."""
    placed = list(_placed(tables, target, notes))
    readings: list[list[Reading]] = []
    choices = defaultdict[str, list[int]](list)  # of each user, the place of their reading of each table
    for table, _, refusal in placed:
        places: dict[Reading, int] = {}
        for reading, users in standing.readings(table):
            place = places.setdefault(Reading(()) if refusal else _flattened(reading, table, notes), len(places))
            for user in users:
                choices[user].append(place)
        readings.append(list(places))
    alike = defaultdict[tuple[int, ...], list[str]](list)
    for user in sorted(choices):
        alike[tuple(choices[user])].append(user)
    cohorts = {Cohort(f"dyeline_users_{digest(users)}", tuple(users)): chosen for chosen, users in alike.items()}

    def readers(number: int) -> dict[Cohort, Reading]:
        found = ((cohort, readings[number][chosen[number]]) for cohort, chosen in cohorts.items())
        return {cohort: reading for cohort, reading in found if reading.shows_anything}

    plans = [
        TablePlan(table, path, tables[table], _outer_columns(table), readers(number))
        for number, (table, path, _) in enumerate(placed)
    ]
    return Plan(plans, list(cohorts))


def _placed(
    tables: Iterable[GuardedTable], target: Target, notes: Notes
) -> Iterator[tuple[GuardedTable, tuple[str, ...], str | None]]:
    """A table that is refused still has a plan, with no readers, so that an earlier export's grants end."""
    by_path = defaultdict[tuple[str, ...], list[tuple[GuardedTable, tuple[str, ...]]]](list)
    for table in sorted(tables, key=lambda it: it.name):
        if path := target.path_of(table.name.name):
            by_path[tuple(map(_folded, path))].append((table, path))
        else:
            notes.add(f"its name is not {target.naming}: nobody is granted it", table)
    for namesakes in by_path.values():
        table, path = namesakes[0]
        refusal = None
        if len(namesakes) > 1:
            refusal = "the target cannot tell its name from another table's"
        elif len({_folded(it.name) for it in table.columns}) < len(table.columns):
            refusal = "two of its columns differ only in letter case"
        elif not table.has_schema:
            refusal = "its schema is not known"
        elif table.awaits_tags:
            refusal = "a new tag has yet to reach it"
        for namesake, _ in namesakes if refusal else ():
            notes.add(f"{refusal}: nobody is granted it", namesake)
        yield table, path, refusal


def _outer_columns(table: GuardedTable) -> tuple[GuardedColumn, ...]:
    """Beside a column `a` of a plain type, `a.b` is a column of its own."""
    distinct = {_folded(it.name): it for it in table.columns}
    containers = {name for name, it in distinct.items() if not it.type or _CONTAINER.search(it.type)}
    return tuple(it for name, it in distinct.items() if containers.isdisjoint(_parents(name)))


def _flattened(reading: Reading, table: GuardedTable, notes: Notes) -> Reading:
    """A column is denied if it would show more of a nested field than the field's own verdict does."""
    verdicts = {_folded(column.name): it for column, it in zip(table.columns, reading.verdicts, strict=True)}
    for field, verdict in list(verdicts.items()):
        for parent in (it for it in _parents(field) if it in verdicts and verdict.effect != "allow"):
            if verdicts[parent].effect == "allow" or (verdicts[parent].mask not in (None, "null", verdict.mask)):
                reason = "a nested field cannot be guarded apart from its column, which is denied"
                notes.add(reason, table, field, verdict.policies)
                verdicts[parent] = denial(reason, verdict.policies)
    return replace(reading, verdicts=tuple(verdicts[_folded(it.name)] for it in _outer_columns(table)))


def _parents(name: str) -> list[str]:
    return [name[:place] for place, letter in enumerate(name) if letter == "."]


def _folded(name: str) -> str:
    # Java takes two letters for the same if either their capitals or their small forms are.
    return name.upper().lower()
