"""What a row filter may be: one plain condition on the row, which every engine can apply."""

from itertools import accumulate

import sqlglot
from sqlglot import TokenType, exp
from sqlglot.errors import SqlglotError

from dyeline.governance.policy.row_filters import parsed_filter

PLACEHOLDERS = ("user", "region", "roles", "groups")
FUNCTIONS = {
    "ABS": exp.Abs,
    "CAST": exp.Cast,
    "COALESCE": exp.Coalesce,
    "CURRENT_DATE": exp.CurrentDate,
    "CURRENT_TIMESTAMP": exp.CurrentTimestamp,
    "LENGTH": exp.Length,
    "LOWER": exp.Lower,
    "NULLIF": exp.Nullif,
    "SUBSTRING": exp.Substring,
    "TRIM": exp.Trim,
    "UPPER": exp.Upper,
}

_LISTS = ("roles", "groups")
_MOST_TOKENS, _DEEPEST = 600, 12
_TESTS = (
    *(exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.NullSafeEQ, exp.NullSafeNEQ),
    *(exp.In, exp.Between, exp.Like, exp.ILike, exp.Escape, exp.Is),
)
# These are conditions if their values are.
_EITHER = (exp.Column, exp.Boolean, exp.Case, exp.Coalesce)
_ALLOWED = frozenset(
    (
        *(*_TESTS, *_EITHER, *FUNCTIONS.values()),
        *(exp.And, exp.Or, exp.Not, exp.Paren, exp.If),
        *(exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Mod, exp.Neg, exp.DPipe),
        *(
            exp.Identifier,
            exp.Literal,
            exp.Null,
            exp.Placeholder,
            exp.Interval,
            exp.Var,
            exp.DataType,
            exp.DataTypeParam,
        ),
    )
)


def filter_fault(text: str) -> str | None:
    """What is wrong, to follow the words "the row filter"."""
    try:
        if fault := _fault_in_tokens(text):
            return fault
        condition = parsed_filter(text)
        condition.sql()
    except (SqlglotError, RecursionError):
        return "is not a condition in SQL; write it like country = :region"
    if fault := next(filter(None, map(_fault_in, condition.walk())), None):
        return fault
    return None if _is_condition(condition) else "is a value, and not a condition; compare it with something"


def _fault_in_tokens(text: str) -> str | None:
    tokens = sqlglot.tokenize(text)
    kinds = [token.token_type for token in tokens]
    if not tokens:
        return "is empty"
    if TokenType.SELECT in kinds:
        return "has a subquery, but may read only its own row"
    if TokenType.SEMICOLON in kinds or any(token.comments for token in tokens):
        return "has a semicolon or a comment, but must be one plain condition"
    depths = accumulate((it == TokenType.L_PAREN) - (it == TokenType.R_PAREN) for it in kinds)
    return "is too long or nested too deeply" if len(tokens) > _MOST_TOKENS or max(depths) > _DEEPEST else None


def _fault_in(node: exp.Expr) -> str | None:
    if type(node) not in _ALLOWED:
        if isinstance(node, exp.Func):
            name = node.name if isinstance(node, exp.Anonymous) else node.sql_name()
            return f"calls {name[:40].upper()}; the functions are {', '.join(FUNCTIONS)}"
        return f"has `{node.sql()[:40]}`, which is not a part of a plain condition"
    if isinstance(node, exp.Column) and node.table:
        return f"qualifies `{node.sql()[:80]}`; name the column alone"
    if isinstance(node, exp.In) and not node.expressions:
        return "needs a list in brackets after IN, as in team IN (:groups)"
    if isinstance(node, exp.Placeholder):
        if node.name not in PLACEHOLDERS:
            return f"has the unknown placeholder {node.sql()[:40]}; there are :{', :'.join(PLACEHOLDERS)}"
        if node.name in _LISTS and not (isinstance(node.parent, exp.In) and node.arg_key == "expressions"):
            return f"has the list :{node.name} outside IN; write it like team IN (:{node.name})"
    return None


def _is_condition(condition: exp.Expr) -> bool:
    joins = exp.And, exp.Or, exp.Not, exp.Paren
    parts = condition.walk(prune=lambda it: not isinstance(it, joins))
    return all(isinstance(it, (*joins, *_TESTS, *_EITHER)) for it in parts)
