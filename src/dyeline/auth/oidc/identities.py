"""Brings a user whom the provider has vouched for into our store, and gives them a token to stand on."""

from collections.abc import Mapping
from typing import Any

from dyeline.audit.trail import Act, record
from dyeline.auth.oidc.rules import Rules
from dyeline.auth.tokens import holders, keep_token, renew_token, revoke_token
from dyeline.auth.users import User, stored_user, write_user
from dyeline.model.errors import ForbiddenError
from dyeline.model.viewer import DYELINE, Scope, Viewer
from dyeline.store.database import Database, Transaction

_PROVIDER = Viewer("identity provider", DYELINE.scopes)
# Revoking the token frees the user's id for another account.
_BOUND = """SELECT identities.user_id, issuer, subject, token_id FROM identities JOIN tokens ON tokens.id = token_id
    WHERE revoked_at IS NULL AND (identities.user_id = :user OR (issuer = :issuer AND subject = :subject))"""
_BIND = """INSERT INTO identities (user_id, issuer, subject, token_id) VALUES (:user, :issuer, :subject, :token)
    ON CONFLICT (user_id) DO UPDATE SET issuer = :issuer, subject = :subject, token_id = :token"""


def admit(records: Database, rules: Rules, claims: Mapping[str, Any]) -> Viewer:
    """A refusal is recorded, and what it took away stays taken."""
    user_id = rules.user_id(claims)
    account = {"user": user_id, "issuer": claims["iss"], "subject": str(claims["sub"])}
    with records.write() as tx:
        try:
            token_id = _update(tx, rules, claims, account)
            return holders(tx, [token_id])[token_id]
        except ForbiddenError as error:
            refusal = error
            record(tx, _PROVIDER, Act("session.refuse", user_id, account | {"reason": error.message}))
    raise refusal


def _update(tx: Transaction, rules: Rules, claims: Mapping[str, Any], account: dict[str, str]) -> str:
    user_id, token_id = account["user"], _own_token(tx, account)
    stored = stored_user(tx, user_id)
    user = rules.attributes(claims, stored or User())
    scopes = rules.scopes(user)
    if user != stored and (scopes or stored is not None):
        write_user(tx, _PROVIDER, user_id, user)
    if scopes:
        return _token_with(tx, scopes, token_id, account)
    if token_id:
        revoke_token(tx, _PROVIDER, token_id)
    raise ForbiddenError(
        f"the user {user_id} is in no group that may use Dyeline", hint="ask an administrator to add you to one"
    )


def _own_token(tx: Transaction, account: dict[str, str]) -> str | None:
    """An address can pass to another person, who must not inherit the first one's grants by signing in."""
    own = None
    for user_id, issuer, subject, token_id in tx.rows(_BOUND, **account):
        if (issuer, subject) != (account["issuer"], account["subject"]):
            raise ForbiddenError(
                f"the user {user_id} belongs to another account at the identity provider",
                hint=f"if it is now yours, ask an administrator to revoke the token {token_id}",
            )
        if user_id == account["user"]:
            own = token_id
        else:
            revoke_token(tx, _PROVIDER, token_id)  # of the name that they had before
    return own


def _token_with(tx: Transaction, scopes: tuple[Scope, ...], token_id: str | None, account: dict[str, str]) -> str:
    """The same token from one sign-in to the next, since subscriptions hold its id."""
    if token_id:
        renew_token(tx, _PROVIDER, token_id, scopes)
    else:
        token_id = keep_token(tx, _PROVIDER, "single sign-on", scopes, account["user"])
        tx.run(_BIND, **account, token=token_id)
    return token_id
