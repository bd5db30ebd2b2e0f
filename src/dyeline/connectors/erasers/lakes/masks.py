"""Which rows of an Arrow table are meant. Each mask is a NumPy array of booleans, one for each row."""

import re
from collections.abc import Callable, Sequence
from datetime import time
from functools import reduce
from typing import Any
from uuid import UUID

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dyeline.connectors.erasers.lakes.columns import column_at, leaves_of, python_values, values_at
from dyeline.connectors.erasers.traces import Traces
from dyeline.model.erasure import Sought, is_blank
from dyeline.model.rows import Match, Older, Selection, as_text, loosened
from dyeline.model.times import DAY

Mask = NDArray[np.bool_]

_ASCII_SPACE = "".join(filter(str.isspace, map(chr, range(128))))
# What could be part of a number, a time, a UUID or a truth value.
_NOT_ONLY_TEXT = re.compile(r"[\da-f:.,+ t-]+|true|false")
_LONGEST_PATTERN = 300
_MICROSECONDS = {"s": 1_000_000, "ms": 1_000, "us": 1}


def taken(table: Any, rows: Selection) -> Mask:
    """Equal to `rows.takes` on each row of a table or batch. A column that it lacks is NULL, as in an older file."""
    mask = np.zeros(table.num_rows, bool)
    for part in rows.any_of:
        mask |= _matching(table, part) if isinstance(part, Match) else _older(column_at(table, part.column), part)
    for part in rows.unless:
        if mask.any():
            mask &= ~_matching(table, part)
    return mask


def left(table: Any, sought: Sought) -> Mask:
    """Equal to `sought.is_left_in` on each row, where a list or struct of blanks is blank too."""
    mask = taken(table, sought.rows)
    if sought.columns and mask.any():
        filled = np.zeros(table.num_rows, bool)
        for name in sought.columns:
            values, owners = values_at(table, name)
            theirs = mask[owners]
            filled[owners[theirs][_each(values.filter(pa.array(theirs)), _is_filled)]] = True
        mask &= filled
    return mask


def traced(table: Any, traces: Sequence[str]) -> Mask:
    """Equal to `Traces.in_value` on each row."""
    mask, sought = np.zeros(table.num_rows, bool), Traces(traces)
    for column in table.columns if sought else ():
        for values, owners in leaves_of(column):
            mask[owners[_holding(values, sought)]] = True
    return mask


def tally(table: Any, sought: Sought) -> tuple[int, int]:
    """How many rows are the person's, and how many others hold a trace, as `Tally` counts them."""
    theirs = left(table, sought)
    strays = traced(table, sought.traces) & ~theirs
    if strays.any():
        strays &= ~taken(table, Selection(sought.rows.unless))
    return int(theirs.sum()), int(strays.sum())


def holds(table: Any, sought: Sought) -> bool:
    """Whether anything of the person is in it."""
    return any(tally(table, sought))


def _is_filled(value: object) -> bool:
    match value:
        case dict():
            return any(map(_is_filled, value.values()))
        case list() | tuple():
            return any(map(_is_filled, value))
        case UUID():
            return bool(value.int)
        case bytes():
            return any(value)
        case time():
            return value != time()
    return not is_blank(value)


def _matching(table: Any, part: Match) -> Mask:
    texts = [_texts(column_at(table, name), part.is_loose) for name in part.columns]
    wanted = ([key[at] for key in part.wanted] for at in range(len(texts)))
    found = (pc.is_in(column, pa.array(keys, column.type)) for column, keys in zip(texts, wanted, strict=True))
    mask = _mask(reduce(pc.and_, found))
    if len(texts) > 1 and mask.any():
        # Each column holds a part of some key, but perhaps not of the same one.
        candidates = zip(*(column.filter(pa.array(mask)).to_pylist() for column in texts), strict=True)
        mask[mask] = [key in part.wanted for key in candidates]
    return mask


def _texts(values: Any, is_loose: bool) -> Any:
    if pa.types.is_integer(values.type):
        return values.cast(pa.large_string())
    if not _is_text(values.type):
        values = _mapped(values, as_text, pa.large_string())
    if not is_loose:
        return values
    quick = pc.ascii_lower(pc.ascii_trim(values, _ASCII_SPACE))
    # Arrow and Python disagree about a few other letters, such as the final sigma.
    others = pc.invert(pc.string_is_ascii(values)).fill_null(False)
    if not others.true_count:
        return quick
    slow = _mapped(values.filter(others).cast(pa.large_binary()), _loosened_bytes, values.type)
    return pc.replace_with_mask(quick, others, slow)


def _loosened_bytes(value: bytes) -> str:
    return loosened(value.decode(errors="replace"))


def _older(values: Any, part: Older) -> Mask:
    if pa.types.is_timestamp(values.type):
        unit = values.type.unit
        limit = part.before * 1_000 if unit == "ns" else -(-part.before // _MICROSECONDS[unit])
        return _mask(pc.less(values.cast(pa.int64()), max(min(limit, 2**63 - 1), -(2**63))))
    if pa.types.is_date32(values.type):
        return _mask(pc.less(values.cast(pa.int32()).cast(pa.int64()), -(-part.before // DAY)))
    return _each(values, lambda value: part.takes({part.column: value}))


def _holding(values: Any, traces: Traces) -> Mask:
    """Arrow finds the few values that are worth showing to Python."""
    kind, mask = values.type, np.zeros(len(values), bool)
    if "binary" in str(kind):
        return _each(values, traces.in_value)
    spellings = [it for it in traces.spellings if _is_text(kind) or _NOT_ONLY_TEXT.fullmatch(it)]
    texts = _texts(values, is_loose=True) if spellings else None
    for start in range(0, len(spellings), _LONGEST_PATTERN):
        pattern = "|".join(map(_literal, spellings[start : start + _LONGEST_PATTERN]))
        mask |= _mask(pc.match_substring_regex(texts, pattern))
    if mask.any():
        mask[mask] = _each(values.filter(pa.array(mask)), traces.in_value)
    return mask


def _literal(text: str) -> str:
    return "".join(f"\\x{{{ord(letter):x}}}" for letter in text)


def _is_text(kind: Any) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind))


def _each(values: Any, test: Callable[[Any], bool]) -> Mask:
    return _mask(_mapped(values, test, pa.bool_()))


def _mapped(values: Any, change: Callable[[Any], object], kind: Any) -> Any:
    """Python's answer for each value, asked once for each that differs."""
    try:
        coded = values.dictionary_encode()
    except pa.ArrowNotImplementedError:
        return pa.array(map(change, python_values(values)), kind)
    return pa.array(map(change, python_values(coded.dictionary)), kind).take(coded.indices)


def _mask(flags: Any) -> Mask:
    return np.array(flags.fill_null(False).to_numpy(zero_copy_only=False), bool)
