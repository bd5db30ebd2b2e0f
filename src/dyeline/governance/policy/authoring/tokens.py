"""Cedar's tokens, with their places in the text. Cedar itself reports no place, and guards no stack."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

MOST_JOINS = 200
DEEPEST = 32

OPENING, CLOSING = frozenset("([{"), frozenset(")]}")
JOINS = frozenset({"&&", "||", "when", "unless"})

_OPERATORS = frozenset({*".!+-*/%<>=", "==", "!=", "<=", ">=", "in", "has", "like", "is", "if"})
_TOKEN = re.compile(r'\s++|//[^\n\r]*+|("(?:[^"\\]|\\.)*+"|"(?s:.*)|\w++|[=!<>]=|&&|\|\||::|\S)')


class Token(NamedTuple):
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


Tokens = Sequence[Token]


class Fault(NamedTuple):
    at: Tokens
    message: str


def split_statements(text: str) -> Iterator[Tokens]:
    """The last one may lack its semicolon."""
    statement = []
    for found in _TOKEN.finditer(text):
        if found[1]:
            statement.append(Token(found[1], found.start()))
        if found[1] == ";":
            yield statement
            statement = []
    if statement:
        yield statement


def joined(tokens: Tokens) -> str:
    """Without comments, and with a space wherever there was a gap."""
    ends = (-1, *(token.end for token in tokens))
    return "".join(it.text if it.start == end else f" {it.text}" for it, end in zip(tokens, ends, strict=False))


def excess_in(statement: Tokens) -> Fault | None:
    """Cedar recurses on every bracket and operator, and an overflow of its stack would end the process."""
    joins = [token for token in statement if token.text in JOINS]
    if len(joins) > MOST_JOINS:
        message = f"the statement has over {MOST_JOINS} conditions; put the values in a set, or split it"
        return Fault([joins[MOST_JOINS]], message)
    if ifs := [token for token in statement if token.text == "if"][DEEPEST:]:
        return Fault(ifs[:1], f"the statement has over {DEEPEST} `if`s; split it")
    # For each open bracket: the depth of the operand being read, and of the deepest before it.
    levels = [[0, 0]]
    for token in statement:
        if token.text in OPENING:
            levels.append([0, 0])
        elif token.text in CLOSING and len(levels) > 1:
            inner = max(levels.pop())
            levels[-1][0] = max(levels[-1][0], inner) + 1
        elif token.text == "," or token.text in JOINS:
            levels[-1] = [0, max(levels[-1])]
        elif token.text in _OPERATORS:
            levels[-1][0] += 1
        if len(levels) + levels[-1][0] > DEEPEST:
            return Fault([token], f"the statement is nested over {DEEPEST} levels deep; simplify it")
    return None


def mismatched(tokens: Tokens) -> Token | None:
    """The first bracket that closes none, or one of another kind."""
    opened = []
    for token in tokens:
        if token.text in OPENING:
            opened.append(token.text)
        elif token.text in CLOSING and (not opened or opened.pop() + token.text not in ("()", "[]", "{}")):
            return token
    return None


def operands(tokens: Tokens) -> Iterator[Tokens]:
    """The parts between the `&&` and `||` that no bracket encloses."""
    depth = start = 0
    for place, token in enumerate(tokens):
        depth += (token.text in OPENING) - (token.text in CLOSING)
        if depth == 0 and token.text in ("&&", "||"):
            yield tokens[start:place]
            start = place + 1
    yield tokens[start:]


def enclosed(tokens: Tokens, opening: str) -> Iterator[Tokens]:
    """What lies inside each outermost bracket of that kind."""
    depth = start = 0
    for place, token in enumerate(tokens):
        if depth == 0:
            start = place
        depth += (token.text in OPENING) - (token.text in CLOSING)
        if depth == 0 and tokens[start].text == opening:
            yield tokens[start + 1 : place]


def run_of(tokens: Tokens, *texts: str) -> Tokens:
    """The first tokens in a row that have these texts, or none."""
    runs = (tokens[place : place + len(texts)] for place, it in enumerate(tokens) if it.text == texts[0])
    return next((run for run in runs if tuple(it.text for it in run) == texts), ())
