"""The conditions that may pass a row filter's barrier, so that a look-up by key can still use its index."""

from sqlglot import exp

from dyeline.sql.rewriting.habits import Habits
from dyeline.sql.rewriting.scopes import Scope

# The others convert a column to suit a constant, and quote the value if that fails.
_NEVER_CONVERT = ("postgres", "sqlite")


def offer_comparisons(where: exp.Expr, scope: Scope, habits: Habits) -> None:
    """Tells each read how WHERE compares its columns with constants. Those fail on NULL, so outer joins are no bar."""
    if habits.dialect not in _NEVER_CONVERT:
        return
    for condition in where.flatten() if isinstance(where, exp.And) else [where.unnest()]:
        if not _compares_with_constants(condition):
            continue
        key, table = habits.key(condition.this.this), condition.this.args.get("table")
        sources = [it for it in scope.sources if key in it.shape.keys and (not table or it.key == habits.key(table))]
        if len(sources) == 1 and (read := sources[0].read) and key not in scope.merged:
            read.comparisons.append((sources[0].shape.keys.index(key), condition))


def _compares_with_constants(condition: exp.Expr) -> bool:
    if not isinstance(condition, exp.EQ | exp.LT | exp.LTE | exp.GT | exp.GTE | exp.In | exp.Between):
        return False
    others = [it for it in condition.iter_expressions() if it is not condition.this]
    return isinstance(condition.this, exp.Column) and all(isinstance(it, exp.Literal) for it in others)
