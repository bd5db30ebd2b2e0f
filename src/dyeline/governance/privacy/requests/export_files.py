"""The files inside an export."""

import csv
import io
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal

import msgspec
from msgspec import Struct

from dyeline.governance.privacy.cases import Case
from dyeline.governance.privacy.plans import Identifier
from dyeline.governance.privacy.requests.backgrounds import Background
from dyeline.governance.privacy.requests.deadlines import day_of
from dyeline.ingestion.tabular import formulas
from dyeline.model.rows import Row, as_text
from dyeline.model.times import now

_ENCODER = msgspec.json.Encoder(enc_hook=str, decimal_format="string")
_UNRECORDED = "none recorded"
_RIGHTS = (
    "You may ask us to correct or erase this data, to restrict its use or to stop using it, and you may complain to a"
    " data protection authority."
)


class Part(Struct, frozen=True):
    """One dataset of an export."""

    dataset: str
    rows: int | None
    files: tuple[str, ...]
    unread: str | None  # why it could not be read
    background: Background


def files_of(number: int, dataset: str, rows: Sequence[Row]) -> dict[str, bytes]:
    """A dataset's name may be a path, so only its plain characters reach the name of a file."""
    if not rows:
        return {}
    stem = f"data/{number:03}-{re.sub(r'[^A-Za-z0-9_]+', '-', dataset)[-80:].strip('-')}"
    return {f"{stem}.json": _json(list(map(_plain, rows))), f"{stem}.csv": _csv(rows)}


def summary_files(
    case: Case, person: Sequence[Identifier], parts: Sequence[Part], gaps: Sequence[str]
) -> dict[str, bytes]:
    summary = {
        "request": case.id,
        "received": day_of(case.received_at),
        "made": day_of(now()),
        "identifiers": person,
        "complete": not gaps and not any(part.unread for part in parts),
        "datasets": parts,
        "gaps": gaps,
    }
    text = "\n".join(_summary(case, person, parts, gaps))
    return {"summary.txt": f"{text}\n".encode(errors="replace"), "summary.json": _json(summary)}


def _summary(case: Case, person: Sequence[Identifier], parts: Sequence[Part], gaps: Sequence[str]) -> Iterator[str]:
    yield from ("A copy of your personal data", "")
    yield f"Request {case.id}, received on {day_of(case.received_at)} and answered on {day_of(now())}."
    yield f"We searched for: {', '.join(f'{it.kind} {it.value}' for it in person)}."
    found, unread = [part for part in parts if part.rows], [part for part in parts if part.unread]
    if unread or gaps:
        yield from ("", "This copy may be incomplete:")
        yield from (f"- {part.dataset} could not be read: {part.unread}" for part in unread)
        yield from (f"- {gap}" for gap in gaps)
    if not found:
        yield from ("", "We found no data about you in the datasets that we could read.")
    for part in found:
        yield from ("", f"{part.dataset}: {part.rows:,} {'row' if part.rows == 1 else 'rows'}")
        about = {"Files": part.files} | {
            label.capitalize(): values for label, values in msgspec.structs.asdict(part.background).items()
        }
        yield from (f"  {label}: {'; '.join(values) or _UNRECORDED}" for label, values in about.items())
    yield from ("", *textwrap.wrap(_RIGHTS, 100))


def _json(value: object) -> bytes:
    return msgspec.json.format(_ENCODER.encode(value))


def _plain(value: object) -> object:
    """What JSON would refuse or lose (bytes, NaN, keys that are not text, broken Unicode) becomes text."""
    match value:
        case Mapping():
            return {_plain(str(key)): _plain(item) for key, item in value.items()}
        case list() | tuple() | set():
            return list(map(_plain, value))
        case None | bool() | int():
            return value
        case float() if value - value == 0:
            return value
    return (as_text(value) or "").encode(errors="replace").decode()


def _csv(rows: Sequence[Row]) -> bytes:
    """With a byte order mark, without which Excel misreads UTF-8."""
    columns, text = list(dict.fromkeys(column for row in rows for column in row)), io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(_cell, columns))
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _cell(value: object) -> object:
    plain = value if isinstance(value, Decimal) else _plain(value)
    if isinstance(plain, dict | list):
        plain = _ENCODER.encode(plain).decode()
    return formulas.as_text(plain) if isinstance(plain, str) else plain
