"""Finds a person's values where no column says that they are: inside other rows, and in raw bytes."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property

from dyeline.model.erasure import Sought
from dyeline.model.rows import Row, as_text, loosened

# Scripts that are written without spaces are left out: an address may touch their letters.
_LETTER = "[0-9a-z_\u00c0-\u052f]"
# What stands before it may also be an escape, such as \n in JSON or %20 in a URL.
_STARTS = rf"(?:(?<!{_LETTER})(?<!{_LETTER}[.+-])|(?<=\\[nrt])|(?<=%[0-9a-f]{{2}}))"
_ENDS = rf"(?!{_LETTER}|[.@-]{_LETTER})"
_AROUND = 4  # characters on each side that tell a longer value from the trace inside it


class Traces:
    """In any letter case, and also as JSON and URLs escape them."""

    def __init__(self, values: Iterable[str]) -> None:
        plain = {loosened(value) for value in values} - {""}
        escaped = {json.dumps(case(it))[1:-1].lower() for it in plain for case in (str.lower, str.title, str.upper)}
        self.spellings = tuple(sorted(plain | escaped | {it.replace("@", "%40") for it in plain}))

    def __repr__(self) -> str:
        return "Traces(…)"

    def __bool__(self) -> bool:
        return bool(self.spellings)

    @cached_property
    def _anywhere(self) -> re.Pattern[str]:
        return re.compile("|".join(map(re.escape, self.spellings)) or "(?!)")

    @cached_property
    def _whole(self) -> re.Pattern[str]:
        return re.compile(f"{_STARTS}(?:{self._anywhere.pattern}){_ENDS}")

    def in_text(self, text: str) -> bool:
        """As a whole: jo@example.org is not in bjo@example.org."""
        text = text.lower()
        return bool(self._anywhere.search(text) and self._whole.search(text))

    def in_value(self, value: object) -> bool:
        """Also inside lists, maps and bytes. A row is a value too."""
        return any(map(self.in_text, _texts(value)))

    def lookalikes(self, value: object) -> set[str]:
        """The parts of longer values, such as another's address, that a search of bytes would take for a trace."""
        return {
            text[max(found.start() - _AROUND, 0) : found.end() + _AROUND]
            for text in map(str.lower, _texts(value))
            for found in self._anywhere.finditer(text)
            if not self._whole.match(text, found.start())
        }

    def places_in(self, data: bytes, *, besides: Collection[str] = (), encoding: str = "utf-8") -> Iterator[int]:
        """The offsets in bytes that cannot be decoded, where one value may run into the next.

        So any occurrence counts, unless it lies within one of `besides`: the lookalikes of the live rows.
        """
        data = data.lower()
        hits = [found.span() for it in self.spellings for found in _in_any_case(it, encoding).finditer(data)]
        others = [_in_any_case(it, encoding) for it in besides] if hits else []
        reach = 4 * _AROUND
        for start, end in hits:
            near = (found for it in others for found in it.finditer(data, max(start - reach, 0), end + reach))
            if not any(found.start() <= start and end <= found.end() for found in near):
                yield start

    def in_bytes(self, data: bytes, *, besides: Collection[str] = (), encoding: str = "utf-8") -> bool:
        return next(self.places_in(data, besides=besides, encoding=encoding), None) is not None


class Tally:
    """Counts, among the rows that it is shown, the person's own and the others that hold a trace."""

    def __init__(self, sought: Sought, rows: Iterable[Row] = ()) -> None:
        self._sought, self.traces = sought, Traces(sought.traces)
        self.live = self.strays = 0
        self.spared = 0  # hold a trace, but the selection leaves them, as when the person has signed up again
        self.lookalikes: set[str] = set()
        for row in rows:
            self.add(row)

    def __bool__(self) -> bool:
        return bool(self.live or self.strays)

    def add(self, row: Row) -> None:
        if self._sought.is_left_in(row):
            self.live += 1
        elif self.traces and self.traces.in_value(row):
            is_spared = any(it.takes(row) for it in self._sought.rows.unless)
            self.spared += is_spared
            self.strays += not is_spared
        elif self.traces:
            self.lookalikes |= self.traces.lookalikes(row)


def _texts(value: object) -> Iterator[str]:
    match value:
        case str():
            yield value
        case bytes() | bytearray() | memoryview():
            yield bytes(value).decode(errors="replace")
        case Mapping():
            yield from _texts([*value.keys(), *value.values()])
        case list() | tuple() | set() | frozenset():
            for item in value:
                yield from _texts(item)
        case _ if value is not None:
            yield as_text(value) or ""


def _in_any_case(text: str, encoding: str) -> re.Pattern[bytes]:
    """For bytes whose ASCII letters have been lowered."""

    def either(letter: str) -> bytes:
        cases = {re.escape(it.encode(encoding, "replace").lower()) for it in (letter, letter.upper())}
        return cases.pop() if len(cases) == 1 else b"(?:%b)" % b"|".join(sorted(cases))

    return re.compile(b"".join(map(either, text)))
