"""Who would gain and lose access if the policies changed."""

import time
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from msgspec.structs import replace

from dyeline.governance.policy.authoring.explaining import outcome_of
from dyeline.governance.policy.authoring.likeness import Likeness, with_members
from dyeline.governance.policy.authoring.literals import compared_with
from dyeline.governance.policy.decider import Snapshot
from dyeline.governance.policy.language import all_statements
from dyeline.model.access import MASKS, GuardedTable, Verdict
from dyeline.model.answers.policies import AccessShift, PolicyPreview, PreviewedColumn

SECONDS = 15.0
"""For reading the catalog, and as long again for deciding."""

_EXAMPLES, _MOST_SHIFTS = 5, 100
_Outcome = tuple[Verdict, tuple[str, ...]]  # with the row filters
_Change = tuple[str, _Outcome, _Outcome]  # for a purpose: before and after


@dataclass(slots=True)
class _Columns:
    count: int = 0
    examples: list[PreviewedColumn] = field(default_factory=list)

    def add(self, count: int, examples: Iterable[PreviewedColumn]) -> None:
        self.count += count
        if len(self.examples) < _EXAMPLES:
            self.examples = [*self.examples, *examples][:_EXAMPLES]


@dataclass(frozen=True, slots=True)
class _Kind:
    """Stands for all the tables, or parts of tables, that policies cannot tell from this one."""

    table: GuardedTable
    key: Hashable  # which it shares with those that only have other owners
    columns: dict[Hashable, _Columns]  # in the order of the table's


def preview(snapshot: Snapshot, policies: Mapping[str, str], namespace: str | None) -> PolicyPreview:
    statements = *all_statements(snapshot.policies), *all_statements(policies)
    likeness = Likeness(statements)
    purposes = sorted({purpose for it in statements for purpose in compared_with(it, "purpose") if purpose})
    comparison = _Comparison((snapshot, snapshot.supposing(policies=policies)), likeness, purposes)
    kinds, unread = _kinds(snapshot.tables(namespace), likeness)
    cuts = [*unread, *comparison.compare(kinds)]
    shifts = sorted(comparison.shifts(), key=_importance)
    gaining, losing = comparison.affected("gains"), comparison.affected("loses")
    caveats = [*cuts, *([f"{_MOST_SHIFTS} of {len(shifts):,} shifts are listed"] if shifts[_MOST_SHIFTS:] else [])]
    is_cut = bool(caveats)
    if likeness.reads("now", "hour", "weekday"):
        caveats.append("policies read the time, and only the present moment was tried")
    if not likeness.purposes_are_listed:
        caveats.append("only the purposes that policies spell out were tried")
    changed = {name for name, _ in snapshot.policies.items() ^ policies.items()}
    if Likeness([it for it in statements if it.policy in changed]).reads("approved", "emergency"):
        caveats.append("emergencies and approved requests were not tried")
    return {
        "users_gaining": gaining,
        "users_losing": losing,
        "shifts": shifts[:_MOST_SHIFTS],
        "truncated": is_cut,
        "caveats": caveats,
    }


def _kinds(tables: Iterable[GuardedTable], likeness: Likeness) -> tuple[list[_Kind], list[str]]:
    kinds: dict[Hashable, _Kind] = {}
    deadline = time.monotonic() + SECONDS
    for count, table in enumerate(tables):
        if count and time.monotonic() > deadline:
            return list(kinds.values()), [f"only the first {count:,} assets were read; try one namespace at a time"]
        asset, (namespace, name) = table.id, (table.name.namespace, table.name.name)
        owners = likeness.reads("is_owner") and table.owners
        for key, part, names in likeness.parts(table):
            if (kind := kinds.get((key, owners))) is None:
                # Without its id, nobody has an approved request for it.
                stand_in = replace(part, id="", awaits_tags=False)
                kind = kinds[key, owners] = _Kind(stand_in, key, {it: _Columns() for it in names})
            for like, columns in names.items():
                kind.columns[like].add(
                    len(columns),
                    ({"asset": asset, "namespace": namespace, "name": name, "column": it} for it in columns),
                )
    return list(kinds.values()), []


class _Comparison:
    def __init__(self, snapshots: tuple[Snapshot, Snapshot], likeness: Likeness, purposes: list[str]) -> None:
        self._snapshots, self._likeness, self._purposes = snapshots, likeness, purposes
        self._found: dict[tuple[_Change, bool, frozenset[frozenset[str]]], _Columns] = {}
        self._decided: dict[Hashable, dict[tuple[str, bool], list[tuple[Hashable, _Change]]]] = {}
        alike: dict[Hashable, set[str]] = {}
        for user_id, user in snapshots[0].users.items():
            alike.setdefault(likeness.of_user(user_id, user), set()).add(user_id)
        self._profiles = {min(ids): frozenset(ids) for ids in alike.values()}

    def compare(self, kinds: list[_Kind]) -> list[str]:
        """Sensitive columns come first, and then the commonest. Says so if the time runs out."""
        deadline = time.monotonic() + SECONDS
        kinds = sorted(kinds, key=lambda it: (not any(c.is_sensitive for c in it.table.columns), -_size([it])))
        for done, kind in enumerate(kinds):
            if done and time.monotonic() > deadline:
                return [
                    f"only {_size(kinds[:done]):,} of {_size(kinds):,} columns were tried, the sensitive ones first"
                ]
            self._compare(kind)
        return []

    def affected(self, direction: str) -> int:
        wanted = (groups for change, _, groups in self._found if _direction(change) in (direction, "changes"))
        return len(frozenset[str]().union(*{group for groups in wanted for group in groups}))

    def shifts(self) -> Iterator[AccessShift]:
        for (change, is_sensitive, groups), columns in self._found.items():
            users = sorted(user for group in groups for user in group)
            yield {
                "direction": _direction(change),
                "before": outcome_of(*change[1]),
                "after": outcome_of(*change[2]),
                "purpose": change[0],
                "user_count": len(users),
                "users": users[:_EXAMPLES],
                "column_count": columns.count,
                "columns": columns.examples,
                "sensitive": is_sensitive,
            }

    def _compare(self, kind: _Kind) -> None:
        affected: dict[tuple[Hashable, _Change], set[frozenset[str]]] = {}
        decided, keys = self._decided.setdefault(kind.key, {}), list(kind.columns)
        for standing, group in self._groups(kind.table):
            if standing not in decided:
                decided[standing] = [(keys[place], change) for place, change in self._changes(min(group), kind.table)]
            for found in decided[standing]:
                affected.setdefault(found, set()).add(group)
        for (key, change), groups in affected.items():
            shift = change, kind.table.columns[keys.index(key)].is_sensitive, frozenset(groups)
            self._found.setdefault(shift, _Columns()).add(kind.columns[key].count, kind.columns[key].examples)

    def _groups(self, table: GuardedTable) -> Iterator[tuple[tuple[str, bool], frozenset[str]]]:
        """Users who fare the same on the table, with their profile and whether they own it."""
        owners = table.owners if self._likeness.reads("is_owner") else frozenset()
        owners = with_members(owners, self._snapshots[0].directory)
        for profile, group in self._profiles.items():
            if group.isdisjoint(owners):
                yield (profile, False), group
            else:
                yield from (((profile, it <= owners), it) for it in (group & owners, group - owners) if it)

    def _changes(self, user_id: str, table: GuardedTable) -> Iterator[tuple[int, _Change]]:
        """A purpose is named only where it makes a difference."""
        usual = self._outcomes(user_id, table, "")
        for purpose in "", *self._purposes:
            for place, (before, after) in enumerate(self._outcomes(user_id, table, purpose) if purpose else usual):
                is_usual = purpose and [*map(_sight, usual[place])] == [_sight(before), _sight(after)]
                if _sight(before) != _sight(after) and not is_usual:
                    yield place, (purpose, before, after)

    def _outcomes(self, user_id: str, table: GuardedTable, purpose: str) -> list[tuple[_Outcome, _Outcome]]:
        decisions = (snapshot.decide(user_id, table, purpose) for snapshot in self._snapshots)
        before, after = ([(v, () if v.effect == "deny" else it.row_filters) for v in it.verdicts] for it in decisions)
        return list(zip(before, after, strict=True))


def _sight(outcome: _Outcome) -> tuple[int, frozenset[str]]:
    """How much of each value shows, from 0 for none, and of which rows."""
    verdict, filters = outcome
    return ["deny", *MASKS, "allow"].index(verdict.mask or verdict.effect), frozenset(filters)


def _direction(change: _Change) -> str:
    (shown, filters), (shown_after, filters_after) = _sight(change[1]), _sight(change[2])
    if not (shown and shown_after):
        return "gains" if shown_after else "loses"
    gains, loses = shown_after > shown or filters - filters_after, shown_after < shown or filters_after - filters
    return "changes" if gains and loses else "gains" if gains else "loses"


def _size(kinds: list[_Kind]) -> int:
    return sum(columns.count for kind in kinds for columns in kind.columns.values())


def _importance(shift: AccessShift) -> tuple[object, ...]:
    reach = shift["user_count"] * shift["column_count"]
    return not shift["sensitive"], shift["direction"] == "loses", -reach, shift["users"], shift["purpose"]
