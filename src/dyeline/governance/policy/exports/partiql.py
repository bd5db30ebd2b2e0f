"""The part of PartiQL that Lake Formation's row filters take: columns compared with constants of their own type."""

import re
from collections.abc import Iterable, Mapping

from sqlglot import exp

from dyeline.model.access import GuardedColumn

_LENGTH_LIMIT = 2048
_OPERATORS = {"eq": "=", "neq": "<>", "gt": ">", "gte": ">=", "lt": "<", "lte": "<=", "like": "LIKE"}
_MIRRORED = {"=": "=", "<>": "<>", ">": "<", ">=": "<=", "<": ">", "<=": ">="}
# For each type that a filter can test, how its constants are written.
_CONSTANTS = {
    r"string|text|(var)?char(\(\d+\))?": r"'[^\\]*'",
    r"int|integer|long|bigint": r"-?\d+",
    r"float|double|decimal(\(.*\))?": r"-?\d+(\.\d+)?",
    r"boolean": r"TRUE|FALSE",
}


class _InexpressibleError(Exception):
    pass


def row_expression(condition: exp.Expr, columns: Iterable[GuardedColumn]) -> str | None:
    """None if Lake Formation has no way to say it."""
    constants = {
        column.name: pattern
        for column in columns
        for types, pattern in _CONSTANTS.items()
        if re.fullmatch(types, (column.type or "").lower())
    }
    try:
        text = _written(condition, constants)
    except _InexpressibleError:
        return None
    return text if len(text) < _LENGTH_LIMIT and text.isprintable() else None


def _written(node: exp.Expr, constants: Mapping[str, str]) -> str:
    node = node.unnest()
    if isinstance(node, exp.And | exp.Or):
        return f" {node.key.upper()} ".join(f"({_written(it, constants)})" for it in node.flatten())
    if isinstance(node, exp.Not):
        return f"NOT ({_written(node.this, constants)})"
    test = _test(node, constants)
    return f"NOT ({test})" if node.args.get("negate") else test


def _test(node: exp.Expr, constants: Mapping[str, str]) -> str:
    column, other, operator = node.this, node.expression, _OPERATORS.get(node.key)
    if isinstance(node, exp.Column):
        column, other, operator = node, exp.true(), "="
    elif isinstance(other, exp.Column) and operator in _MIRRORED:
        column, other, operator = other, column, _MIRRORED[operator]
    if not isinstance(column, exp.Column) or column.name not in constants:
        raise _InexpressibleError
    name = exp.to_identifier(column.name.lower(), quoted=True).sql()

    def constant(value: exp.Expr) -> str:
        is_constant = isinstance(value, exp.Literal | exp.Boolean | exp.Neg)
        if not is_constant or not re.fullmatch(constants[column.name], value.sql()):
            raise _InexpressibleError
        return value.sql()

    if operator:
        return f"{name} {operator} {constant(other)}"
    if isinstance(node, exp.In):
        return f"{name} IN ({', '.join(map(constant, node.expressions))})"
    if isinstance(node, exp.Between) and not node.args.get("symmetric"):
        return f"{name} BETWEEN {constant(node.args['low'])} AND {constant(node.args['high'])}"
    if isinstance(node, exp.Is) and isinstance(other, exp.Null):
        return f"{name} IS NULL"
    raise _InexpressibleError
