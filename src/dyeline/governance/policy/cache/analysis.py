"""Takes a statement apart into the conditions that must all hold, and finds what each of them reads."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from dyeline.governance.policy.facts import EVERYTHING, USER_ID

Tree = Mapping[str, Any]
Reads = dict[str, frozenset[str] | None]
"""By path: the only texts whose presence there makes a difference, or None if anything may."""

# These look at nothing but their operands. Any other kind of node is taken to read everything.
_OPERATORS = frozenset(
    {"!", "neg", "==", "!=", "<", "<=", ">", ">=", "&&", "||", "+", "-", "*", "if-then-else"}
    | {"contains", "containsAll", "containsAny", "isEmpty"}
)
_WITH_LISTED_OPERANDS = frozenset(
    {"Set", "datetime", "duration", "offset", "durationSince", "toDate", "toTime"}
    | {"toDays", "toHours", "toMinutes", "toSeconds", "toMilliseconds"}
)
_SETS = frozenset({"principal.roles", "principal.groups", "resource.tags", "resource.owners"})


def conditions_of(statement: Tree) -> Iterator[Tree]:
    """In the order in which Cedar evaluates them."""
    for variable in ("principal", "action", "resource"):
        yield from _scope({"Var": variable}, statement[variable])
    for clause in statement["conditions"]:
        yield from _conjuncts(clause["body"]) if clause["kind"] == "when" else [{"!": {"arg": clause["body"]}}]


def reads_of(node: Tree) -> Reads:
    ((kind, body),) = node.items()
    if path := _path(node):
        return {path: None}
    if node == {"Var": "action"} or (kind == "Value" and (not isinstance(body, dict | list) or _id(node, "Action"))):
        return {}
    if kind in _OPERATORS:
        return _against_texts(kind, body) or joined(map(reads_of, body.values()))
    if kind in _WITH_LISTED_OPERANDS:
        return joined(map(reads_of, body))
    if kind == "like":
        return reads_of(body["left"])
    if kind == "in" and body["left"] == {"Var": "action"}:
        return reads_of(body["right"])
    return dict.fromkeys(EVERYTHING)


def joined(many: Iterable[Reads]) -> Reads:
    found: Reads = {}
    for reads in many:
        for path, texts in reads.items():
            before = found.get(path, frozenset())
            found[path] = None if before is None or texts is None else before | texts
    return found


def _scope(variable: Tree, constraint: Tree) -> Iterator[Tree]:
    operator = constraint["op"]
    if operator == "is":
        yield {"is": {"left": variable, "entity_type": constraint["entity_type"]}}
        if "in" in constraint:
            yield from _scope(variable, {"op": "in", **constraint["in"]})
    elif "entities" in constraint:
        yield {
            "in": {"left": variable, "right": {"Set": [{"Value": {"__entity": it}} for it in constraint["entities"]]}}
        }
    elif operator != "All":
        # No entity has parents, so to be in one is to be it.
        yield {"==": {"left": variable, "right": {"Value": {"__entity": constraint["entity"]}}}}


def _conjuncts(node: Tree) -> Iterator[Tree]:
    if "&&" in node:
        yield from _conjuncts(node["&&"]["left"])
        yield from _conjuncts(node["&&"]["right"])
    else:
        yield node


def _against_texts(kind: str, operands: Tree) -> Reads | None:
    """If this only compares one attribute with texts that the policy spells out."""
    if "left" not in operands:
        return None
    left, right = operands["left"], operands["right"]
    if kind in ("==", "!=") and left == {"Var": "principal"} and (user := _id(right, "User")):
        return {USER_ID: frozenset({user})}
    path, texts = None, None
    if _path(left) in _SETS:
        if kind in ("contains", "containsAny", "containsAll"):
            path, texts = _path(left), _texts([right] if kind == "contains" else right.get("Set"))
    elif kind in ("==", "!="):
        path, texts = _path(left), _texts([right])
    elif kind == "contains" and _path(right) not in _SETS:
        path, texts = _path(right), _texts(left.get("Set"))
    return {path: texts} if path and texts is not None else None


def _path(node: Tree) -> str | None:
    access = node.get(".")
    path = access and f"{access['left'].get('Var')}.{access['attr']}"
    return path if path in EVERYTHING else None


def _texts(nodes: list[Tree] | None) -> frozenset[str] | None:
    if nodes is None or not all(isinstance(it.get("Value"), str) for it in nodes):
        return None
    return frozenset(it["Value"] for it in nodes)


def _id(node: Tree, entity_type: str) -> str | None:
    value = node.get("Value")
    entity = value.get("__entity", {}) if isinstance(value, dict) else {}
    return entity["id"] if entity.get("type") == entity_type else None
