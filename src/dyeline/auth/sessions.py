"""Browsers' sessions, and the one-time links that start them. Both are stored as hashes.

Each stands on a token: it may do what the token may, and ends when the token does.
"""

import hmac
import secrets
from collections.abc import Collection
from dataclasses import dataclass, field

from dyeline.audit.trail import Act, record
from dyeline.auth.tokens import digest_of, holders, keep_token, kept_token, renew_token
from dyeline.model.errors import ForbiddenError, UnauthenticatedError
from dyeline.model.times import FOREVER, SECOND, format_time, now
from dyeline.model.viewer import Scope, Viewer
from dyeline.store.database import Database, Transaction


@dataclass(frozen=True, slots=True)
class Session:
    viewer: Viewer
    expires_at: int
    secret: str = field(repr=False)

    @property
    def csrf(self) -> str:
        """Scripts may read this, and cannot work the secret out from it."""
        return hmac.new(self.secret.encode(), b"csrf", "sha256").hexdigest()


@dataclass(frozen=True, slots=True)
class Link:
    expires_at: int
    code: str = field(repr=False)

    def at(self, server_url: str) -> str:
        # Browsers keep a fragment to themselves, so no proxy logs the code and no link preview uses it up.
        return f"{server_url}/sign-in#link={self.code}"


class Sessions:
    def __init__(self, records: Database, hours: float) -> None:
        self._records = records
        self._length = int(hours * 3600 * SECOND)

    def start(self, viewer: Viewer, method: str) -> Session:
        assert viewer.token, "a session stands on a stored token"
        with self._records.write() as tx:
            return self._start(tx, viewer.token, method)

    def start_by_link(self, code: str) -> Session:
        with self._records.write() as tx:
            sql = "SELECT token_id, session_ends_by FROM sign_in_links WHERE digest = :digest AND expires_at > :now"
            link = tx.row(sql, digest=digest_of(code), now=now())
            if link is None:
                raise UnauthenticatedError(
                    "this sign-in link has been used, or has expired", hint="`dyeline sign-in` makes another"
                )
            tx.run("DELETE FROM sign_in_links WHERE digest = :digest", digest=digest_of(code))
            return self._start(tx, link[0], "link", link[1])

    def find(self, secret: str) -> Session | None:
        sql = "SELECT token_id, expires_at FROM sessions WHERE digest = :digest AND expires_at > :now"
        with self._records.read() as tx:
            row = tx.row(sql, digest=digest_of(secret), now=now())
            viewer = holders(tx, row[:1]).get(row[0]) if row else None
        return Session(viewer, row[1], secret) if row and viewer else None

    def end(self, session: Session) -> None:
        with self._records.write() as tx:
            if tx.run("DELETE FROM sessions WHERE digest = :digest", digest=digest_of(session.secret)):
                record(tx, session.viewer, Act("session.end", session.viewer.name))

    def link_for_self(self, maker: Viewer, minutes: int, within: Session | None = None) -> Link:
        """`within` is the session that asks, which must not be able to renew itself for ever."""
        if maker.token is None:
            return self.link_for(maker, None, maker.scopes, minutes)
        with self._records.write() as tx:
            return _link(tx, maker, maker.name, maker.token, minutes, within.expires_at if within else FOREVER)

    def link_for(self, maker: Viewer, user: str | None, scopes: Collection[Scope], minutes: int) -> Link:
        """For a user, or else the maker. Links for one person share a token, so their subscriptions last."""
        if not maker.has("admin"):
            raise ForbiddenError("only an administrator may make a link for a user, or choose its scopes")
        user = user or maker.user
        name = "sign-in link" if user else maker.name
        with self._records.write() as tx:
            if token_id := kept_token(tx, name, scopes, user):
                renew_token(tx, maker, token_id, scopes)
            token_id = token_id or keep_token(tx, maker, name, scopes, user)
            return _link(tx, maker, user or name, token_id, minutes, FOREVER)

    def _start(self, tx: Transaction, token_id: str, method: str, ends_by: int = FOREVER) -> Session:
        viewer = holders(tx, [token_id]).get(token_id)
        if viewer is None:
            raise UnauthenticatedError("the token behind this sign-in has been revoked, or has expired")
        _forget_expired(tx)
        token_ends = tx.value("SELECT expires_at FROM tokens WHERE id = :id", id=token_id) or FOREVER
        session = Session(viewer, min(now() + self._length, ends_by, token_ends), secrets.token_urlsafe(32))
        tx.run(
            "INSERT INTO sessions (digest, token_id, expires_at) VALUES (:digest, :token, :expires_at)",
            digest=digest_of(session.secret),
            token=token_id,
            expires_at=session.expires_at,
        )
        detail = {"method": method, "expires_at": format_time(session.expires_at)}
        record(tx, viewer, Act("session.start", viewer.name, detail))
        return session


def _link(tx: Transaction, maker: Viewer, name: str, token_id: str, minutes: int, session_ends_by: int) -> Link:
    _forget_expired(tx)
    expires_at = min(now() + minutes * 60 * SECOND, session_ends_by)
    link = Link(expires_at, secrets.token_urlsafe(24))
    tx.run(
        """INSERT INTO sign_in_links (digest, token_id, expires_at, session_ends_by)
        VALUES (:digest, :token, :expires_at, :ends_by)""",
        digest=digest_of(link.code),
        token=token_id,
        expires_at=expires_at,
        ends_by=session_ends_by,
    )
    record(tx, maker, Act("session.link", name, {"token": token_id, "expires_at": format_time(expires_at)}))
    return link


def _forget_expired(tx: Transaction) -> None:
    """Whatever adds a row first clears the dead ones, so neither table outgrows what is in use."""
    for table in ("sessions", "sign_in_links"):
        tx.run(f"DELETE FROM {table} WHERE expires_at <= :now", now=now())
