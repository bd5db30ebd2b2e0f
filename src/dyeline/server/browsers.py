"""What only a browser needs: cookies, proof that a request came from our own page, and protective headers."""

import hmac
from functools import cached_property
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import Message

from dyeline.auth.sessions import Session, Sessions
from dyeline.model.digests import key_of
from dyeline.model.errors import ForbiddenError
from dyeline.model.times import SECOND, now
from dyeline.store.database import Database

CONTENT_SECURITY_POLICY = (
    "default-src 'self'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; worker-src 'self'; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
_PROTECTIONS = {
    b"content-security-policy": CONTENT_SECURITY_POLICY.encode(),
    b"x-content-type-options": b"nosniff",
    b"referrer-policy": b"same-origin",
    b"cross-origin-resource-policy": b"same-origin",
    # A shared cache knows to leave out an answer to a bearer token, but not one to a cookie.
    b"cache-control": b"no-store",
}
_SAFE_METHODS = frozenset({"GET", "HEAD", "OPTIONS"})


def protect(response_start: Message) -> None:
    """Adds each protective header that the response has not set for itself."""
    headers = list(response_start.get("headers", ()))
    own = {name for name, _ in headers}
    response_start["headers"] = headers + [header for header in _PROTECTIONS.items() if header[0] not in own]


class Browsers:
    """Its methods may read the database."""

    def __init__(self, sessions: Sessions, records: Database, public_url: str | None) -> None:
        self._sessions = sessions
        self._records = records
        self._public_url = public_url

    def address(self, request: HTTPConnection) -> str:
        """Where people reach this server."""
        return self._public_url or f"{'https' if self._is_secure(request) else 'http'}://{request.url.netloc}"

    def session_of(self, request: HTTPConnection) -> Session | None:
        """Raises if the request could change something, and another site could have made the browser send it."""
        session = self._find(request)
        if session and request.scope["method"] not in _SAFE_METHODS:
            self.require_own_origin(request)
            if not hmac.compare_digest(request.headers.get("x-csrf-token", "").encode(), session.csrf.encode()):
                raise ForbiddenError(
                    "the header X-CSRF-Token is missing, or belongs to another session",
                    hint="reload the page. A program reads its value from GET /api/v1/session",
                )
        return session

    def require_own_origin(self, request: HTTPConnection) -> None:
        origin, site = request.headers.get("origin"), request.headers.get("sec-fetch-site")
        if origin is None:
            is_own = site in (None, "none", "same-origin")
        else:
            # The browser's own word holds even where a proxy has rewritten Host.
            hosts = request.headers.get("host"), urlsplit(self.address(request)).netloc
            is_own = site == "same-origin" if site else origin.partition("://")[2] in hosts
        if not is_own:
            raise ForbiddenError(
                "the request came from another site's page",
                hint="if it did not, set DYELINE_PUBLIC_URL to the address in the browser",
            )

    def remember(self, request: HTTPConnection, response: Response, session: Session) -> None:
        """Ends the session whose cookie this one replaces, since nobody could sign out of it afterwards."""
        if former := self._find(request):
            self._sessions.end(former)
        self.set_cookie(request, response, "session", session.secret, (session.expires_at - now()) // SECOND + 1)

    def forget(self, request: HTTPConnection, response: Response, purpose: str = "session") -> None:
        self.set_cookie(request, response, purpose, "", 0)

    def cookie(self, request: HTTPConnection, purpose: str) -> str | None:
        return request.cookies.get(self._cookie_name(request, purpose))

    def set_cookie(self, request: HTTPConnection, response: Response, purpose: str, value: str, seconds: int) -> None:
        # Lax, since people arrive signed in from links in notices, and from their identity provider.
        name = self._cookie_name(request, purpose)
        response.set_cookie(name, value, seconds, secure=self._is_secure(request), httponly=True, samesite="lax")

    def _find(self, request: HTTPConnection) -> Session | None:
        secret = self.cookie(request, "session")
        return self._sessions.find(secret) if secret else None

    def _cookie_name(self, request: HTTPConnection, purpose: str) -> str:
        # With the prefix, browsers let no neighbouring subdomain set the cookie.
        return f"{'__Host-' if self._is_secure(request) else ''}dyeline_{self._installation}_{purpose}"

    @cached_property
    def _installation(self) -> str:
        """Cookies ignore ports, so their names must tell two installations on one host apart."""
        with self._records.read() as tx:
            return key_of(tx.value("SELECT id FROM installation"))[:8]

    def _is_secure(self, request: HTTPConnection) -> bool:
        # Anyone can send the header, but a false one only keeps the sender's own cookie from working.
        said = self._public_url or "", request.scope["scheme"], request.headers.get("x-forwarded-proto", "")
        return any(each.startswith("https") for each in said)
