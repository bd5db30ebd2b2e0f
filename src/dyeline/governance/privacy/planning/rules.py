"""What an operator has said to refine plans. Without any, a scan is enough."""

import re
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from dyeline.model.errors import BadInputError
from dyeline.model.times import DAY, SECOND
from dyeline.store.database import Transaction

Role = Literal["own", "mention"]
"""Whether a row that holds a value is the person's, or only names them."""
Word = Annotated[str, Meta(min_length=1, max_length=1000)]

_DURATION = re.compile(r"(\d{1,5}) ?(m|min|minutes?|h|hours?|d|days?|w|weeks?)")
_UNITS = {"m": 60 * SECOND, "h": 3600 * SECOND, "d": DAY, "w": 7 * DAY}


class Part(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """Once rules are applied, each name of a dataset in them is its asset's id, so that a rename changes nothing."""


class Treatment(Part, frozen=True):
    dataset: Word | None = None  # with a *, a pattern of full names
    namespace: Word | None = None
    tag: Word | None = None
    action: Literal["delete", "anonymise", "recompute", "keep", "manual", "ignore"] | None = None
    columns: tuple[Word, ...] = ()
    reason: Word | None = None
    purge_after: Word | None = None
    hand_off: Word | None = None


class Link(Part, frozen=True):
    dataset: Word
    columns: Annotated[tuple[Word, ...], Meta(min_length=1)]
    to: Word
    to_columns: Annotated[tuple[Word, ...], Meta(min_length=1)]
    namespace: Word | None = None
    to_namespace: Word | None = None
    role: Role = "own"


class IdentifierColumn(Part, frozen=True):
    kind: Annotated[str, Meta(pattern=r"^[a-z][a-z0-9_]{0,39}$")]
    dataset: Word
    column: Word
    namespace: Word | None = None
    role: Role = "own"


class Thresholds(Part, frozen=True):
    """A match beyond one of these stops for review."""

    people: Annotated[int, Meta(ge=1)] = 10  # rows of a table of people, where they are first found
    rows: Annotated[int, Meta(ge=1)] = 100_000
    percent: Annotated[int, Meta(ge=1, le=100)] = 25  # of a dataset's rows


class Rules(Part, frozen=True):
    datasets: tuple[Treatment, ...] = ()
    links: tuple[Link, ...] = ()
    identifiers: tuple[IdentifierColumn, ...] = ()
    purge_after: Word = "never"
    review: Thresholds = Thresholds()
    signatures: tuple[Word, ...] = ()  # sources, by id once applied


def delay_of(text: str) -> int | None:
    """In microseconds; None for never."""
    text = text.strip().lower()
    if text in ("now", "never"):
        return 0 if text == "now" else None
    if found := _DURATION.fullmatch(text):
        return int(found[1]) * _UNITS[found[2][0]]
    raise BadInputError("purge_after is now, never, or a duration such as 12h or 7d")


def rules_in_force(tx: Transaction) -> Rules:
    body = tx.value("SELECT body FROM privacy_rules ORDER BY version DESC LIMIT 1")
    return msgspec.json.decode(body, type=Rules) if body else Rules()
