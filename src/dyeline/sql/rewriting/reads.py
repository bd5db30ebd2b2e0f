"""One read of a table, and the subquery that takes its place."""

from collections.abc import Iterator

from sqlglot import exp

from dyeline.model.access import GuardedColumn, Mask
from dyeline.model.errors import BadInputError
from dyeline.sql.masking.types import column_type
from dyeline.sql.masks import mask_applied, masked, row_condition, spelled
from dyeline.sql.rewriting.habits import Habits
from dyeline.sql.rewriting.naming import Named
from dyeline.sql.rewriting.results import RefusedError, Use

# Columns are qualified by it, so that one which the table has lost is never taken from an outer query.
_INNER = "dyeline_table"
# Where a table has no column of that name, these are its integer key.
_KEY_ALIASES = {"sqlite": ("rowid", "oid", "_rowid_"), "mysql": ("_rowid",)}


class Read:
    def __init__(self, node: exp.Table, named: Named, habits: Habits) -> None:
        self.node, self.parts = node, named.parts
        self._decision, self._habits = named.decision, habits
        self._verdicts = dict(
            zip((it.name for it in named.decision.table.columns), named.decision.verdicts, strict=True)
        )
        self._fields = _fields_by_column(named.decision.table.columns, habits.dialect)
        self._columns = [it for it in named.decision.table.columns if it.name in self._fields]
        alias = node.args.get("alias")
        renamed = alias.columns if alias else []
        if len(renamed) > len(self._columns):
            raise RefusedError(f"{self._name} has fewer columns than its alias names", self._name)
        self.names = [*renamed, *(spelled(it.name, habits.dialect) for it in self._columns[len(renamed) :])]
        self.used: set[int] = set()
        self.excluded: set[int] = set()  # named only by `* EXCLUDE`, for which they must exist
        self.comparisons: list[tuple[int, exp.Expr]] = []  # of the column at that position, with constants

    def use(self) -> Use:
        columns = [self._columns[it] for it in sorted(self.used)]
        names = [name for it in columns for name in (it.name, *self._fields[it.name])]
        if not names and all(it.effect == "deny" for it in self._verdicts.values()):
            names = list(self._verdicts)  # even the number of rows is something to know
        dialect = self._habits.dialect
        masks = {it.name: mask_applied(it.type, mask, dialect) for it in columns if (mask := self._mask_of(it))}
        return Use(
            self._decision, tuple(names), masks, tuple(it for it in names if self._verdicts[it].effect == "deny")
        )

    def guard(self, alias: exp.Expr, key: bytes) -> None:
        """Puts the subquery in the table's place."""
        self._require_plain_names()
        inner, condition = exp.to_identifier(_INNER), self._condition()
        table = exp.Table(**dict(zip(("this", "db", "catalog"), (it.copy() for it in self.parts[::-1]), strict=False)))
        table.set("alias", exp.TableAlias(this=inner))
        for part in ("only", "sample"):
            table.set(part, self.node.args.get(part))
        outputs = [self._output(it, condition, key) for it in sorted(self.used | self.excluded)]
        select = exp.Select(expressions=outputs or [exp.alias_(exp.Literal.number(1), "dyeline_row")])
        select.set("from_", exp.From(this=table))
        if condition:
            select.set("where", exp.Where(this=exp.and_(condition, *self._harmless_comparisons())))
            limit, offset = self._habits.barrier or (None, None)
            select.set("limit", None if limit is None else exp.Limit(expression=exp.Literal.number(limit)))
            select.set("offset", None if offset is None else exp.Offset(expression=exp.Literal.number(offset)))
        outside = {part: self.node.args.get(part) for part in ("joins", "pivots")}
        self.node.replace(exp.Subquery(this=select, alias=exp.TableAlias(this=alias.copy()), **outside))

    @property
    def _name(self) -> str:
        return self._decision.table.name.name

    def _require_plain_names(self) -> None:
        """An event can put any name in the catalog."""
        dialect = self._habits.dialect
        hides_some = any(it.effect != "allow" for it in self._verdicts.values())
        columns = [self._columns[it].name for it in self.used | self.excluded]
        for name in (*columns, *(it.name for it in self.parts)):
            is_row_key = hides_some and name.lower() in _KEY_ALIASES.get(dialect, ())
            if is_row_key or name.lower() == _INNER or any(it in name for it in ("\\", "`", "${", "\0")):
                raise RefusedError(f"the engine could take the name {name[:100]} for something else", self._name)

    def _mask_of(self, column: GuardedColumn) -> Mask | None:
        has_masked_field = any(self._verdicts[it].effect == "mask" for it in self._fields[column.name])
        verdict = self._verdicts[column.name]
        return "null" if has_masked_field else (verdict.mask or "null") if verdict.effect == "mask" else None

    def _condition(self) -> exp.Expr | None:
        if not (filters := self._decision.row_filters):
            return None
        try:
            return row_condition(filters, self._fields, self._habits.dialect, exp.to_identifier(_INNER))
        except BadInputError as error:
            raise RefusedError(error.message, self._name) from None

    def _harmless_comparisons(self) -> Iterator[exp.Expr]:
        dialect = self._habits.dialect
        for position, comparison in self.comparisons:
            column = self._columns[position]
            if not self._mask_of(column) and column_type(column.type, dialect).family != "other":
                inside = comparison.copy()
                inside.set("this", self._value(column))
                yield inside

    def _value(self, column: GuardedColumn) -> exp.Expr:
        # An event can invent a column, and to PostgreSQL `t.to_jsonb` is the whole row.
        table = None if self._habits.dialect == "postgres" else exp.to_identifier(_INNER)
        return exp.Column(this=spelled(column.name, self._habits.dialect), table=table)

    def _output(self, position: int, condition: exp.Expr | None, key: bytes) -> exp.Expr:
        column, dialect = self._columns[position], self._habits.dialect
        value = self._value(column)
        if mask := self._mask_of(column) if position in self.used else "null":
            value = masked(value, column.type, mask, dialect, key)
        if condition and not self._habits.barrier:
            # The engine may try the user's conditions first. In a hidden row they then meet only NULL.
            value = exp.case().when(condition, value)
        return exp.Alias(this=value, alias=self.names[position].copy())


def _fields_by_column(columns: tuple[GuardedColumn, ...], dialect: str) -> dict[str, list[str]]:
    """The table's own columns, each with the paths of its nested fields."""
    nesting = {it.name for it in columns if not it.type or column_type(it.type, dialect).family == "other"}
    found: dict[str, list[str]] = {}
    for name in (it.name for it in columns):
        parents = (name[:at] for at, letter in enumerate(name) if letter == "." and name[:at] in nesting)
        parent = next(parents, None)
        found.setdefault(parent or name, []).extend([name] if parent else [])
    return found
