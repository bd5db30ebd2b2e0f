"""Reads one query into a tree that stands for exactly the text which it writes."""

from sqlglot import ErrorLevel, exp
from sqlglot.errors import SqlglotError
from sqlglot.tokenizer_core import Token, TokenType

from dyeline.model.limits import SQL_SECONDS
from dyeline.sql.lineage.parsing import Parser
from dyeline.sql.lineage.relations import Clock, GapError
from dyeline.sql.rewriting.checking import check
from dyeline.sql.rewriting.habits import Habits
from dyeline.sql.rewriting.results import RefusedError
from dyeline.sql.scrubbing.reading import Source, UnsureError, check_bounds, dialect_of

_MOST_ROUNDS = 3
_T = TokenType
_AFTER_OUTPUTS = {_T.FROM, _T.WHERE, _T.UNION, _T.EXCEPT, _T.INTERSECT, _T.ORDER_BY, _T.LIMIT}
# The parser has rules of its own for these, which would write another function in their place.
_TRANSLATED = {"DATE_PART", "MAX_BY", "MIN_BY", "ARGMAX", "ARGMIN", "DECODE"}


def read_query(sql: str, habits: Habits) -> exp.Expr:
    """Raises RefusedError for all but one query that is made of what the vocabulary has."""
    if "\0" in sql or (habits.dialect in ("spark", "databricks") and "${" in sql):
        raise RefusedError("the query holds a NUL or a variable")
    clock = Clock(SQL_SECONDS)
    tokens = _tokens(sql, habits.dialect)
    tree = _parsed(sql, tokens, habits, clock)
    if habits.names_outputs_by_text:
        _name_outputs(tree, sql, tokens, habits)
    # The generator writes some strings and words without escaping them. Once a tree is what its own text parses
    # to, nothing can be hiding in those.
    for _ in range(_MOST_ROUNDS):
        text = written(tree, habits.dialect)
        if text == sql:
            return tree
        sql, tree = text, _parsed(text, _tokens(text, habits.dialect), habits, clock)
    raise RefusedError("the query cannot be written back as it was read")


def written(tree: exp.Expr, dialect: str) -> str:
    try:
        return tree.sql(dialect, comments=False, normalize_functions=False, unsupported_level=ErrorLevel.RAISE)
    except SqlglotError:
        raise RefusedError("the query uses something that its dialect does not have") from None


def _tokens(sql: str, dialect: str) -> list[Token]:
    try:
        tokens = [it for it in dialect_of(dialect).tokenize(sql) if it.token_type is not _T.HINT]
        check_bounds(tokens)
    except SqlglotError:
        raise RefusedError("the query does not parse") from None
    except UnsureError as error:
        raise RefusedError(f"the query is beyond the parser's limits: {error}") from None
    while tokens and tokens[-1].token_type is _T.SEMICOLON:
        tokens.pop()
    if not tokens or any(it.token_type is _T.SEMICOLON for it in tokens):
        raise RefusedError("there must be exactly one statement")
    _keep_calls(tokens, dialect)
    return tokens


def _keep_calls(tokens: list[Token], dialect: str) -> None:
    """Has each call parsed as it was written, so that the name which is checked is the name that runs."""
    words = ["", *(it.text.upper() for it in tokens), ""]
    for token, before, word, after in zip(tokens, words, words[1:], words[2:], strict=False):
        # For DuckDB the generator moves these clauses, and must know the function to do so.
        is_moved = dialect == "duckdb" and (before == "NULLS" or after in ("WITHIN", "IGNORE", "RESPECT"))
        token.comments = [exp.SQLGLOT_ANONYMOUS] if token.token_type is _T.R_PAREN and not is_moved else []
        if token.token_type is _T.VAR and after == "(" and word in _TRANSLATED:
            token.text += " "


def _parsed(sql: str, tokens: list[Token], habits: Habits, clock: Clock) -> exp.Expr:
    try:
        tree = Parser().attempt(Source(sql, habits.dialect, guessed=False), tokens, clock)
    except GapError:
        raise RefusedError("the query would take too long to parse") from None
    if tree is None:
        raise RefusedError("the query does not parse")
    if not isinstance(tree, exp.Select | exp.SetOperation | exp.Subquery | exp.Values):
        raise RefusedError("only a query that reads is allowed")
    for call in tree.find_all(exp.Anonymous):
        if isinstance(call.this, str):
            call.set("this", call.this.rstrip())
    check(tree, habits)
    _keep_meanings(tree, habits.dialect)
    return tree


def _keep_meanings(tree: exp.Expr, dialect: str) -> None:
    """Where the generator would write something that the engine takes otherwise."""
    for cast in tree.find_all(exp.Cast) if dialect == "sqlite" else ():
        if cast.to.is_type("decimal", "date", "boolean"):
            cast.set("to", exp.DataType(this=exp.DType.USERDEFINED, kind="NUMERIC"))
    # MariaDB has no REGEXP_LIKE.
    for match in list(tree.find_all(exp.RegexpLike))[::-1] if dialect == "mysql" else ():
        place = exp.Anonymous(this="REGEXP_INSTR", expressions=[match.this, match.expression])
        match.replace(exp.Paren(this=exp.GT(this=place, expression=exp.Literal.number(0))))


def _name_outputs(tree: exp.Expr, sql: str, tokens: list[Token], habits: Habits) -> None:
    """These engines name an expression after its text, which is about to change."""
    while isinstance(tree, exp.SetOperation):
        tree = tree.this
    texts = [sql[it[0].start : it[-1].end + 1] if it else "" for it in _outputs(tokens)]
    if not isinstance(tree, exp.Select) or len(texts) != len(tree.expressions):
        return
    for output, text in zip(list(tree.expressions), texts, strict=True):
        has_name = isinstance(output.unnest(), exp.Alias | exp.Column | exp.Star | exp.Literal)
        if habits.dialect == "mysql" and isinstance(output, exp.Column) and not output.is_star:
            output.replace(exp.Alias(this=output.copy(), alias=output.this.copy()))
        elif not has_name and len(text) < 256 and not any(it in text for it in ("--", "/*", "#", "\\", "`")):
            output.replace(exp.Alias(this=output.copy(), alias=exp.Identifier(this=text, quoted=True)))


def _outputs(tokens: list[Token]) -> list[list[Token]]:
    """The tokens of each item in the first select list that is not in brackets."""
    items: list[list[Token]] = []
    depth = 0
    for token in tokens:
        kind = token.token_type
        if depth == 0 and items and kind in _AFTER_OUTPUTS:
            break
        if depth == 0 and (kind is _T.SELECT or (items and kind is _T.COMMA)):
            items.append([])
        elif items and (items[-1] or kind not in (_T.DISTINCT, _T.ALL)):
            items[-1].append(token)
        depth += (kind is _T.L_PAREN) - (kind is _T.R_PAREN)
    return items
