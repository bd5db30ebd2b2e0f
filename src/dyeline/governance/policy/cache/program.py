"""One version of the policies, made ready to decide.

Users, contexts, tables and columns each rule some statements out by themselves, and what is left of them all matches.
So Cedar is asked about each user and about each kind of column, but not about each pair.
"""

from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import cedarpy

from dyeline.auth.users import User
from dyeline.governance.policy import facts
from dyeline.governance.policy.cache.analysis import joined
from dyeline.governance.policy.cache.counts import COUNTS
from dyeline.governance.policy.cache.memo import Memo
from dyeline.governance.policy.cache.sieves import FAILED, Sieve, Sieves, key_of, sieves_for, sifted
from dyeline.governance.policy.facts import Facts, Standing
from dyeline.governance.policy.language import Statement, all_statements, policy_set
from dyeline.governance.policy.verdicts import strictest, verdict_of
from dyeline.model.access import GuardedColumn, GuardedTable, Verdict

_REMEMBERED = 100_000
_COLUMNS_LAID_OUT = 3_000_000


class Outcome(NamedTuple):
    verdict: Verdict
    row_filters: frozenset[str]  # as the policies spell them


class Sifted(NamedTuple):
    ruled_out: int
    facts: Facts


class Kind(NamedTuple):
    """Stands for all of a table's columns that the policies cannot tell apart.

    What only a machine has said may restrict a read, but never allow one. So each is read as told, and as vouched for.
    """

    column: GuardedColumn
    as_told: int  # the statements that are ruled out
    as_vouched: int


class Layout(NamedTuple):
    kinds: tuple[Kind, ...]
    places: Sequence[int]  # of each column's kind


class Program:
    def __init__(self, policies: Mapping[str, str], earlier: "Program | None" = None) -> None:
        """What `earlier` has learnt is kept wherever the conditions are the same."""
        self._statements = dict(enumerate(all_statements(policies), 1))
        self._sieves: Sieves = sieves_for(self._statements, earlier._sieves if earlier else {})
        sides = facts.OF_CONTEXT, facts.OF_USER, facts.OF_TABLE, facts.OF_COLUMN, facts.EVERYTHING
        by_side: dict[frozenset[str], list[Sieve]] = {side: [] for side in sides}
        for sieve in self._sieves.values():
            by_side[next(side for side in sides if side >= sieve.reads.keys())].append(sieve)
        self._of_context, self._of_user, self._of_table, self._of_column, self._mixed = by_side.values()
        mixed_reads = joined(it.reads for it in self._mixed)
        self._mixed_reads_of_column = {path: it for path, it in mixed_reads.items() if path in facts.OF_COLUMN}
        self._reads_names = any("resource.name" in it.reads for it in self._sieves.values())
        self._users: Memo[tuple[str, User], Sifted] = Memo(_REMEMBERED)
        self._contexts: Memo[tuple[str, int, Standing], Sifted] = Memo(1_000)
        self._columns: Memo[Hashable, tuple[int, int, Hashable]] = Memo(_REMEMBERED)
        self._layouts: Memo[GuardedTable, Layout] = Memo(_COLUMNS_LAID_OUT, lambda table, _: 10 + len(table.columns))
        self._outcomes: Memo[tuple[int, int], Outcome] = Memo(_REMEMBERED)

    def user(self, user_id: str, user: User) -> Sifted:
        key = user_id, user
        return self._users[key] or self._users.put(key, _sift(self._of_user, facts.user_facts(*key)))

    def context(self, purpose: str, second: int, standing: Standing) -> Sifted:
        key = purpose, second, standing
        return self._contexts[key] or self._contexts.put(key, _sift(self._of_context, facts.context_facts(*key)))

    def layout(self, table: GuardedTable) -> Layout:
        return self._layouts[table] or self._layouts.put(table, self._lay_out(table))

    def outcome(self, user: Sifted, table: GuardedTable, kind: Kind, told: Sifted, vouched: Sifted) -> Outcome:
        """`told` and `vouched` are the contexts of the two readings."""
        column, first, second = kind
        first |= user.ruled_out | told.ruled_out
        second |= user.ruled_out | vouched.ruled_out
        # Even a statement that is ruled out may fail before it comes to the condition that is false.
        if self._mixed or (first | second) & FAILED:
            readings = (
                user.facts | told.facts | _resource(table, column.name, column.tags, table.owners),
                user.facts | vouched.facts | _resource(table, column.name, column.vouched, table.vouched_owners),
            )
            first |= sifted(self._mixed, readings[0])
            second |= sifted(self._mixed, readings[1])
            if (first | second) & FAILED:
                return _combined(list(map(self._evaluated_whole, readings)))
        key = first, second
        return self._outcomes[key] or self._outcomes.put(key, _combined(list(map(self._without, dict.fromkeys(key)))))

    def _lay_out(self, table: GuardedTable) -> Layout:
        told = vouched = sifted(self._of_table, facts.table_facts(table, table.owners))
        if not table.owners_are_vouched and any("resource.owners" in it.reads for it in self._of_table):
            vouched = sifted(self._of_table, facts.table_facts(table, table.vouched_owners))
        kinds: list[Kind] = []
        by_effect: dict[Hashable, int] = {}
        by_looks: dict[Hashable, int] = {}
        places = []
        for column in table.columns:
            looks = self._reads_names and column.name, column.tags, column.unvouched
            if looks not in by_looks:
                effect = self._columns[looks] or self._columns.put(looks, self._sift_column(column))
                # A failure hides what else was ruled out, so then only the same looks make the same kind.
                has_failed = (told | vouched | effect[0] | effect[1]) & FAILED
                by_looks[looks] = by_effect.setdefault((effect, has_failed and looks), len(kinds))
                if len(by_effect) > len(kinds):
                    kinds.append(Kind(column, told | effect[0], vouched | effect[1]))
            places.append(by_looks[looks])
        return Layout(tuple(kinds), bytes(places) if len(kinds) < 256 else places)

    def _sift_column(self, column: GuardedColumn) -> tuple[int, int, Hashable]:
        readings = [facts.column_facts(column.name, tags) for tags in (column.tags, column.vouched)]
        told, vouched = (sifted(self._of_column, it) for it in readings)
        return told, vouched, tuple(key_of(self._mixed_reads_of_column, it) for it in readings)

    def _without(self, ruled_out: int) -> Outcome:
        matching = [it for number, it in self._statements.items() if not ruled_out >> number & 1]
        return _outcome_of([it for it in matching if it.forbids] or matching)

    def _evaluated_whole(self, reading: Facts) -> Outcome:
        """A condition that fails by itself may never be reached in its statement."""
        COUNTS.evaluations += 1
        matching, failing = facts.evaluate(self._cedar, reading, facts.EVERYTHING)
        if failing is None:
            return _outcome_of([self._statements[it] for it in matching])
        return Outcome(verdict_of((), [self._statements[it] for it in failing or self._statements]), frozenset())

    @cached_property
    def _cedar(self) -> cedarpy.PolicySet:
        return policy_set(self._statements)


def _sift(sieves: list[Sieve], found: Facts) -> Sifted:
    return Sifted(sifted(sieves, found), found)


def _resource(table: GuardedTable, column: str, tags: frozenset[str], owners: frozenset[str]) -> Facts:
    return facts.table_facts(table, owners) | facts.column_facts(column, tags)


def _outcome_of(deciding: list[Statement]) -> Outcome:
    return Outcome(verdict_of(deciding), frozenset(text for it in deciding if (text := it.row_filter)))


def _combined(readings: list[Outcome]) -> Outcome:
    filters = frozenset(text for it in readings for text in it.row_filters)
    return Outcome(strictest(it.verdict for it in readings), filters)
