"""Parses one statement within its time, trying repairs and then other dialects."""

from collections.abc import Iterator
from dataclasses import replace
from typing import SupportsIndex

from sqlglot import exp
from sqlglot.tokenizer_core import Token

from dyeline.sql.lineage.lexing import Fragment
from dyeline.sql.lineage.relations import Clock, GapError
from dyeline.sql.lineage.repairing import repairs, with_units_first
from dyeline.sql.scrubbing.reading import Source, UnsureError, check_bounds, dialect_of
from dyeline.sql.scrubbing.stack import with_stack_for

MAX_TOKENS = 1_000_000

_LIKELY = ("", "snowflake", "spark", "postgres", "bigquery", "mysql", "tsql", "duckdb", "redshift", "oracle")
_STRINGS_IN_DOUBLE_QUOTES = frozenset(
    {"spark", "spark2", "databricks", "hive", "bigquery", "mysql", "doris", "starrocks", "singlestore"}
)
_COMMENT_STARTS = {"mysql": "#", "bigquery": "#", "snowflake": "//"}


class _Watched(str):
    """Stands in for the SQL that the parser quotes in its errors.

    The compiled parser cannot be subclassed or interrupted. It backtracks by catching its own errors, and raises one
    at each node past `max_nodes`. So whenever it is in trouble it slices this text, which is our chance to stop it.
    """

    clock: Clock
    slices_left: int

    def __getitem__(self, key: SupportsIndex | slice) -> str:
        self.clock.check()
        self.slices_left -= 1
        if self.slices_left < 0:
            raise GapError("timeout", "the statement would take too long to parse")
        return super().__getitem__(key)


class Parser:
    def __init__(self) -> None:
        self._source: Source | None = None
        self._text = _Watched()

    def parse(self, fragment: Fragment, clock: Clock) -> tuple[exp.Expr, str]:
        """The tree, and the dialect that could read it. Raises GapError."""
        _check_bounds(fragment.tokens)
        is_command = False
        for source, tokens in _readings(fragment):
            clock.check()
            if tokens is not fragment.tokens:
                _check_bounds(tokens)
            tree = self.attempt(source, tokens, clock)
            if isinstance(tree, exp.Command):
                is_command = True
            elif tree is not None:
                return tree, source.dialect
        if is_command:
            raise GapError("unsupported", "this form of the statement is not supported")
        raise GapError("syntax", "the statement does not parse")

    def attempt(self, source: Source, tokens: list[Token], clock: Clock) -> exp.Expr | None:
        if source is not self._source:  # one copy serves the whole script
            self._source, self._text = source, _Watched(source.sql)
        self._text.clock, self._text.slices_left = clock, 5_000 + 4 * len(tokens)
        parser = dialect_of(source.dialect).parser(max_nodes=20_000 + 4 * len(tokens))
        try:
            trees = with_stack_for(len(tokens), lambda: parser.parse(list(tokens), self._text))
        except GapError:
            raise
        except Exception as error:  # noqa: BLE001 - sqlglot raises all kinds on odd input, and they quote it
            if str(error).startswith("Maximum number of AST nodes"):
                raise GapError("timeout", "the statement would take too long to parse") from None
            return None
        return trees[0] if len(trees) == 1 else None


def _check_bounds(tokens: list[Token]) -> None:
    if len(tokens) > MAX_TOKENS:
        raise GapError("unsupported", "the statement is too long")
    try:
        check_bounds(tokens)
    except UnsureError as error:
        raise GapError("unsupported", f"the statement is beyond the parser's limits: {error}") from None


def _readings(fragment: Fragment) -> Iterator[tuple[Source, list[Token]]]:
    own, text = fragment.source, fragment.text
    fragment = replace(fragment, tokens=with_units_first(fragment))
    yield own, fragment.tokens
    for tokens in repairs(fragment):
        yield own, tokens
    if text[: len(fragment.tokens[0].text)].upper() != fragment.tokens[0].text.upper():
        return  # its tokens were rewritten, so the text is not the statement
    for dialect in _LIKELY:
        if dialect != own.dialect and (own.guessed or _reads_alike(text, own.dialect, dialect)):
            other = Source(text, dialect, guessed=True)
            try:
                yield other, other.tidied(other.tokenizer().tokenize(text))
            except Exception:  # noqa: BLE001 - as above
                continue


def _reads_alike(text: str, own: str, other: str) -> bool:
    """Whether another dialect would take the same things for names, strings and comments."""
    if '"' in text and (own in _STRINGS_IN_DOUBLE_QUOTES) != (other in _STRINGS_IN_DOUBLE_QUOTES):
        return False
    return other not in _COMMENT_STARTS or _COMMENT_STARTS[other] not in text
