"""One trip to the identity provider and back.

It is kept in a cookie of the browser that began it, so any worker can finish it and a stranger stores nothing here.
"""

import hmac
import re
import secrets
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import quote, unquote

ATTEMPT_SECONDS = 900

# Browsers read `//host` and `/\host` as another site, even with a tab or a line break between the two.
_LOCAL_PATH = re.compile(r"/(?![/\\])[^\x00-\x1f\x7f]*")
# A cookie holds 4,096 bytes.
_LONGEST_KEPT_PATH = 3_500


@dataclass(frozen=True, slots=True)
class Attempt:
    secret: str = field(repr=False)
    next: str  # the page to end on

    @classmethod
    def begin(cls, next_path: str) -> Self:
        return cls(secrets.token_urlsafe(32), _local(next_path))

    @classmethod
    def from_cookie(cls, value: str) -> Self:
        secret, _, next_path = value.partition(".")
        return cls(secret, _local(unquote(next_path)))

    def as_cookie(self) -> str:
        return f"{self.secret}.{quote(self.next, safe='')}"

    @property
    def state(self) -> str:
        return self._derive("state")

    @property
    def nonce(self) -> str:
        return self._derive("nonce")

    @property
    def verifier(self) -> str:
        return self._derive("verifier")

    def _derive(self, purpose: str) -> str:
        return hmac.new(self.secret.encode(), purpose.encode(), "sha256").hexdigest()


def _local(path: str) -> str:
    return path if _LOCAL_PATH.fullmatch(path) and len(quote(path, safe="")) <= _LONGEST_KEPT_PATH else "/"
