"""Policies, from their text to statements that Cedar has parsed."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from typing import Any

import cedarpy

from dyeline.model.access import Mask

SCHEMA = files(__package__).joinpath("schema.cedarschema").read_text(encoding="utf-8")
APPROVED_REQUEST = "(approved request)"
_BUILT_IN = {APPROVED_REQUEST: "@unmask permit (principal, action, resource) when { context.approved };"}


@dataclass(frozen=True, slots=True)
class Statement:
    policy: str  # its name
    tree: Mapping[str, Any]  # Cedar's JSON form

    @property
    def forbids(self) -> bool:
        return bool(self.tree["effect"] == "forbid")

    @property
    def annotations(self) -> Mapping[str, Any]:
        return dict(self.tree.get("annotations", {}))

    @property
    def mask(self) -> Mask | None:
        return self.annotations.get("mask")

    @property
    def unmasks(self) -> bool:
        return "unmask" in self.annotations

    @property
    def row_filter(self) -> str | None:
        return self.annotations.get("row_filter")


def parse_statements(name: str, text: str) -> tuple[Statement, ...]:
    """In the order of the text, which must have been validated."""
    trees = json.loads(cedarpy.policies_to_json_str(text))["staticPolicies"]
    return tuple(Statement(name, _balanced(trees[f"policy{place}"])) for place in range(len(trees)))


statements_of = lru_cache(maxsize=4096)(parse_statements)


def all_statements(policies: Mapping[str, str]) -> tuple[Statement, ...]:
    return tuple(it for name, text in sorted({**policies, **_BUILT_IN}.items()) for it in statements_of(name, text))


def policy_set(statements: Mapping[int, Statement]) -> cedarpy.PolicySet:
    """Cedar gives a statement's number as the reason for a decision."""
    trees = {str(number): it.tree for number, it in statements.items()}
    return cedarpy.PolicySet.from_json_str(json.dumps({"templates": {}, "staticPolicies": trees, "templateLinks": []}))


def _balanced(tree: Any) -> Any:
    """Cedar reads JSON only so deep, which sixty `||` in a row would pass. The order of evaluation stays."""
    if isinstance(tree, list):
        return list(map(_balanced, tree))
    if not isinstance(tree, dict):
        return tree
    if "Record" in tree:  # whose keys may be spelled like operators
        return {"Record": {key: _balanced(value) for key, value in tree["Record"].items()}}
    if operator := next((it for it in ("&&", "||") if it in tree), None):
        operands = []
        while operator in tree:
            operands.append(tree[operator]["right"])
            tree = tree[operator]["left"]
        return _joined(operator, _balanced([tree, *reversed(operands)]))
    return {key: value if key == "annotations" else _balanced(value) for key, value in tree.items()}


def _joined(operator: str, operands: list[Any]) -> Any:
    if len(operands) == 1:
        return operands[0]
    half = (len(operands) + 1) // 2
    return {operator: {"left": _joined(operator, operands[:half]), "right": _joined(operator, operands[half:])}}
