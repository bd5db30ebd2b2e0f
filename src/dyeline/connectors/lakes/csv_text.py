"""Reads the start of a CSV file as people and spreadsheets save it."""

import codecs
import csv
import io
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from itertools import islice

from dyeline.connectors.lakes.csv_headers import is_familiar, is_header
from dyeline.model.errors import MalformedError

_DELIMITERS = "\x01,;\t|"  # the first is Hive's, and wins where none fits because it cuts nothing else
DECLARED_DELIMITER = re.compile(r'"?sep=(.)"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060"))
_ROWS_JUDGED = 50
_MOST_TITLES = 10


@dataclass(frozen=True, slots=True)
class Sheet:
    names: dict[int, str]  # by position
    rows: list[list[str]]
    delimiter: str = ","
    header: list[str] | None = None


def read_sheet(start: bytes, *, is_whole: bool, has_header: bool | None = None) -> Sheet:
    """Without a header, or where the first row may be data, the columns are `_c0`, `_c1`, … as in Spark."""
    text = _decoded(start, is_whole).lstrip("\ufeff").rstrip("\x1a")
    if text.count("\0") > max(len(text) // 100, 2) or start.startswith((b"PK\x03\x04", b"\x1f\x8b")):
        raise MalformedError("it is not text")
    text = text.replace("\0", "")
    declared = DECLARED_DELIMITER.match(text)
    text = text[declared.end() :] if declared else text
    delimiter = declared[1] if declared else max(_DELIMITERS, key=lambda it: _fit(_rows(text, it, _ROWS_JUDGED)))
    rows = _rows(text, delimiter)
    rows = _without_titles(rows if is_whole or len(rows) == 1 else rows[:-1])
    if not rows:
        raise MalformedError("it is empty")
    if is_header(rows[0], rows[1:_ROWS_JUDGED]) if has_header is None else has_header:
        return Sheet(_names(rows[0], rows[1:]), [row for row in rows[1:] if row != rows[0]], delimiter, rows[0])
    return Sheet(_names([], rows), rows, delimiter)


def encoding_of(start: bytes) -> str:
    """One that leaves a byte order mark in the text. UTF-8 also stands for the encodings of one byte a letter."""
    encoding = next((name for mark, name in _MARKS if start.startswith(mark)), "utf-8")
    head = start[:200]
    if encoding == "utf-8" and head.count(0) > len(head) / 3:
        return "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
    return encoding


def _decoded(start: bytes, is_whole: bool) -> str:
    try:
        return codecs.getincrementaldecoder(encoding_of(start))().decode(start, final=is_whole)
    except UnicodeDecodeError:
        return "".join(map(_decoded_line, start.splitlines(keepends=True)))


def _decoded_line(line: bytes) -> str:
    try:
        return line.decode()
    except UnicodeDecodeError:
        return line.decode("cp1252", errors="replace")


def _rows(text: str, delimiter: str, most: int | None = None) -> list[list[str]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    rows: list[list[str]] = []
    try:
        for row in islice(filter(any, ([cell.strip() for cell in row] for row in reader)), most):
            rows.append(row)
    except csv.Error:  # an enormous cell, or a quote that never closes: the rows before it are good
        pass
    return rows


def _usual_width(rows: list[list[str]]) -> int:
    widths = Counter(map(len, rows))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _fit(rows: list[list[str]]) -> tuple[int, int]:
    """The right delimiter cuts the most rows into the same number of cells."""
    cut = [row for row in rows if len(row) > 1]
    width = _usual_width(cut)
    alike = sum(len(row) == width for row in cut)
    # In a file of one column, some values hold a comma.
    is_table = len(cut) > len(rows) / 2 or (len(cut) > 1 and rows[-len(cut) :] == cut)
    return (alike, width) if is_table else (0, 0)


def _without_titles(rows: list[list[str]]) -> list[list[str]]:
    """Drops what stands above the table: comments, a title, the date of the export."""
    judged = rows[:_ROWS_JUDGED]
    width = _usual_width([row for row in judged if len(row) > 1])
    if not width:
        # Above a single column, only the header's wording tells it from a title.
        return rows[next((at for at, row in enumerate(rows[:_MOST_TITLES]) if is_familiar(row[0])), 0) :]
    fullest = max((sum(map(bool, row)) for row in judged if not row[0].startswith("# ")), default=0)
    for position, row in enumerate(rows[: min(_MOST_TITLES, len(rows) - 1)]):
        filled = sum(map(bool, row))
        is_comment = row[0].startswith("#") and (len(row) != width or filled == 1) and row[0] != "#"
        is_sparse = filled < fullest and (filled == 1 or filled <= fullest / 2)
        if not (is_comment or is_sparse):
            return rows[position:]
    return rows[-1:] if 1 < len(rows) <= _MOST_TITLES + 1 else rows


def _names(header: list[str], body: list[list[str]]) -> dict[int, str]:
    used = {position for row in body for position, cell in enumerate(row) if cell}
    names: dict[int, str] = {}
    taken: set[str] = set()
    for position in range(max(len(header), max(used, default=-1) + 1)):
        cell = header[position] if position < len(header) else ""
        name = " ".join(unicodedata.normalize("NFC", cell).translate(_INVISIBLE).split())
        if name or position in used or not header:
            name = name or f"_c{position}"
            while name in taken:
                name = f"{name}_{position}"
            names[position] = name
            taken.add(name)
    return names
