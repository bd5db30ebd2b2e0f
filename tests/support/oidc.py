"""An OpenID provider as oidc-provider-mock emulates it. It checks clients' secrets and nonces, but not PKCE."""

from contextlib import contextmanager

import httpx

from tests.support.environments import Environment
from tests.support.listening import free_port, listening, program_of

_MOCK = Environment("oidc", "oidc-provider-mock==0.3.4", "authlib==1.6.5")


class Provider:
    def __init__(self, http, url):
        self.http, self.url = http, url

    def register(self, server_url):
        """The settings of a Dyeline at that address."""
        client = {"redirect_uris": [f"{server_url}/api/v1/session/oidc/callback"]}
        made = self.http.post("/oauth2/clients", json=client).raise_for_status().json()
        return {
            "oidc_issuer": self.url,
            "oidc_client_id": made["client_id"],
            "oidc_client_secret": made["client_secret"],
        }

    def set_account(self, subject, **claims):
        self.http.put(f"/users/{subject}", json=claims).raise_for_status()

    def submit(self, form_url, **form):
        """Where its sign-in form sends the browser."""
        return self.http.post(form_url, data=form).headers["location"]


@contextmanager
def mock_provider():
    port = free_port()
    url, strict = f"http://127.0.0.1:{port}", ("--require-registration", "true", "--require-nonce", "true")
    with (
        listening(port, program_of(_MOCK, "oidc-provider-mock"), "--port", str(port), *strict),
        httpx.Client(base_url=url, trust_env=False, timeout=60) as http,
    ):
        yield Provider(http, url)
