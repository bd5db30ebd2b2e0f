"""The checks on a provider, against a stand-in whose every answer a test can alter. It enforces PKCE."""

import asyncio
import base64
import hashlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl

import httpx
import pytest
from joserfc import jwt
from joserfc.jwk import ECKey, OctKey

from dyeline import DyelineError, UnauthenticatedError
from dyeline.auth.oidc.attempt import Attempt
from dyeline.auth.oidc.provider import Provider, Registration

CALLBACK = "https://dyeline.example.org/api/v1/session/oidc/callback"


def encoded(content):
    return base64.urlsafe_b64encode(content).rstrip(b"=").decode()


def new_key(name):
    return ECKey.generate_key("P-256", {"kid": name})


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer(200, self.server.pages()[self.path])

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        self.server.redeemed = form | {"basic": self.headers["Authorization"]}
        if encoded(hashlib.sha256(form["code_verifier"].encode()).digest()) != self.server.asked["code_challenge"]:
            return self.answer(400, {"error": "invalid_grant"})
        return self.answer(*self.server.grant())

    def answer(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *_):
        pass


class StandIn(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.key = self.published = new_key("first")
        self.claims, self.discovery, self.details = {}, {}, {"sub": "1"}

    def pages(self):
        names = ("authorization_endpoint", "token_endpoint", "jwks_uri", "userinfo_endpoint")
        discovery = {"issuer": self.url} | {name: f"{self.url}/{name}" for name in names} | self.discovery
        return {
            "/.well-known/openid-configuration": discovery,
            "/jwks_uri": {"keys": [self.published.as_dict()]},
            "/userinfo_endpoint": self.details,
        }

    def grant(self):
        moment = int(time.time())
        usual = {"iss": self.url, "sub": "1", "aud": "us", "iat": moment, "exp": moment + 60}
        claims = usual | {"nonce": self.asked["nonce"]} | self.claims
        return 200, {"access_token": "a", "id_token": self.sign({k: v for k, v in claims.items() if v is not None})}

    def sign(self, claims):
        return jwt.encode({"alg": "ES256", "kid": self.key.kid}, claims, self.key)

    def client(self, secret="hunter2", scopes=None):
        return Provider(Registration(f"{self.url}/", "us", secret, scopes))

    def sign_in(self, client=None, suffice=True):
        client, attempt = client or self.client(), Attempt.begin("/")
        self.asked = httpx.URL(asyncio.run(client.sign_in_url(attempt, CALLBACK))).params
        return asyncio.run(client.claims(attempt, "a code", CALLBACK, lambda _: suffice))


@pytest.fixture
def provider(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with StandIn() as server:
        threading.Thread(target=server.serve_forever, args=[0.005]).start()
        yield server
        server.shutdown()


def test_the_code_is_redeemed_with_a_verifier_that_the_browser_never_showed(provider):
    assert provider.sign_in()["sub"] == "1"
    assert (provider.asked["code_challenge_method"], provider.asked["scope"]) == ("S256", "openid email profile")
    assert provider.redeemed["code_verifier"] not in str(provider.asked)
    assert (provider.redeemed["code"], provider.redeemed["redirect_uri"]) == ("a code", CALLBACK)
    assert provider.redeemed["basic"] == f"Basic {base64.b64encode(b'us:hunter2').decode()}"


def test_it_follows_what_the_provider_offers(provider):
    provider.discovery = {
        "token_endpoint_auth_methods_supported": ["client_secret_post"],
        "scopes_supported": ["groups"],
    }
    provider.sign_in()
    assert (provider.redeemed["client_secret"], provider.asked["scope"]) == ("hunter2", "openid email profile groups")
    provider.sign_in(provider.client(secret=None, scopes="email,roles"))
    assert (provider.redeemed["client_id"], provider.asked["scope"]) == ("us", "openid email roles")
    assert (provider.redeemed["basic"], "client_secret" in provider.redeemed) == (None, False)


@pytest.mark.parametrize(
    ("claims", "named"),
    [
        ({"iss": "https://example.org"}, "iss"),
        ({"iss": None}, "iss"),
        ({"aud": "another"}, "aud"),
        ({"aud": ["us", "another"], "azp": "another"}, "azp"),
        ({"exp": 1_000_000_000}, "expired"),
        ({"exp": None}, "exp"),
        ({"nonce": "another"}, "nonce"),
        ({"nonce": None}, "nonce"),
        ({"sub": None}, "sub"),
        ({"sub": ""}, "sub"),
        ({"at_hash": "another"}, "at_hash"),
    ],
)
def test_a_token_that_is_not_for_this_sign_in_is_refused(provider, claims, named):
    provider.claims = claims
    with pytest.raises(UnauthenticatedError, match=rf"not accepted \(.*{named}"):
        provider.sign_in()


def test_a_token_that_the_provider_did_not_sign_is_refused(provider):
    shared = OctKey.import_key(provider.key.as_pem(private=False)[27:], {"kid": "first"})
    for sign in (
        lambda claims: jwt.encode({"alg": "ES256", "kid": "first"}, claims, new_key("first")),
        lambda claims: jwt.encode({"alg": "HS256", "kid": "first"}, claims, shared),
        lambda claims: ".".join(encoded(json.dumps(part).encode()) for part in ({"alg": "none"}, claims)) + ".",
        lambda _: "no.token.here",
    ):
        provider.sign = sign
        with pytest.raises(UnauthenticatedError, match="not accepted"):
            provider.sign_in()


def test_keys_rotate_without_a_restart(provider):
    client, withdrawn = provider.client(), provider.key
    provider.sign_in(client)
    provider.key = provider.published = new_key("second")
    assert provider.sign_in(client)["sub"] == "1"
    provider.key = withdrawn
    with pytest.raises(UnauthenticatedError, match="first"):
        provider.sign_in(client)


def test_missing_claims_are_asked_for_and_must_be_the_same_users(provider):
    provider.claims, provider.details = {"email": "signed"}, {"sub": "1", "email": "unsigned", "groups": ["a"]}
    assert "groups" not in provider.sign_in()
    assert provider.sign_in(suffice=False).items() >= {"email": "signed", "groups": ["a"]}.items()
    provider.details["sub"] = "2"
    with pytest.raises(UnauthenticatedError, match="another user"):
        provider.sign_in(suffice=False)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ({"discovery": {"issuer": "https://example.org"}}, "calls itself https://example.org"),
        ({"discovery": {"authorization_endpoint": "http://example.org"}}, "not an https URL"),
        ({"discovery": {"jwks_uri": None}}, "not as OpenID Connect defines it.*jwks_uri"),
        ({"grant": lambda: (200, {"access_token": "a"})}, "id_token"),
        ({"grant": lambda: (502, b"<html>\xff")}, "answered with status 502"),
        ({"grant": lambda: (400, {"error": "odd", "error_description": "hunter2 is old"})}, "answered odd: … is old"),
    ],
)
def test_a_provider_at_fault_is_described(provider, fault, words):
    vars(provider).update(fault)
    with pytest.raises(DyelineError, match=words):
        provider.sign_in()
