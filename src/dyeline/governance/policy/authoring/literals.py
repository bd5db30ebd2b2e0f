"""The strings that a statement compares an attribute with."""

from collections.abc import Iterator, Mapping
from typing import Any

from dyeline.governance.policy.language import Statement

Tree = Mapping[str, Any]

_COMPARISONS = ("==", "!=", "contains", "containsAny", "containsAll")


def compared_with(statement: Statement, attribute: str) -> list[str]:
    """No two entities have an attribute of the same name, so the name alone tells which is meant."""
    found: list[str] = []
    for node in nodes(statement.tree["conditions"]):
        for sides in (node[it] for it in _COMPARISONS if isinstance(node.get(it), dict) and "right" in node[it]):
            found += _opposite(sides["left"], sides["right"], attribute)
            found += _opposite(sides["right"], sides["left"], attribute)
    return list(dict.fromkeys(found))


def nodes(tree: object) -> Iterator[Tree]:
    """Each before its parts."""
    if isinstance(tree, dict):
        yield tree
    for child in tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else ():
        yield from nodes(child)


def _opposite(one: Tree, other: Tree, attribute: str) -> Iterator[str]:
    others = list(_values(other))
    if any(it.get(".", {}).get("attr") == attribute for it in _values(one)):
        yield from (it["Value"] for it in others if isinstance(it.get("Value"), str))
    for record in (it["Record"] for it in _values(one) if "Record" in it):
        for its_like in (it["Record"] for it in others if "Record" in it):
            for key in record.keys() & its_like.keys():
                yield from _opposite(record[key], its_like[key], attribute)


def _values(tree: Tree) -> Iterator[Tree]:
    """What an expression may come to, with each set taken apart."""
    match tree:
        case {"Set": parts}:
            pass
        case {"if-then-else": {"then": one, "else": other}}:
            parts = [one, other]
        case {".": {"left": left, "attr": key}}:
            parts = [it["Record"][key] for it in _values(left) if key in it.get("Record", ())]
        case _:
            parts = []
    if not parts:
        yield tree
    for part in parts:
        yield from _values(part)
