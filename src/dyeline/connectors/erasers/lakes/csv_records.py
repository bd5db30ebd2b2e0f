"""Cuts CSV text into records and cells without changing a letter, so that it can be put together again."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from dyeline.connectors.erasers.lakes.contents import UnfitFileError

_DOUBLED = r'"(?:[^"]++|"")*+"'
_ESCAPED = r'"(?:[^"\\]++|\\.)*+"'
_END = r"(\r\n?|\n|\x1a?\Z)"
_UNDECODED = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Record:
    cells: list[str]  # as they are written
    end: str
    has_escapes: bool = False

    def values(self) -> list[str]:
        return [self._unquoted(it) if '"' in it else it for it in map(_legible, self.cells)]

    def _unquoted(self, cell: str) -> str:
        opened = cell.lstrip(" ")
        if not opened.startswith('"') or opened.count('"') < 2:
            return cell
        inner, _, after = opened[1:].rpartition('"')
        return (re.sub(r'\\(["\\])', r"\1", inner) if self.has_escapes else inner.replace('""', '"')) + after.rstrip()


class Grammar:
    """Each record is read by the first of these that fits it: the standard, Spark's backslashes, or a careless hand.

    Only well-formed quotes may span lines, so that a stray one never takes other people's rows into a record.
    """

    def __init__(self, delimiter: str) -> None:
        self.delimiter = delimiter
        cut = re.escape(delimiter)
        bare, unquoted = rf'[^"{cut}\r\n\x1a]*+', rf'(?![ ]*")[^{cut}\r\n]*+'
        pad = "" if delimiter == " " else "[ ]*+"
        cells = [
            (rf"{pad}{_DOUBLED}{pad}|{bare}", False),
            (rf"{pad}{_ESCAPED}{pad}|{bare}", True),
            (rf"{pad}{_DOUBLED}{pad}|{unquoted}", False),
            (rf'{pad}"(?:[^"\r\n]++|"")*+"[^{cut}\r\n]*+|{unquoted}', False),
        ]
        self._readings = [
            (
                re.compile(rf"((?>{cell})(?:{cut}(?>{cell}))*+){_END}", re.DOTALL),
                re.compile(rf"((?>{cell})){cut}", re.DOTALL),
                escapes,
            )
            for cell, escapes in cells
        ]
        before = rf"(?:(?>{pad}{_DOUBLED}{pad}|{unquoted}){cut})*+"
        escaped_before = rf"(?:(?>{pad}{_ESCAPED}{pad}|{bare}){cut})*+"
        self._open = re.compile(
            rf'{before}{pad}"(?:[^"]++|"")*+\Z|{escaped_before}{pad}"(?:[^"\\]++|\\.)*+\Z', re.DOTALL
        )

    def records(self, text: str, *, is_whole: bool = True) -> Iterator[Record]:
        """If more text is to come, it stops before a record whose quotes are still open."""
        at = 0
        while at < len(text):
            for rank, (record, cell, has_escapes) in enumerate(self._readings):
                if found := record.match(text, at):
                    body = found[1]
                    cells = cell.findall(body + self.delimiter) if '"' in body else body.split(self.delimiter)
                    yield Record(cells, found[2], has_escapes)
                    at = found.end()
                    break
                if rank == 0 and not is_whole and self._open.match(text, at):
                    return
            else:
                raise UnfitFileError("a quote in it never closes, so its rows cannot be told apart")

    def text(self, record: Record, blanked: Collection[int] = ()) -> str:
        if not blanked:
            return self.delimiter.join(record.cells) + record.end
        cells = ("" if at in blanked else cell for at, cell in enumerate(record.cells))
        return (self.delimiter.join(cells) or '""') + record.end


def _legible(cell: str) -> str:
    """Bytes that are not UTF-8 are read as Windows writes them."""
    if cell.isascii() or not _UNDECODED.search(cell):
        return cell
    try:
        return cell.encode(errors="surrogateescape").decode("cp1252", errors="replace")
    except UnicodeEncodeError:
        return _UNDECODED.sub("\ufffd", cell)
