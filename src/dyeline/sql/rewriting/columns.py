"""Finds the columns that an expression reads."""

from collections.abc import Callable

from sqlglot import exp

from dyeline.sql.rewriting.habits import Habits
from dyeline.sql.rewriting.results import RefusedError
from dyeline.sql.rewriting.scopes import Scope, Shape, Source
from dyeline.sql.rewriting.vocabulary import DATE_FUNCTIONS, DATE_PARTS, TAKE_LAMBDAS


class Columns:
    def __init__(self, habits: Habits, visit_query: Callable[[exp.Expr, Scope], Shape]) -> None:
        self._habits, self._key, self._visit_query = habits, habits.key, visit_query

    def visit(self, root: exp.Expr, scope: Scope) -> None:
        pending = [root]  # a long chain of ORs is deeper than the stack
        while pending:
            node = pending.pop()
            match node:
                case exp.Query() | exp.Values():
                    self._visit_query(node, scope)
                case exp.Table():
                    raise RefusedError("a table is named where a value should be")
                case exp.Star() | exp.Column(this=exp.Star()):
                    self.star(node, scope)
                case exp.Column():
                    self._column(node, scope)
                case exp.Lambda():
                    self._lambda(node, scope)
                case exp.Dot() if self._habits.dialect == "postgres":
                    self._field(node, scope)
                case _ if picks_columns(node):
                    for source in scope.sources:
                        source.use_all()
                    pending.extend(node.iter_expressions())
                case _:
                    pending.extend(node.iter_expressions())

    def star(self, node: exp.Expr, scope: Scope) -> Shape:
        star = node if isinstance(node, exp.Star) else node.this
        if is_call(node.parent, "count") and node is star:
            return Shape()
        sources = [it for it in scope.sources if it.is_in_star] if node is star else [self._starred(node, scope)]
        left_out = star.args.get("except_") or []
        # Only the engine can tell which of several sources a qualified one is left out of.
        excluded = {self._key(it.this) for it in left_out if isinstance(it, exp.Column) and len(it.parts) == 1}
        for source in sources:
            source.use_all(excluded)
        for part in (*(star.args.get("replace") or ()), *filter(None, [star.args.get("ilike")])):
            self.visit(part, scope)
        if any(not isinstance(it, exp.Column) for it in left_out):
            raise RefusedError("only columns can be left out of *")
        merged = scope.merged if node is star else []
        keys = [*merged, *(key for it in sources for key in it.shape.keys if key not in merged)]
        is_open = bool(star.args.get("rename")) or any(it.shape.is_open for it in sources)
        return Shape(tuple(it for it in keys if it not in excluded), is_open)

    def _starred(self, node: exp.Expr, scope: Scope) -> Source:
        assert isinstance(node, exp.Column)
        parts = node.parts[:-1]
        if source := scope.source([self._key(it) for it in parts]):
            _requalify(node, source, len(parts))
            return source
        if self._habits.dialect != "postgres" and self._resolve(node, parts, scope):
            return Source(None, "", Shape(is_open=True))  # the fields of a struct
        raise _unknown(node)

    def _column(self, node: exp.Column, scope: Scope) -> None:
        if not all(isinstance(it, exp.Identifier) for it in node.parts) or not isinstance(node.this, exp.Identifier):
            raise _unknown(node)
        if not self._resolve(node, node.parts, scope):
            raise _unknown(node)

    def _resolve(self, node: exp.Column, parts: list[exp.Expr], scope: Scope) -> bool:
        keys = [self._key(it) for it in parts]
        has_fields = self._habits.dialect not in ("postgres", "mysql", "sqlite", "snowflake")
        for length in range(len(keys) - 1, 0 if has_fields else max(len(keys) - 2, 0), -1):
            source = scope.source(keys[:length])
            if source and self._has(source, keys[length], scope):
                _requalify(node, source, length)
                return True
        if len(keys) > 1:
            return has_fields and (scope.use(keys[0]) or scope.has_alias(keys[0]))
        if scope.use(keys[0]):
            return True
        if source := scope.source(keys):
            source.use_all()  # the whole row
            return True
        return scope.has_alias(keys[0]) or scope.is_open() or _is_date_part(node)

    def _has(self, source: Source, key: str, scope: Scope) -> bool:
        if self._habits.dialect == "postgres":
            # An ON clause can look past a near source to a namesake, and `g.f` is `f(g)` if `g` lacks the column.
            namesakes = (it for level in scope.outwards() for it in level.sources if it.key == source.key)
            if any(it.is_function and key not in it.shape.keys for it in namesakes):
                return False
        return source.use(key) or source.shape.is_open

    def _lambda(self, node: exp.Lambda, scope: Scope) -> None:
        inner = Scope(scope.parent, scope.ctes, scope.sources, set(scope.aliases))
        inner.aliases.update(self._key(it) for it in node.expressions)
        if not is_call(node.parent, *TAKE_LAMBDAS):
            # In a call, `document -> 'key'` parses as a lambda too.
            for name in node.expressions:
                self._column(exp.Column(this=name.copy()), scope)
        self.visit(node.this, inner)

    def _field(self, node: exp.Dot, scope: Scope) -> None:
        """To PostgreSQL `(x).f` is `f(x)` if there is no such field, so the field must be known."""
        row = node.this.unnest()
        is_name = isinstance(row, exp.Column) and not row.table and not scope.use(self._key(row.this))
        source = scope.source([self._key(row.this)]) if is_name else None
        if isinstance(node.expression, exp.Star):
            self.visit(node.this, scope)
        elif not source or not self._has(source, self._key(node.expression), scope):
            raise RefusedError(f"the field {node.expression.name[:100]} is not known")


def is_call(node: exp.Expr | None, *names: str) -> bool:
    return isinstance(node, exp.Anonymous) and node.name.lower() in names


def picks_columns(node: exp.Expr) -> bool:
    """By a pattern or a position, which could mean any of them."""
    return isinstance(node, exp.Columns | exp.PositionalColumn) or is_call(node, "columns")


def _is_date_part(node: exp.Column) -> bool:
    return is_call(node.parent, *DATE_FUNCTIONS) and node.name.lower() in DATE_PARTS


def _requalify(node: exp.Column, source: Source, length: int) -> None:
    """`core.users.email` becomes `users.email`, since a subquery is in no schema."""
    if length > 1 and source.alias:
        parts = [source.alias.copy(), *node.parts[length:]][::-1]
        for position, part in enumerate(("this", "table", "db", "catalog")):
            node.set(part, parts[position] if position < len(parts) else None)


def _unknown(node: exp.Column) -> RefusedError:
    return RefusedError(f"the column {'.'.join(it.name for it in node.parts)[:200]} is not known")
