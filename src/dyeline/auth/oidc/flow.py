"""Single sign-on from start to finish."""

import asyncio
import hmac
from collections.abc import Mapping
from dataclasses import dataclass

from dyeline.auth.oidc.attempt import ATTEMPT_SECONDS, Attempt
from dyeline.auth.oidc.identities import admit
from dyeline.auth.oidc.provider import Provider
from dyeline.auth.oidc.rules import Rules
from dyeline.auth.sessions import Session, Sessions
from dyeline.model.errors import UnauthenticatedError
from dyeline.store.database import Database


@dataclass(frozen=True, slots=True)
class SingleSignOn:
    provider: Provider
    rules: Rules
    records: Database
    sessions: Sessions

    async def finish(self, attempt: Attempt | None, reply: Mapping[str, str], redirect_uri: str) -> Session:
        """`reply` is the query that the browser came back with."""
        # Comes first because some providers leave the state out of a refusal.
        if "error" in reply or not reply.get("code"):
            reason = reply.get("error_description") or reply.get("error") or "it sent no code"
            raise UnauthenticatedError(f"the identity provider did not sign you in: {reason}")
        if attempt is None or not hmac.compare_digest(attempt.state.encode(), reply.get("state", "").encode()):
            raise UnauthenticatedError(
                f"this sign-in took over {ATTEMPT_SECONDS // 60} minutes, or began in another browser or at another "
                "address",
                hint="try again from here",
            )
        claims = await self.provider.claims(attempt, reply["code"], redirect_uri, self.rules.are_answered_by)
        viewer = await asyncio.to_thread(admit, self.records, self.rules, claims)
        return await asyncio.to_thread(self.sessions.start, viewer, "oidc")
