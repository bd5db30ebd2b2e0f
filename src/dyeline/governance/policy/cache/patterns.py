"""Each `like` on an attribute. Cached by the whole attribute, one on names would make every table unlike the rest."""

import fnmatch
import re
from collections.abc import Iterable
from typing import Any

from dyeline.governance.policy.cache.analysis import Reads, Tree, joined, reads_of
from dyeline.governance.policy.facts import EVERYTHING, Facts


class Patterns:
    def __init__(self, conditions: Iterable[Tree]) -> None:
        self.by_path: dict[str, set[re.Pattern[str]]] = {}
        self.other_reads: Reads = joined([reads_of(self._without(it)) for it in conditions])

    def matches(self, facts: Facts) -> tuple[bool, ...]:
        """Facts that agree in these, and in `other_reads`, meet the same conditions."""
        return tuple(
            [
                it.match(text) is not None
                for path, patterns in self.by_path.items()
                if isinstance(text := facts.get(path), str)
                for it in patterns
            ]
        )

    def _without(self, tree: Any) -> Any:
        match tree:
            case {"like": {"left": {".": {"left": {"Var": variable}, "attr": name}}, "pattern": pattern}} if (
                f"{variable}.{name}" in EVERYTHING
            ):
                self.by_path.setdefault(f"{variable}.{name}", set()).add(_regex(pattern))
                return {"Value": True}
            case dict():
                return {key: self._without(value) for key, value in tree.items()}
            case list():
                return list(map(self._without, tree))
        return tree


def _regex(pattern: list[Any]) -> re.Pattern[str]:
    """By way of a shell's patterns, whose translation does not backtrack."""
    parts = ("*" if it == "Wildcard" else re.sub(r"[*?[]", r"[\g<0>]", it["Literal"]) for it in pattern)
    return re.compile(fnmatch.translate("".join(parts)))
