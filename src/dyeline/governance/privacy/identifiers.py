"""What names a person, as an officer gives it."""

from dyeline.governance.privacy.plans import Identifier
from dyeline.store.keys import Keys


def identifier(kind: str, value: str) -> Identifier:
    """In its normal spelling. One that is empty or a wildcard is refused, and no error quotes it."""
    kind = kind.strip().lower()
    return Identifier(kind, value.strip().lower() if kind == "email" else value.strip())


def fingerprint(keys: Keys, person: Identifier) -> str:
    """All that is kept of an identifier in the end. Without the secret key it cannot be found by guessing."""
    return keys.digest(f"subject\0{person.kind}\0{person.value}".encode())
