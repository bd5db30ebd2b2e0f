"""Reads disclosures from a table. No error quotes a cell, since any may be about a patient."""

import difflib
import re
from collections.abc import Mapping, Sequence
from datetime import date
from typing import NamedTuple, get_args

from dyeline.governance.catalog.bulk.cells import label
from dyeline.governance.privacy.identifiers import identifier
from dyeline.governance.privacy.plans import Identifier
from dyeline.governance.privacy.reports.disclosures import Disclosure
from dyeline.ingestion.tabular import NoHeaderError, Table, TimeColumn, normalise_header, read_table
from dyeline.ingestion.tabular.formulas import from_text
from dyeline.model.answers.privacy_reports import DisclosureBasis
from dyeline.model.answers.stewardship import RowNote
from dyeline.model.errors import BadInputError
from dyeline.model.times import format_time

_REQUIRED = ("identifier_kind", "identifier", "date", "recipient", "description", "purpose")
_HEADERS = (*_REQUIRED, "address", "basis", "reference", "suspended_until")
_DATES = ("date", "suspended_until")
_BASES: dict[str, DisclosureBasis] = {it: it for it in get_args(DisclosureBasis)}
_KINDS = dict.fromkeys(("email", "e_mail", "email_address", "e_mail_address"), "email") | {"telephone": "phone"}
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d+", re.IGNORECASE)
_OFFSET = re.compile(r"(?<=:\d\d)(\.\d+)? ?[+-]\d\d(:?\d\d)?$")
_MOST_PROBLEMS = 1_000


class DisclosureSheet(NamedTuple):
    disclosures: list[tuple[Identifier, Disclosure]]
    warnings: list[RowNote]


def read_disclosures(data: bytes, day_first: bool | None) -> DisclosureSheet:
    """If any row is bad, the error's `problems` names them."""
    table = _table(data)
    days = _Days([row.cells.get(it, "") for row in table.rows for it in _DATES], day_first)
    disclosures = []
    problems: list[RowNote] = [{"line": it.line, "reason": it.reason} for it in table.problems]
    for line, cells in table.rows:
        try:
            disclosures.append(_read({it: label(from_text(cells.get(it, ""))) for it in _HEADERS}, days))
        except BadInputError as error:
            problems.append({"line": line, "reason": str(error)})
    if problems:
        problems.sort(key=lambda it: it["line"] or 0)
        message = f"{len(problems):,} of the rows cannot be recorded, the first on line {problems[0]['line']}"
        raise BadInputError(message, hint="nothing was recorded", problems=problems[:_MOST_PROBLEMS])
    warnings: list[RowNote] = [{"line": it.line, "reason": it.reason} for it in table.notices]
    warnings += (
        {"line": None, "reason": f"the column {it!r} is ignored"} for it in table.headers if it not in _HEADERS
    )
    return DisclosureSheet(disclosures, warnings)


class _Days:
    def __init__(self, texts: Sequence[str], day_first: bool | None) -> None:
        self._times = TimeColumn(texts, day_first=day_first)

    def read(self, text: str, field: str) -> date:
        """The day as it was written, whatever the offset."""
        self._times.notices.clear()
        moment = self._times.read(_OFFSET.sub("", text))
        if any("month" in it for it in self._times.notices):
            hint = "write it like 2025-03-01, or give --day-first or --month-first"
            raise BadInputError(f"{field} may have the day or the month first", hint=hint)
        if moment is None:
            raise BadInputError(f"{field} is {'not a date' if text else 'empty'}", hint="write it like 2025-03-01")
        return date.fromisoformat(format_time(moment)[:10])


def _table(data: bytes) -> Table:
    try:
        table = read_table(data, lambda names: len(set(_HEADERS).intersection(names)) >= 3)
    except NoHeaderError:
        raise BadInputError("no row has the headings of disclosures", hint=f"they are {', '.join(_HEADERS)}") from None
    missing = [it for it in _HEADERS if it not in table.headers]
    for header in (it for it in table.headers if it not in _HEADERS):
        # Ignoring a misspelt `suspended_until` would tell the person what an agency asked to be kept back.
        if near := difflib.get_close_matches(header, missing, 1, 0.75):
            raise BadInputError(f"the heading {header!r} is not known", hint=f"did you mean {near[0]!r}?")
    if lacking := [it for it in missing if it in _REQUIRED]:
        raise BadInputError(f"the table has no column {', '.join(lacking)}")
    return table


def _read(cells: Mapping[str, str], days: _Days) -> tuple[Identifier, Disclosure]:
    if _ROUNDED.fullmatch(cells["identifier"]):
        raise BadInputError("a spreadsheet has rounded the identifier", hint="format its column as text")
    # Under a kind that is spelled in another way, the person's accounting would never find the row.
    kind = normalise_header(cells["identifier_kind"]).rstrip(".")
    person = identifier(_KINDS.get(kind, cells["identifier_kind"].rstrip(".")), cells["identifier"])
    if (basis := _BASES.get(normalise_header(cells["basis"]) or "other")) is None:
        raise BadInputError("basis is not known", hint=f"leave it empty, or use one of {', '.join(_BASES)}")
    disclosure = Disclosure(
        days.read(cells["date"], "date"),
        cells["recipient"],
        cells["description"],
        cells["purpose"],
        cells["address"],
        basis,
        cells["reference"],
        days.read(cells["suspended_until"], "suspended_until") if cells["suspended_until"] else None,
    )
    disclosure.check()
    return person, disclosure
