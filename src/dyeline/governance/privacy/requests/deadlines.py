"""GDPR Article 12(3): a month from receipt, and up to two more."""

from calendar import monthrange
from datetime import date

from dyeline.model.errors import BadInputError
from dyeline.model.times import DAY, SECOND, format_time, now, parse_time

# Today's date in the easternmost zone begins this long before it does in UTC.
_AHEAD_OF_UTC = 14 * 3600 * SECOND


def receipt(given: str | None) -> int:
    if given is None:
        return now()
    received_at = parse_time(given, "received")
    if not 0 <= received_at <= now() + _AHEAD_OF_UTC:
        raise BadInputError("received is in the future, or before 1970", field="received")
    return received_at


def deadline(received_at: int, months: int = 1) -> int:
    """The last second, in UTC, of the same day so many months on; or of that month, if it is shorter."""
    received = date.fromisoformat(day_of(received_at))
    year, month = divmod(received.year * 12 + received.month - 1 + months, 12)
    due = date(year, month + 1, min(received.day, monthrange(year, month + 1)[1]))
    return parse_time(due.isoformat(), "due") + DAY - SECOND


def day_of(moment: int) -> str:
    return format_time(moment).partition("T")[0]
