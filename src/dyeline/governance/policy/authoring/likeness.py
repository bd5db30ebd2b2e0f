"""Tells which users, and which columns, no policy can tell apart, so that a preview decides once for them all."""

from collections.abc import Hashable, Iterator, Sequence

from msgspec.structs import replace
from sqlglot import exp

from dyeline.auth.users import User
from dyeline.governance.catalog.stewardship.directory import Directory
from dyeline.governance.policy.cache.analysis import Reads, conditions_of, joined
from dyeline.governance.policy.cache.patterns import Patterns
from dyeline.governance.policy.cache.sieves import key_of
from dyeline.governance.policy.facts import Facts, column_facts, table_facts, user_facts
from dyeline.governance.policy.language import Statement
from dyeline.governance.policy.row_filters import columns_in, parsed_filter
from dyeline.model.access import GuardedColumn, GuardedTable


class Likeness:
    def __init__(self, statements: Sequence[Statement]) -> None:
        self._filters = {it.row_filter for it in statements if it.row_filter}
        self._filtered = {column for it in self._filters for column in columns_in(it)}
        self._patterns = Patterns(condition for it in statements for condition in conditions_of(it.tree))
        filled: Reads = {
            f"principal.{placeholder.name}": None
            for text in self._filters
            for placeholder in parsed_filter(text).find_all(exp.Placeholder)
        }
        self._reads = joined([self._patterns.other_reads, filled])

    def reads(self, *attributes: str) -> bool:
        """Of the context."""
        return any(f"context.{it}" in self._reads for it in attributes)

    @property
    def purposes_are_listed(self) -> bool:
        """Whether policies do nothing with the purpose but compare it with texts that they spell out."""
        return self._reads.get("context.purpose", ()) is not None and "context.purpose" not in self._patterns.by_path

    def of_user(self, user_id: str, user: User) -> Hashable:
        return self._key(user_facts(user_id, user))

    def parts(self, table: GuardedTable) -> Iterator[tuple[Hashable, GuardedTable, dict[Hashable, list[str]]]]:
        """Smaller tables that are decided as this one is. Each has a key, and the names that its columns stand for.

        Under one key they differ in nothing that matters but whether a user owns them.
        """
        alike: dict[Hashable, list[GuardedColumn]] = {}
        for column in table.columns:
            alike.setdefault(self._of_column(column), []).append(column)
        of_table = self._key(table_facts(table, table.owners)), table.owners_are_vouched
        # A row filter that one column brings holds for them all. Without any, each column stands alone.
        for keys in [list(alike)] if self._filters else ([key] for key in alike):
            part = replace(table, columns=tuple(alike[key][0] for key in keys))
            yield (of_table, frozenset(keys)), part, {key: [it.name for it in alike[key]] for key in keys}

    def _of_column(self, column: GuardedColumn) -> Hashable:
        readings = (self._key(column_facts(column.name, it)) for it in (column.tags, column.vouched))
        return *readings, column.is_sensitive, column.name.lower() in self._filtered and column.name.lower()

    def _key(self, facts: Facts) -> Hashable:
        matches = self._patterns.matches(facts)
        return key_of({path: self._reads[path] for path in facts if path in self._reads}, facts), matches


def with_members(owners: frozenset[str], directory: Directory) -> frozenset[str]:
    return owners.union(*(directory.owners[it].members for it in owners if it in directory.owners))
