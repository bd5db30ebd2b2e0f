"""Refuses whatever is not in the vocabulary."""

import re

from sqlglot import exp

from dyeline.sql.rewriting.habits import Habits
from dyeline.sql.rewriting.results import RefusedError
from dyeline.sql.rewriting.vocabulary import FUNCTIONS, NODES, PARTS

_WORDS = re.compile(r"[\w.]+( \w+)*")
_BARE_NAME = re.compile(r"[^\W\d][\w$]*|\d+[^\W\d]\w*")
_PLAIN_ESCAPES = re.compile(r"[^'\\]*")
_IN_WORDS = {
    "into": "SELECT INTO",
    "locks": "locking rows",
    "version": "time travel",
    "when": "time travel",
    **dict.fromkeys(("Insert", "Update", "Delete", "Merge"), "a write"),
    **dict.fromkeys(("Parameter", "SessionParameter", "Placeholder"), "a variable"),
    "DynamicIdentifier": "a name that is computed",
    "ObjectIdentifier": "a cast to an object's identifier",
}


def check(tree: exp.Expr, habits: Habits) -> None:
    for node in tree.walk():
        kind = type(node).__name__
        if kind in PARTS:
            for part in (part for part, value in node.args.items() if value and part not in PARTS[kind]):
                raise _not_allowed(part)
        elif kind not in NODES and not _is_numbered_parameter(node, habits):
            raise _not_allowed(kind)
        if reason := _fault_of(node, habits):
            raise RefusedError(reason)


def _not_allowed(what: str) -> RefusedError:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", what).strip("_").upper()
    return RefusedError(f"{_IN_WORDS.get(what, words)} is not allowed")


def _is_numbered_parameter(node: exp.Expr, habits: Habits) -> bool:
    """`$1`. A `?` is known only by its place, which may change."""
    is_parameter = isinstance(node, exp.Parameter | exp.Placeholder)
    return is_parameter and habits.dialect in ("postgres", "duckdb") and node.name.isdecimal()


def _fault_of(node: exp.Expr, habits: Habits) -> str | None:
    match node:
        case exp.Anonymous() if not isinstance(node.this, str) or node.name.lower() not in FUNCTIONS:
            return f"the function {node.name[:100]} is not known to be harmless"
        case exp.Dot() if not isinstance(node.expression, exp.Identifier | exp.Star):
            return "a function with a qualified name is not known to be harmless"
        case exp.DataType() if node.this == exp.DType.USERDEFINED:
            return "a cast to a type that is not built in is not allowed"
        case exp.In() if node.args.get("field") and habits.dialect != "duckdb":
            return "IN must be followed by brackets"  # SQLite would read a table of that name
        case exp.Identifier() if "\\" in node.name or not (node.quoted or _is_bare_name(node, habits)):
            return "a name holds characters that engines read differently"
        case exp.Var() if not _WORDS.fullmatch(node.name):
            return "a keyword or unit holds characters that engines read differently"
        case exp.ByteString() | exp.National() | exp.JSONPathKey() if not _PLAIN_ESCAPES.fullmatch(node.name):
            return "a prefixed string or a JSON path holds a quote or a backslash"
        case exp.Interval() if node.this and node.this.is_string and not _PLAIN_ESCAPES.fullmatch(node.this.name):
            return "an interval holds a quote or a backslash"
    return None


def _is_bare_name(name: exp.Identifier, habits: Habits) -> bool:
    is_project = habits.dialect == "bigquery" and isinstance(name.parent, exp.Table)
    return bool(_BARE_NAME.fullmatch(name.name.replace("-", "_") if is_project else name.name))
