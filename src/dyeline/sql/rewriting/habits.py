"""Where engines differ in reading a query."""

from dataclasses import dataclass
from string import ascii_lowercase, ascii_uppercase
from typing import Literal

from sqlglot import exp

from dyeline.sql.masks import spelled

_LOWER, _UPPER = str.maketrans(ascii_uppercase, ascii_lowercase), str.maketrans(ascii_lowercase, ascii_uppercase)


@dataclass(frozen=True, slots=True)
class Habits:
    dialect: str
    folds: Literal["lower", "upper"] | None = None  # names without quotes; None if case never matters to a column
    tables_have_case: bool = False
    name_parts: int = 3
    usual_schema: str | None = None
    # The LIMIT and OFFSET that keep a query's conditions out of a subquery.
    barrier: tuple[int | None, int | None] | None = None
    has_early_aliases: bool = True  # which the select list and WHERE can use
    names_outputs_by_text: bool = False

    def key(self, name: exp.Expr) -> str:
        """The same for every spelling of one column or alias."""
        if self.folds and name.args.get("quoted"):
            return name.name
        return name.name.translate(_UPPER if self.folds == "upper" else _LOWER)

    def catalog_key(self, name: str) -> str:
        return self.key(spelled(name, self.dialect))

    def table_key(self, name: exp.Expr) -> str:
        return name.name if self.tables_have_case else self.key(name)


HABITS = {
    it.dialect: it
    for it in (
        Habits("postgres", "lower", usual_schema="public", barrier=(None, 0), has_early_aliases=False),
        Habits("duckdb", usual_schema="main", barrier=(2**62 - 1, None)),
        Habits("mysql", tables_have_case=True, name_parts=2, barrier=(2**64 - 1, None), names_outputs_by_text=True),
        Habits("sqlite", name_parts=2, barrier=(-1, 0), names_outputs_by_text=True),
        Habits("snowflake", "upper", usual_schema="public"),
        Habits("bigquery", tables_have_case=True, has_early_aliases=False),
        *(Habits(it, has_early_aliases=False) for it in ("trino", "presto", "athena")),
        *map(Habits, ("spark", "databricks", "")),
    )
}
