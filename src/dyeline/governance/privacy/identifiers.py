"""What names a person, as an officer gives it."""

import re

from dyeline.governance.privacy.plans import Identifier
from dyeline.model.errors import BadInputError
from dyeline.store.keys import Keys

_LONGEST = 320
_KIND = re.compile(r"[a-z][a-z0-9_.-]{0,63}")
_ADDRESS = re.compile(r'[^\s@,;<>"]+@[\w-]+(\.[\w-]+)*')
_WILDCARD = re.compile("[*%]")
# Many people's rows hold these where the value is missing.
_FILLERS = frozenset({"null", "none", "nil", "nan", "n/a", "unknown", "undefined", "erased"})
_FEWEST_DIGITS = 5


def identifier(kind: str, value: str) -> Identifier:
    """In its normal spelling. One that is empty or a wildcard is refused, and no error quotes it."""
    kind, value = kind.strip().lower(), value.strip()
    if not _KIND.fullmatch(kind):
        raise BadInputError("the kind of identifier is not a word such as email or phone", field="kind")
    if fault := _fault(kind, value):
        raise BadInputError(f"the identifier {fault}", hint="give one person's exact value", field="value")
    return Identifier(kind, value.lower() if kind == "email" else value)


def fingerprint(keys: Keys, person: Identifier) -> str:
    """All that is kept of an identifier in the end. Without the secret key it cannot be found by guessing."""
    value = _digits(person.value) if person.kind == "phone" else person.value
    return keys.digest(f"subject\0{person.kind}\0{value}".encode())


def _fault(kind: str, value: str) -> str | None:
    faults = {
        "is empty": not value,
        f"is longer than {_LONGEST} characters": len(value) > _LONGEST,
        "holds a line break or another invisible character": not value.isprintable(),
        "holds a wildcard (* or %)": _WILDCARD.search(value),
        "stands for a missing value": value.lower() in _FILLERS or not any(map(str.isalnum, value)),
        "is not an e-mail address": kind == "email" and not _ADDRESS.fullmatch(value),
        "is not a telephone number": kind == "phone" and len(_digits(value)) < _FEWEST_DIGITS,
    }
    return next((fault for fault, applies in faults.items() if applies), None)


def _digits(text: str) -> str:
    return "".join(filter(str.isdecimal, text))
