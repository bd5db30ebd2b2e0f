"""Tells which users, and which columns, no policy can tell apart, so that a preview decides once for them all."""

import fnmatch
import re
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from msgspec.structs import replace
from sqlglot import exp

from dyeline.auth.users import User
from dyeline.governance.catalog.stewardship.directory import Directory
from dyeline.governance.policy.cache.analysis import Reads, conditions_of, joined, reads_of
from dyeline.governance.policy.cache.sieves import key_of
from dyeline.governance.policy.facts import EVERYTHING, Facts, column_facts, table_facts, user_facts
from dyeline.governance.policy.language import Statement
from dyeline.governance.policy.row_filters import columns_in, parsed_filter
from dyeline.model.access import GuardedColumn, GuardedTable


class Likeness:
    def __init__(self, statements: Sequence[Statement]) -> None:
        self._patterns: dict[str, set[re.Pattern[str]]] = {}
        self._filters = {it.row_filter for it in statements if it.row_filter}
        self._filtered = {column for it in self._filters for column in columns_in(it)}
        conditions = (condition for it in statements for condition in conditions_of(it.tree))
        filled: Reads = {
            f"principal.{placeholder.name}": None
            for text in self._filters
            for placeholder in parsed_filter(text).find_all(exp.Placeholder)
        }
        self._reads = joined([*(reads_of(self._without_patterns(it)) for it in conditions), filled])

    def reads(self, *attributes: str) -> bool:
        """Of the context."""
        return any(f"context.{it}" in self._reads for it in attributes)

    @property
    def purposes_are_listed(self) -> bool:
        """Whether policies do nothing with the purpose but compare it with texts that they spell out."""
        return self._reads.get("context.purpose", ()) is not None and "context.purpose" not in self._patterns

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
        matches = tuple(bool(it.match(value)) for path, value in facts.items() for it in self._patterns.get(path, ()))
        return key_of({path: self._reads[path] for path in facts if path in self._reads}, facts), matches

    def _without_patterns(self, tree: Any) -> Any:
        """Takes out each `like` on an attribute. Left in, one on names would make every table unlike the rest."""
        match tree:
            case {"like": {"left": {".": {"left": {"Var": variable}, "attr": name}}, "pattern": pattern}} if (
                f"{variable}.{name}" in EVERYTHING
            ):
                self._patterns.setdefault(f"{variable}.{name}", set()).add(_regex(pattern))
                return {"Value": True}
            case dict():
                return {key: self._without_patterns(value) for key, value in tree.items()}
            case list():
                return list(map(self._without_patterns, tree))
        return tree


def with_members(owners: frozenset[str], directory: Directory) -> frozenset[str]:
    return owners.union(*(directory.owners[it].members for it in owners if it in directory.owners))


def _regex(pattern: list[Any]) -> re.Pattern[str]:
    """By way of a shell's patterns, whose translation does not backtrack."""
    parts = ("*" if it == "Wildcard" else re.sub(r"[*?[]", r"[\g<0>]", it["Literal"]) for it in pattern)
    return re.compile(fnmatch.translate("".join(parts)))
