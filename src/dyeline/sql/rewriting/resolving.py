"""Walks a query as its engine would, to find every read of a table and the columns that it uses."""

from collections.abc import Callable, Collection

from sqlglot import exp

from dyeline.sql.rewriting.columns import Columns, picks_columns
from dyeline.sql.rewriting.comparisons import offer_comparisons
from dyeline.sql.rewriting.habits import Habits
from dyeline.sql.rewriting.naming import OWN_PREFIX, Warehouse, table_named
from dyeline.sql.rewriting.reads import Read
from dyeline.sql.rewriting.results import RefusedError
from dyeline.sql.rewriting.scopes import Cte, Scope, Shape, Source
from dyeline.sql.rewriting.vocabulary import TABLE_FUNCTIONS

_MOST_READS = 1_000


class Resolver:
    """It also gives each CTE a name of ours, so that the engine cannot take one for a table, nor a table for one."""

    def __init__(self, warehouse: Warehouse, habits: Habits) -> None:
        self._warehouse, self._habits, self._key = warehouse, habits, habits.key
        self._columns = Columns(habits, self.query)
        self._cte_count = 0
        self.reads: list[tuple[Read, exp.Expr]] = []  # each with its alias
        self.seen: set[int] = set()  # the ids of the Table nodes

    def query(self, node: exp.Expr, outer: Scope, after_first: Callable[[Shape], None] | None = None) -> Shape:
        """`after_first` is told the columns of a union's first branch, before the others are read."""
        scope = self._with(node.args.get("with_"), outer)
        match node:
            case exp.Select():
                return self._select(node, scope)
            case exp.SetOperation():
                shape = self.query(node.this, scope, after_first)
                if after_first:
                    after_first(shape)
                other = self.query(node.expression, scope)
                if node.args.get("by_name"):
                    added = (it for it in other.keys if it not in shape.keys)
                    shape = Shape((*shape.keys, *added), shape.is_open or other.is_open)
                done = ("this", "expression", "with_")
            case exp.Subquery() if not node.args.get("joins") and not node.args.get("pivots"):
                shape, done = self.query(node.this, scope, after_first), ("this", "alias", "with_")
            case exp.Values():
                self._rest(node, scope, ())
                width = len(node.expressions[0].expressions)
                name = "col{}" if self._habits.dialect == "duckdb" else "column{}"
                first = int(self._habits.dialect != "duckdb")
                return Shape(tuple(self._habits.catalog_key(name.format(first + it)) for it in range(width)))
            case _:
                raise RefusedError("only a query that reads is allowed")
        self._rest(node, Scope(scope, scope.ctes, [Source(None, "", shape)]), done)
        return shape

    def _rest(self, node: exp.Expr, scope: Scope, done: Collection[str]) -> None:
        for child in list(node.iter_expressions()):
            if child.arg_key not in done:
                self._columns.visit(child, scope)

    def _with(self, clause: exp.With | None, outer: Scope) -> Scope:
        if clause is None:
            return outer
        ctes = dict(outer.ctes)
        scope = Scope(outer, ctes)
        for cte in clause.expressions:
            self._cte_count += 1
            alias = cte.args["alias"]
            key, name = self._key(alias.this), f"{OWN_PREFIX}{self._cte_count}"

            def define(shape: Shape, key: str = key, name: str = name, cte: exp.Expr = cte) -> None:
                ctes[key] = Cte(name, self._renamed(shape, cte))

            is_recursive = clause.recursive or self._habits.dialect == "sqlite"
            define(self.query(cte.this, scope, define if is_recursive else None))
            alias.set("this", exp.to_identifier(name))
        return scope

    def _select(self, node: exp.Select, outer: Scope) -> Shape:
        scope = outer.inner()
        if first := node.args.get("from_"):
            self._source(first.this, scope)
        self._joins(node, scope)
        for lateral in node.args.get("laterals") or ():
            self._source(lateral, scope)
        shapes, aliases = [], set[str]()
        for output in node.expressions:
            shapes.append(self._output(output, scope))
            if isinstance(output, exp.Alias):
                aliases.add(self._key(output.args["alias"]))
                scope.aliases |= aliases if self._habits.has_early_aliases else set()
        if where := node.args.get("where"):
            self._columns.visit(where, scope)
            offer_comparisons(where.this, scope, self._habits)
        shape = Shape(tuple(key for it in shapes for key in it.keys), any(it.is_open for it in shapes))
        scope.aliases |= set(shape.keys)
        for item in node.args["order"].expressions if node.args.get("order") else ():
            # Only here does an output's name come before a column's.
            is_name = isinstance(item.this, exp.Column) and not item.this.table
            if not (is_name and (self._key(item.this.this) in aliases or _is_all(item.this))):
                self._columns.visit(item, scope)
        self._rest(node, scope, ("with_", "from_", "joins", "laterals", "expressions", "where", "order"))
        return shape

    def _output(self, node: exp.Expr, scope: Scope) -> Shape:
        if isinstance(node, exp.Star) or (isinstance(node, exp.Column) and isinstance(node.this, exp.Star)):
            return self._columns.star(node, scope)
        self._columns.visit(node, scope)
        if isinstance(node, exp.Aliases):
            return Shape(tuple(map(self._key, node.expressions)))
        while isinstance(node, exp.Paren | exp.Cast | exp.Window | exp.Filter):
            node = node.this
        if isinstance(node, exp.Alias | exp.Column | exp.Dot):
            name = node.args.get("alias") or node.args.get("expression") or node.this
            return Shape((self._key(name),))
        if self._habits.dialect == "postgres":
            return Shape((node.name.lower() if isinstance(node, exp.Anonymous) else "",))
        return Shape(("",), is_open=any(map(picks_columns, node.walk())))

    def _joins(self, node: exp.Expr, scope: Scope) -> None:
        for join in node.args.get("joins") or ():
            count = len(scope.sources)
            self._source(join.this, scope)
            left, right = scope.sources[:count], scope.sources[count:]
            shared = [self._key(it.this if isinstance(it, exp.Column) else it) for it in join.args.get("using") or ()]
            for key in _in_common(left, right) if join.method == "NATURAL" else shared:
                if not all([sum(it.use(key) or it.shape.is_open for it in side) for side in (left, right)]):  # noqa: C419
                    raise RefusedError(f"the column {key[:100]} is not known on both sides of its join")
                scope.merged += [] if key in scope.merged else [key]
            self._rest(join, scope, ("this", "using"))
            for source in right if join.kind in ("SEMI", "ANTI") else ():
                source.is_in_star = False

    def _source(self, node: exp.Expr, scope: Scope) -> None:
        count = len(scope.sources)
        if isinstance(node, exp.Table):
            self.seen.add(id(node))
        if isinstance(node, exp.Table) and isinstance(node.this, exp.Identifier):
            scope.sources.append(self._table(node, scope))
        elif isinstance(node, exp.Subquery) and _is_join(node.this):
            self._bracketed(node, scope)
        else:
            scope.sources.append(self._aliased(node, self._derived(node, scope)))
            scope.sources[-1].is_function = not isinstance(node, exp.Values) and not isinstance(node.this, exp.Query)
        for part in ("sample", "order", "limit", "offset"):
            if isinstance(clause := node.args.get(part), exp.Expr) and not isinstance(node, exp.Unnest | exp.Values):
                _require_constant(clause)
        for pivot in node.args.get("pivots") or ():
            self._pivot(pivot, scope, count)
        self._joins(node, scope)

    def _table(self, node: exp.Table, scope: Scope) -> Source:
        given = node.args["alias"].this if node.args.get("alias") else None
        alias = given or node.this.copy()
        if len(node.parts) == 1 and (cte := scope.ctes.get(self._key(node.this))):
            columns = node.args["alias"].columns if node.args.get("alias") else None
            node.set("alias", exp.TableAlias(this=alias, columns=columns))
            node.set("this", exp.to_identifier(cte.name))
            return self._aliased(node, cte.shape)
        if len(self.reads) >= _MOST_READS:
            raise RefusedError(f"the query reads tables more than {_MOST_READS:,} times")
        read = Read(node, table_named(node, self._warehouse, self._habits), self._habits)
        if not given and any(it.key == self._key(alias) for it in scope.sources):
            alias = exp.to_identifier(f"dyeline_{len(self.reads)}")  # as in `FROM raw.users, core.users`
        self.reads.append((read, alias))
        path = () if given else tuple(map(self._key, read.parts))
        return Source(alias, self._key(alias), Shape(tuple(map(self._key, read.names))), read, path)

    def _bracketed(self, node: exp.Subquery, scope: Scope) -> None:
        inner = Scope(scope, scope.ctes)
        self._source(node.this, inner)
        if node.args.get("with_"):
            raise RefusedError("WITH must come before a query")
        if node.args.get("alias"):
            scope.sources.append(self._aliased(node, self._columns.star(exp.Star(), inner)))
        else:
            scope.sources += inner.sources
            scope.merged += inner.merged

    def _derived(self, node: exp.Expr, scope: Scope) -> Shape:
        # DuckDB needs no LATERAL for a subquery to see the items before it.
        beside = scope if self._habits.dialect == "duckdb" else scope.parent or scope
        match node:
            case exp.Subquery():
                return self.query(node.this, self._with(node.args.get("with_"), beside))
            case exp.Values():
                return self.query(node, beside)
            case exp.Lateral() if isinstance(node.this, exp.Subquery):
                return self.query(node.this, scope)
            case exp.Lateral() | exp.TableFromRows() | exp.Table() if not node.args.get("db"):
                return self._function(node.this, node, scope)
        return self._function(node, node, scope)

    def _function(self, call: exp.Expr, item: exp.Expr, scope: Scope) -> Shape:
        name = (call.name if isinstance(call, exp.Anonymous) else call.key).lower()
        if name not in TABLE_FUNCTIONS:
            raise RefusedError("FROM may hold tables, subqueries and the table functions that are known to be harmless")
        self._rest(call, scope, ("alias",))
        alias = item.args.get("alias")
        keys = [self._habits.catalog_key(it) for it in TABLE_FUNCTIONS[name]]
        is_postgres = self._habits.dialect == "postgres"
        own = self._key(alias.this) if is_postgres and alias and alias.this else name
        counter = call.args.get("offset") or item.args.get("ordinality")
        keys = keys or [own] * (len(call.expressions) if name == "unnest" else 1)
        keys += [self._key(counter) if isinstance(counter, exp.Expr) else "ordinality"] if counter else []
        # Elsewhere the columns may be a struct's fields. In PostgreSQL an unknown one could be a call.
        return Shape(tuple(keys), is_open=not is_postgres and name in ("unnest", "json_each", "range"))

    def _pivot(self, pivot: exp.Expr, scope: Scope, count: int) -> None:
        """It groups by every column that it does not name."""
        sources = scope.sources[count:]
        for source in sources:
            source.use_all()
        made = self._aliased(pivot, Shape(is_open=True))
        self._rest(pivot, Scope(scope.parent, scope.ctes, [*sources, made]), ("alias",))
        scope.sources[count:] = [made if made.alias else Source(sources[0].alias, sources[0].key, made.shape)]

    def _aliased(self, node: exp.Expr, shape: Shape) -> Source:
        alias = node.args["alias"].this if node.args.get("alias") else None
        if alias is None and isinstance(node.this, exp.Anonymous):
            alias = exp.to_identifier(node.this.name.lower())
        return Source(alias, self._key(alias) if alias else "", self._renamed(shape, node))

    def _renamed(self, shape: Shape, node: exp.Expr) -> Shape:
        names = node.args["alias"].columns if node.args.get("alias") else ()
        return shape.renamed([self._key(it) for it in names])


def _is_join(node: exp.Expr) -> bool:
    """Whether brackets in FROM hold items of FROM, and not a query."""
    if isinstance(node, exp.Subquery):
        return bool(node.args.get("alias") or node.args.get("joins")) or _is_join(node.this)
    return isinstance(node, exp.Table)


def _is_all(column: exp.Column) -> bool:
    return column.name.upper() == "ALL" and not column.this.quoted


def _in_common(left: list[Source], right: list[Source]) -> list[str]:
    if any(it.shape.is_open for it in (*left, *right)):
        for source in (*left, *right):
            source.use_all()
    theirs = {key for it in right for key in it.shape.keys}
    return [key for it in left for key in it.shape.keys if key and key in theirs]


def _require_constant(clause: exp.Expr) -> None:
    """A sample is taken inside the subquery, where a column would be unmasked."""
    if clause.find(exp.Column, exp.Query, exp.Star, exp.Anonymous, exp.PositionalColumn, exp.Columns, exp.Identifier):
        raise RefusedError("a sample or limit in FROM must be a constant")
