import httpx
import pytest

from dyeline import BadInputError, Client, Decision, UnauthenticatedError
from dyeline.client import decisions
from tests.support.api import ADMIN_TOKEN, Server
from tests.support.decisions import column, effect
from tests.support.events import DB
from tests.support.policies import USERS, guarded_shop

ALLOWED = {"decision": True, "context": {"effect": "allow", "sensitive": False}}


def test_only_what_is_not_sensitive_outlives_the_server(tmp_path, monkeypatch):
    def decide(user, **what):
        return client.decide(user, USERS, namespace=DB, **what)

    with Server(tmp_path / "data", None, "--workers", "2") as server:
        guarded_shop(server.api)
        client = Client(server.url, ADMIN_TOKEN)
        assert decide("support-eu", column="email")
        assert decide("support-eu", column="plan")
        assert not decide("analyst-eu")
        assert decide("analyst-eu", applies_masks=True).columns["email"].mask == "hash"
        assert not decide("scientist-us", columns=["id", "email"], applies_masks=True)
        a_change_shows_on_every_worker_at_once(server.api)

    with client:
        kept = decide("support-eu", column="plan")
        assert (kept.allowed, kept.stale) == (True, True)
        assert "cannot reach the server" in decide("support-eu", column="email").reason
        assert not decide("support-eu", column="email")
        assert not decide("support-eu", column="id")
        assert not decide("analyst-eu", column="plan")
        later = decisions.monotonic() + 15 * 60
        monkeypatch.setattr(decisions, "monotonic", lambda: later)
        assert not decide("support-eu", column="plan")


def a_change_shows_on_every_worker_at_once(api):
    api.headers["Connection"] = "close"  # so that any worker may get the next request
    for region, expected in [("us", "deny"), ("eu", "allow")] * 10:
        api.call("PUT", "users/support-eu", {"roles": ["support"], "region": region})
        assert [effect(api, "support-eu", column(USERS, "email")) for _ in range(3)] == [expected] * 3


def deciding(*responses):
    client, remaining = Client("http://dyeline.example.org"), iter(responses)
    transport = httpx.MockTransport(lambda _: next(remaining))
    client._server.http = httpx.Client(base_url="http://dyeline.example.org", transport=transport)
    return lambda **what: client.decide("u", USERS, namespace=DB, **what)


@pytest.mark.parametrize(
    "response",
    [
        httpx.Response(200),
        httpx.Response(200, text="<html>"),
        httpx.Response(200, json=True),
        httpx.Response(200, json={"decision": True}),
        httpx.Response(200, json=ALLOWED | {"decision": "false"}),
        httpx.Response(200, json={"decision": False, "context": {"allowed": True}}),
        httpx.Response(200, json={"decision": True, "context": {}}),
        httpx.Response(200, json={"decision": True, "context": {"effect": "mask"}}),
        httpx.Response(200, json={"decision": True, "context": {"effect": "mask", "mask": "hash"}}),
        httpx.Response(302, json=ALLOWED),
        httpx.Response(503, json={"code": "unavailable", "detail": "down"}),
    ],
)
def test_nonsense_denies(response):
    decision = deciding(response)()
    assert isinstance(decision, Decision)
    assert not decision


def test_a_denial_or_a_revoked_token_ends_what_was_kept():
    allowed, down = httpx.Response(200, json=ALLOWED), httpx.Response(502)
    denied = httpx.Response(200, json={"decision": False, "context": {"effect": "deny", "sensitive": False}})
    revoked = httpx.Response(401, json={"code": "unauthenticated", "detail": "revoked"})
    decide = deciding(allowed, down, denied, down, allowed, revoked, down)
    assert [bool(decide()) for _ in range(5)] == [True, True, False, False, True]
    with pytest.raises(UnauthenticatedError):
        decide()
    assert not decide()


def test_a_stale_answer_is_not_kept_longer_still():
    stale = httpx.Response(200, json=ALLOWED | {"context": ALLOWED["context"] | {"stale": True}})
    decide = deciding(stale, httpx.Response(502))
    assert [bool(decide()), bool(decide())] == [True, False]


def test_columns_are_a_list():
    with pytest.raises(BadInputError, match="list of columns"):
        deciding()(columns="email")
