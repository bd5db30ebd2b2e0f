"""The forms that a value takes in copies."""

import base64
import hashlib
import re
from collections.abc import Iterable

ADDRESS = re.compile(r"\s*[^\s@*<>,;\"]+@[^\s@*<>,;\"]+\.\w+\s*")
DIGEST = re.compile(r"[0-9a-fA-F]{32,128}|[\w+/-]{22,86}={1,2}")

_ALGORITHMS = ("md5", "sha1", "sha256", "sha512")


def hashes_of(values: Iterable[str]) -> set[str]:
    """Of each as it is, trimmed, and in either letter case; in hex, and in both alphabets of base64."""
    texts = {form for it in values for text in (it, it.strip()) for form in (text, text.lower(), text.upper())}
    digests = [hashlib.new(name, it.encode(), usedforsecurity=False).digest() for it in texts for name in _ALGORITHMS]
    encoded = {encode(it).decode() for it in digests for encode in (base64.b64encode, base64.urlsafe_b64encode)}
    return encoded | {it.hex() for it in digests}


def digits_of(text: str) -> str:
    """What two spellings of a telephone number have in common."""
    return re.sub(r"\D", "", text.replace("(0)", "")).removeprefix("00")
