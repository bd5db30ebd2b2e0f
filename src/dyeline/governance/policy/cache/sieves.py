"""Sorts the statements' conditions by what they read, so that Cedar's word on each lot can be remembered apart.

A set of statements is an integer, with one bit for each. A statement matches if no sieve rules it out. Cedar stops
at a statement's first false condition, so if the whole would fail to evaluate, then so does its share in some sieve.
"""

from collections.abc import Hashable, Iterable, Mapping
from functools import lru_cache

import msgspec

from dyeline.governance.policy.cache.analysis import Reads, Tree, conditions_of, joined, reads_of
from dyeline.governance.policy.cache.counts import COUNTS
from dyeline.governance.policy.cache.memo import Memo
from dyeline.governance.policy.facts import Facts, evaluate
from dyeline.governance.policy.language import Statement, policy_set

FAILED = 1
"""The bit of no statement. It says that some condition could not be evaluated."""

_REMEMBERED = 50_000
_ANY = {"op": "All"}


class Sieve:
    def __init__(self, conditions: Mapping[int, list[Tree]]) -> None:
        """`conditions` are by the number of their statement."""
        self.reads = joined(reads_of(it) for listed in conditions.values() for it in listed)
        self.statements = bits(conditions)
        self._cedar = policy_set({number: _permit(listed) for number, listed in conditions.items()})
        self._known: Memo[Hashable, int] = Memo(_REMEMBERED)

    def ruled_out(self, facts: Facts) -> int:
        key = key_of(self.reads, facts)
        if (known := self._known[key]) is not None:
            return known
        COUNTS.evaluations += 1
        matching, failing = evaluate(self._cedar, facts, self.reads)
        return self._known.put(key, self.statements & ~bits(matching) if failing is None else FAILED)


def sieves_for(statements: Mapping[int, Statement], earlier: Mapping[bytes, Sieve]) -> dict[bytes, Sieve]:
    """By their content. Those of `earlier` that are still the same are kept, with all that they know."""
    lots: dict[frozenset[str], dict[int, list[Tree]]] = {}
    for number, statement in sorted(statements.items()):
        for paths, condition in _analysed(msgspec.json.encode(statement.tree)):
            lots.setdefault(paths, {}).setdefault(number, []).append(condition)
    by_content = {msgspec.json.encode(lot): lot for lot in lots.values()}
    return {content: earlier.get(content) or Sieve(lot) for content, lot in by_content.items()}


def sifted(sieves: Iterable[Sieve], facts: Facts) -> int:
    ruled_out = 0
    for sieve in sieves:
        ruled_out |= sieve.ruled_out(facts)
    return ruled_out


def key_of(reads: Reads, facts: Facts) -> Hashable:
    """The same for all facts that these reads cannot tell apart."""
    key = []
    for path, texts in reads.items():
        value = facts[path]
        if texts is not None:
            value = value & texts if type(value) is frozenset else value if value in texts else None
        key.append(value)
    return tuple(key)


def bits(numbers: Iterable[int]) -> int:
    return sum(1 << number for number in numbers)


@lru_cache(maxsize=4096)
def _analysed(statement: bytes) -> list[tuple[frozenset[str], Tree]]:
    return [(frozenset(reads_of(it)), it) for it in conditions_of(msgspec.json.decode(statement))]


def _permit(conditions: list[Tree]) -> Statement:
    """All are permits, since Cedar names the matching permits only where no forbid matches."""
    clauses = [{"kind": "when", "body": it} for it in conditions]
    return Statement(
        "", {"effect": "permit", "principal": _ANY, "action": _ANY, "resource": _ANY, "conditions": clauses}
    )
