"""Says why a database refused, in our own words: its own may quote a value."""

import re
from contextlib import AbstractContextManager

from dyeline.connectors.failures import kind_of, translating
from dyeline.model.errors import ConflictError, DyelineError, ForbiddenError, UnavailableError

_REASONS: tuple[tuple[str, type[DyelineError], str, str], ...] = (
    (r"row-level security", ForbiddenError, "row security hides rows from this login", "give its role BYPASSRLS"),
    (r"foreign key", ConflictError, "a foreign key forbids it", "erase the rows that refer to these first"),
    (
        r"read.?only|denied|privilege|not authori[sz]ed|must be owner",
        ForbiddenError,
        "this login is read-only or lacks the right",
        "give the source a login that may select, delete and update there",
    ),
    (r"integrityerror|constraint", ConflictError, "a constraint or trigger forbids it", "change the action for it"),
    (r"raiseexception|\(1644,", ConflictError, "a trigger forbids it", "change the action for it"),
    (
        r"\block|deadlock|busy|could not serialize|conflict|different configuration",
        UnavailableError,
        "another connection is in the way",
        "try again",
    ),
)


def refusals(doing: str) -> AbstractContextManager[None]:
    return translating(lambda error: _explained(error, doing))


def _explained(error: Exception, doing: str) -> DyelineError:
    cause = getattr(error, "orig", None) or error
    text = f"{type(error).__name__} {type(cause).__name__} {cause}".partition("\n")[0].lower()
    for pattern, kind, reason, hint in _REASONS:
        if re.search(pattern, text):
            return kind(f"could not {doing}: {reason}", hint=hint)
    return UnavailableError(f"could not {doing}: {kind_of(error)}")
