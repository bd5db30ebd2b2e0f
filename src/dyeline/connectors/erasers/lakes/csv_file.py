"""Reads a CSV file as the scan does, and writes it again with every other row as it was, byte for byte."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from dyeline.connectors.erasers.lakes.columns import path_to
from dyeline.connectors.erasers.lakes.contents import Borrowed, Edit, UnfitFileError
from dyeline.connectors.erasers.lakes.csv_records import Grammar, Record
from dyeline.connectors.lakes.csv_headers import is_familiar
from dyeline.connectors.lakes.csv_text import DECLARED_DELIMITER, Sheet, encoding_of, read_sheet
from dyeline.connectors.lakes.formats import CSV_START
from dyeline.model.errors import MalformedError

_BLOCK = 256 * 1024
_LONGEST_RECORD = 32 * 2**20
_JUDGED = 32 * 1024
_NUMBERED = re.compile(r"_c\d+")


@dataclass(frozen=True, slots=True)
class _Block:
    text: str
    table: Any  # a row for each record


class CsvContents:
    """`wanted` are the columns that will be asked for, which settle whether a doubtful first row is a header."""

    def __init__(self, file: Any, compression: str | None, has_header: bool | None, wanted: Sequence[str]) -> None:
        self._file, self._compression = file, compression
        with self._bytes() as stream:
            start = stream.read(CSV_START)
        self._encoding = encoding_of(start)
        self._errors = "surrogateescape" if self._encoding == "utf-8" else "surrogatepass"
        self._sheet = _sheet(start, has_header, wanted)
        self._grammar = Grammar(self._sheet.delimiter)
        self._opening, self._is_padded = self._read_opening(start.decode(self._encoding, self._lenient()))
        self.schema = pa.schema((name, pa.string()) for name in self._sheet.names.values())
        self.has_header = self._sheet.header is not None

    def batches(self, columns: Sequence[str] | None = None) -> Iterator[Any]:
        with self._text() as text:
            text.read(self._opening)
            for block in self._blocks(text):
                is_row = self._is_row(block.table)
                yield block.table if is_row.all() else block.table.filter(is_row)

    def margins(self) -> Iterator[Any]:
        with self._text() as text:
            yield pa.array(Record([text.read(self._opening).replace('"', " ")], "").values())

    def rewrite(self, target: Any, edit: Edit) -> int:
        picked = 0
        with self._text() as text, pa.output_stream(Borrowed(target), compression=self._compression) as out:
            out.write(text.read(self._opening).encode(self._encoding, self._errors))
            for block in self._blocks(text):
                written, count = self._edited(block.text, edit) if edit.picks(block.table).any() else (block.text, 0)
                out.write(written.encode(self._encoding, self._errors))
                picked += count
        return picked

    def _edited(self, text: str, edit: Edit) -> tuple[str, int]:
        records = list(self._grammar.records(text))
        table = self._table(records)
        mask = edit.picks(table) & self._is_row(table)
        blanked = {path[0] for name in edit.columns if (path := path_to(table.schema, name))}
        pieces = (
            self._grammar.text(record, blanked if is_picked else ())
            for record, is_picked in zip(records, mask, strict=True)
            if edit.columns or not is_picked
        )
        return "".join(pieces), int(mask.sum())

    def _blocks(self, text: io.TextIOWrapper) -> Iterator[_Block]:
        rest = ""
        while more := text.read(max(_BLOCK, len(rest))) + text.readline(_LONGEST_RECORD):
            block, rest = rest + more, ""
            if (table := self._quick_table(block)) is None:
                records = list(self._grammar.records(block, is_whole=False))
                length = sum(len(self._grammar.text(it)) for it in records)
                block, rest, table = block[:length], block[length:], self._table(records)
            if max(len(rest), len(more) - _BLOCK) >= _LONGEST_RECORD:
                raise UnfitFileError("a quote in it never closes, or a row is longer than 32 MB")
            yield _Block(block, table)
        if rest:
            yield _Block(rest, self._table(list(self._grammar.records(rest))))

    def _quick_table(self, text: str) -> Any:
        """Arrow's reading of a block in which each line is a record by the standard. None for any other block."""
        cut = self._grammar.delimiter
        if not cut.isascii() or any(odd in text for odd in ('\\"', "\x1a", "\ufeff", "\0")):
            return None
        try:
            data = text.encode()
        except UnicodeEncodeError:
            return None
        if b'"' in data and not _is_standard(data, cut):
            return None
        names = [str(at) for at in range(max(self._sheet.names, default=0) + 1)]
        try:
            table = csv.read_csv(
                pa.py_buffer(data),
                csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
                csv.ParseOptions(delimiter=cut),
                csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
            )
        except pa.ArrowInvalid:
            return None
        return self._named([it.combine_chunks() for it in table.columns])

    def _table(self, records: list[Record]) -> Any:
        columns = [pa.array(it, pa.string()) for it in zip_longest(*(it.values() for it in records))]
        missing = max(self._sheet.names, default=0) + 1 - len(columns)
        return self._named(columns + [pa.nulls(len(records), pa.string())] * missing)

    def _named(self, columns: list[Any]) -> Any:
        columns = [pc.utf8_trim_whitespace(it) if self._is_padded else it for it in columns]
        names = [self._sheet.names.get(at, f"_c{at}") for at in range(len(columns))]
        return pa.table([pc.if_else(pc.equal(it, ""), pa.scalar(None, pa.string()), it) for it in columns], names)

    def _is_row(self, table: Any) -> Any:
        """Not an empty line, nor the header again where files were joined."""
        is_filled = np.zeros(table.num_rows, bool)
        for column in table.columns:
            is_filled |= column.is_valid().to_numpy()
        is_header = np.full(table.num_rows, self.has_header)
        for column, name in zip(table.columns, self._sheet.header or (), strict=False):
            if is_header.any():
                is_header &= pc.equal(pc.utf8_trim(column.fill_null(""), " \ufeff"), name).to_numpy()
        return is_filled & ~is_header

    def _read_opening(self, start: str) -> tuple[int, bool]:
        """How many letters come before the first row, and whether spaces line the cells up."""
        at = len(start) - len(start.lstrip("\ufeff"))
        at = declared.end() if (declared := DECLARED_DELIMITER.match(start, at)) else at
        header = self._sheet.header
        for record in self._grammar.records(start[at:], is_whole=False):
            if header is None:
                return at, len(record.cells) > 1 and all(it.startswith(" ") for it in record.cells[1:])
            at += len(self._grammar.text(record))
            if [it.replace("\0", "").strip() for it in record.values()] == header:
                return at, any(it != it.strip() for it in record.cells)
        if header is None:
            return at, False
        raise UnfitFileError("its header cannot be told from its rows")

    def _lenient(self) -> str:
        """The start of a file may end in the middle of a letter."""
        return self._errors if self._encoding == "utf-8" else "replace"

    def _bytes(self) -> Any:
        self._file.seek(0)
        return pa.input_stream(Borrowed(self._file), compression=self._compression)

    def _text(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(self._bytes(), self._encoding, self._errors, newline="")


def _is_standard(data: bytes, delimiter: str) -> bool:
    cut = f"\\x{ord(delimiter):02x}"
    cell = rf'(?:"(?:[^"\r\n]|"")*"|[^"\r\n{cut}]*)'
    return bool(pc.match_substring_regex(pa.scalar(data), rf"\A{cell}(?:[\r\n{cut}]{cell})*\z").as_py())


def _sheet(start: bytes, has_header: bool | None, wanted: Sequence[str]) -> Sheet:
    """Whether there is a header is judged from the rows, so the judgement can turn when some have been erased."""
    sheet = _judged(start, has_header)
    missing = set(wanted) - set(sheet.names.values())
    if has_header is not None or not missing:
        return sheet
    if sheet.header is None:
        named = _judged(start, True)
        return named if missing & set(named.names.values()) else sheet
    is_numbered = all(map(_NUMBERED.fullmatch, wanted)) and not any(map(is_familiar, sheet.header))
    return _judged(start, False) if is_numbered else sheet


def _judged(start: bytes, has_header: bool | None) -> Sheet:
    # The first rows decide, so the rest need not be parsed unless they are long.
    part = start[:_JUDGED] if start[:_JUDGED].count(b"\n") > 200 else start
    try:
        return read_sheet(part, is_whole=len(part) == len(start) < CSV_START, has_header=has_header)
    except MalformedError as error:
        if error.message == "it is empty":
            return Sheet({}, [])
        raise UnfitFileError(error.message) from None
