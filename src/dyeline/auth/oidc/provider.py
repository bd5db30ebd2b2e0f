"""Speaks to the identity provider: discovery, the code flow with PKCE, and the checks on an ID token."""

import re
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import httpx
import msgspec
from authlib.oauth2.auth import ClientAuth
from authlib.oauth2.claims import ClaimsOption
from authlib.oauth2.rfc6749.parameters import prepare_grant_uri, prepare_token_request
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from authlib.oidc.core import CodeIDToken
from joserfc import jwt
from joserfc.errors import JoseError
from joserfc.jwk import KeySet
from joserfc.jws import JWSRegistry
from msgspec import Struct

from dyeline.auth.oidc.attempt import Attempt
from dyeline.model.errors import BadInputError, UnauthenticatedError, UnavailableError

T = TypeVar("T")
Claims = dict[str, Any]

_TIMEOUT_SECONDS = 10
_DISCOVERY_SECONDS = 300
_CLOCK_SKEW_SECONDS = 120
# Public-key signatures only, whatever the token's header or the provider's list says.
_ALGORITHMS = [*(f"{family}{bits}" for family in ("RS", "PS", "ES") for bits in (256, 384, 512)), "EdDSA", "Ed25519"]
_PROTECTED_URL = re.compile(r"https://[^\s/]\S*|http://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(/\S*)?")


@dataclass(frozen=True, slots=True)
class Registration:
    """Dyeline as the provider knows it."""

    issuer: str
    client_id: str
    client_secret: str | None = field(repr=False)
    scopes: str | None  # None for the usual ones


class _Discovery(Struct):
    issuer: str
    authorization_endpoint: str
    token_endpoint: str
    jwks_uri: str
    userinfo_endpoint: str | None = None
    scopes_supported: list[str] | None = None
    token_endpoint_auth_methods_supported: list[str] | None = None


class _Grant(Struct):
    id_token: str
    access_token: str


class _Refusal(Struct):
    error: str
    error_description: str | None = None


class Provider:
    """It waits without a thread, so a provider that hangs holds up no other request."""

    def __init__(self, registration: Registration) -> None:
        if not _PROTECTED_URL.fullmatch(registration.issuer):
            raise BadInputError("the setting oidc_issuer must be an https URL, unless it is on this machine")
        self._us = registration
        self._trust = httpx.create_ssl_context()
        self._discovered: tuple[_Discovery, float] | None = None

    async def sign_in_url(self, attempt: Attempt, redirect_uri: str) -> str:
        found = await self._discover()
        # Some providers give groups only to this scope, and others refuse a scope that they do not know.
        usual = "email profile groups" if "groups" in (found.scopes_supported or ()) else "email profile"
        return prepare_grant_uri(
            found.authorization_endpoint,
            self._us.client_id,
            "code",
            redirect_uri,
            " ".join(dict.fromkeys(["openid", *(self._us.scopes or usual).replace(",", " ").split()])),
            attempt.state,
            nonce=attempt.nonce,
            code_challenge=create_s256_code_challenge(attempt.verifier),
            code_challenge_method="S256",
        )

    async def claims(self, attempt: Attempt, code: str, redirect_uri: str, suffice: Callable[[Claims], bool]) -> Claims:
        """Those of the verified ID token. Unless they suffice, those of the UserInfo endpoint are added."""
        found = await self._discover()
        grant = await self._redeem(found, attempt, code, redirect_uri)
        # Read for each sign-in, so a new key works at once and a withdrawn one stops at once.
        keys = await self._ask(Claims, "keys", found.jwks_uri)
        claims = self._verified(grant, keys, found.issuer, attempt.nonce)
        if suffice(claims) or not found.userinfo_endpoint:
            return claims
        bearer = {"Authorization": f"Bearer {grant.access_token}"}
        more = await self._ask(Claims, "user's details", found.userinfo_endpoint, bearer)
        if more.get("sub") != claims["sub"]:
            raise UnauthenticatedError("the identity provider gave the details of another user than the ID token's")
        return more | claims

    async def _discover(self) -> _Discovery:
        if self._discovered and time.monotonic() - self._discovered[1] < _DISCOVERY_SECONDS:
            return self._discovered[0]
        issuer = self._us.issuer.rstrip("/")
        found = await self._ask(_Discovery, "configuration", f"{issuer}/.well-known/openid-configuration")
        if found.issuer.rstrip("/") != issuer:
            raise UnavailableError(
                f"the identity provider calls itself {found.issuer}", hint="DYELINE_OIDC_ISSUER must say the same"
            )
        endpoints = found.authorization_endpoint, found.token_endpoint, found.jwks_uri, found.userinfo_endpoint
        if plain := next((url for url in endpoints if url is not None and not _PROTECTED_URL.fullmatch(url)), None):
            raise UnavailableError(f"the identity provider's endpoint {plain} is not an https URL")
        self._discovered = found, time.monotonic()
        return found

    async def _redeem(self, found: _Discovery, attempt: Attempt, code: str, redirect_uri: str) -> _Grant:
        offered = found.token_endpoint_auth_methods_supported or ["client_secret_basic"]
        method = "client_secret_basic" if "client_secret_basic" in offered else "client_secret_post"
        client = ClientAuth(self._us.client_id, self._us.client_secret, method if self._us.client_secret else "none")
        form = prepare_token_request("authorization_code", "", redirect_uri, code=code, code_verifier=attempt.verifier)
        request = client.prepare(
            "POST", found.token_endpoint, {"Content-Type": "application/x-www-form-urlencoded"}, form
        )
        return await self._ask(_Grant, "ID token", *request)

    def _verified(self, grant: _Grant, keys: Any, issuer: str, nonce: str) -> Claims:
        registry = JWSRegistry(algorithms=_ALGORITHMS, strict_check_header=False)
        required: dict[str, ClaimsOption] = {
            "iss": {"values": [issuer]},
            "sub": {"essential": True, "allow_blank": False},
        }
        expected = {"nonce": nonce, "client_id": self._us.client_id, "access_token": grant.access_token}
        try:
            token = jwt.decode(grant.id_token, KeySet.import_key_set(keys), registry=registry)
            claims = CodeIDToken(token.claims, token.header, required, expected)
            claims.validate(leeway=_CLOCK_SKEW_SECONDS)
        except (JoseError, KeyError, TypeError, ValueError) as error:
            reason = str(error).strip(": ") if isinstance(error, JoseError) else "it or its keys are malformed"
            raise UnauthenticatedError(f"the identity provider's ID token was not accepted ({reason})") from None
        return dict(claims)

    async def _ask(
        self, shape: type[T], what: str, url: str, headers: Mapping[str, str] | None = None, form: str | None = None
    ) -> T:
        failure = f"could not get the {what} from the identity provider"
        try:
            async with httpx.AsyncClient(verify=self._trust, timeout=_TIMEOUT_SECONDS) as http:
                headers = {"Accept": "application/json", **(headers or {})}
                response = await http.request("POST" if form else "GET", url, headers=headers, content=form)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            # Only a failure to connect is sure not to quote what was sent.
            reason = str(error) if isinstance(error, httpx.ConnectError) else type(error).__name__
            raise UnavailableError(f"{failure}: {reason}", hint="try again in a moment") from None
        if not response.is_success:
            raise UnavailableError(f"{failure}, which answered {self._refusal(response)}")
        try:
            return msgspec.json.decode(response.content, type=shape)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise UnavailableError(f"{failure}, whose answer is not as OpenID Connect defines it: {error}") from None

    def _refusal(self, response: httpx.Response) -> str:
        try:
            refusal = msgspec.json.decode(response.content, type=_Refusal)
        except (msgspec.DecodeError, UnicodeDecodeError):
            return f"with status {response.status_code}"
        if refusal.error == "invalid_client":
            return "invalid_client; check DYELINE_OIDC_CLIENT_ID and DYELINE_OIDC_CLIENT_SECRET"
        said = f"{refusal.error}: {refusal.error_description}" if refusal.error_description else refusal.error
        return said.replace(self._us.client_secret, "…") if self._us.client_secret else said
