"""Policies rewritten so that they no longer depend on the moment of a read: its purpose, its time, its grants.

A test of the moment becomes true or false, whichever makes its statement match as often, or as seldom, as it can.
"""

import json
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import cedarpy

from dyeline.governance.policy.language import Statement, statements_of

Tree = Mapping[str, Any]

_CONTEXT = {"Var": "context"}
_OWNERSHIP = {"left": _CONTEXT, "attr": "is_owner"}
_WORDS = {
    "purpose": "the purpose",
    **dict.fromkeys(("now", "hour", "weekday"), "the time"),
    "approved": "an approved request",
    "emergency": "an emergency",
}


def parts_of(tree: Any) -> Iterator[Tree]:
    """All its objects, but not those of `context.is_owner`, which lasts."""
    if isinstance(tree, list):
        for it in tree:
            yield from parts_of(it)
    elif isinstance(tree, dict) and tree != _OWNERSHIP:
        yield tree
        yield from parts_of(list(tree.values()))


def is_momentary(tree: Tree) -> bool:
    return _CONTEXT in parts_of(tree)


def needs_of(statement: Statement) -> set[str]:
    """What it asks about the moment, in words."""
    read = (str(it.get("attr")) for it in parts_of(statement.tree) if it.get("left") == _CONTEXT)
    return {_WORDS.get(it, "the context") for it in read} or {"the context"}


def fewest_reads(statement: Statement) -> list[Tree]:
    """Denies whatever is ever denied."""
    # The second never matches, but fails if the statement does, and a failure denies.
    never = [*statement.tree["conditions"], {"kind": "when", "body": {"Value": False}}]
    return [_bound(statement, often=statement.forbids), {**statement.tree, "conditions": never}]


def most_restrictions(statement: Statement) -> list[Tree]:
    """Brings every mask and row filter that ever applies. A forbid would hide its column's row filters."""
    restrictions = {name: it for name, it in statement.annotations.items() if name in ("mask", "row_filter")}
    seldom = _bound(statement, often=False)
    if statement.forbids or not restrictions:
        return [seldom]
    return [seldom, {**_bound(statement, often=True), "annotations": restrictions}]


def most_reads(statement: Statement) -> list[Tree]:
    """Permits whatever is ever permitted."""
    return [_bound(statement, often=not statement.forbids)]


def rewritten(policies: Mapping[str, str], rewrite: Callable[[Statement], list[Tree]]) -> dict[str, str]:
    def text_of(statements: tuple[Statement, ...]) -> str:
        trees = [tree for it in statements for tree in (rewrite(it) if is_momentary(it.tree) else [it.tree])]
        document = {"templates": {}, "staticPolicies": dict(enumerate(trees)), "templateLinks": []}
        return str(cedarpy.policies_from_json_str(json.dumps(document)))

    parsed = {name: statements_of(name, text) for name, text in policies.items()}
    return {
        name: text_of(statements) if any(is_momentary(it.tree) for it in statements) else policies[name]
        for name, statements in parsed.items()
    }


def _bound(statement: Statement, *, often: bool) -> Tree:
    conditions = [
        {"kind": it["kind"], "body": _assuming(it["body"], outcome=often == (it["kind"] == "when"))}
        for it in statement.tree["conditions"]
    ]
    return {**statement.tree, "conditions": conditions}


def _assuming(test: Tree, *, outcome: bool) -> Tree:
    if not is_momentary(test):
        return test
    ((operator, operands),) = test.items()
    if operator in ("&&", "||"):
        return {operator: {side: _assuming(it, outcome=outcome) for side, it in operands.items()}}
    if operator == "!":
        return {"!": {"arg": _assuming(operands["arg"], outcome=not outcome)}}
    return {"Value": outcome}
