"""Single sign-on against oidc-provider-mock. What it cannot be made to get wrong is in test_id_tokens.py."""

from contextlib import ExitStack

import httpx
import pytest

from dyeline.model.times import DAY, now
from tests.support.api import local_api
from tests.support.cookies import Browser
from tests.support.listening import free_port
from tests.support.oidc import mock_provider

ADA = "ada@example.org"
SCOPES = "analysts=read;stewards=read,steward"


@pytest.fixture(scope="module")
def provider():
    with mock_provider() as started:
        yield started


@pytest.fixture
def install(provider, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with ExitStack() as stack:

        def start(db=None, **settings):
            settings = provider.register("http://dyeline") | {"oidc_group_scopes": SCOPES} | settings
            return stack.enter_context(local_api(tmp_path / "data", db, **settings))

        yield start


@pytest.fixture
def sign_in(provider):
    """Gives the browser, with the address that it ended on."""

    def go(api, subject="1", next_path="/", **claims):
        provider.set_account(subject, **{"email": ADA, "groups": ["analysts"]} | claims)
        browser = Browser(api)
        browser.ended_on = come_back(browser, provider.submit(begin(browser, next_path), sub=subject))
        return browser

    return go


def begin(browser, next_path="/"):
    return browser.raw("GET", "session/oidc", next=next_path).headers["location"]


def come_back(browser, url):
    return browser.http.get(url).headers["location"]


def error_in(location):
    assert location.startswith("/sign-in?")
    return httpx.URL(location).params["error"]


def actions(api):
    return [it["action"] for it in reversed(api.get("audit")["items"])]


def test_groups_bring_scopes_and_roles_and_each_sign_in_updates_them(install, sign_in, db):
    api = install(db, oidc_name="Example ID", oidc_group_roles="stewards=support;*=staff", oidc_region_claim="at.area")
    assert Browser(api).get("session")["oidc"] == "Example ID"
    first = sign_in(api, next_path="/?q=größe&kind=a%26b", groups=["stewards", "sales"], at={"area": "eu"})
    assert (first.ended_on, len(first.http.cookies)) == ("/?q=gr%C3%B6%C3%9Fe&kind=a%26b", 1)
    assert first.viewer == {"name": ADA, "user": ADA, "scopes": ["read", "steward"], "groups": ["sales", "stewards"]}
    assert api.get("users")["items"] == [
        {"id": ADA, "roles": ["staff", "support"], "groups": ["sales", "stewards"], "region": "eu"}
    ]
    first.call("POST", "glossary", {"name": "Revenue"})

    sign_in(api, groups="analysts"), sign_in(api, groups=["analysts"])
    assert first.raw("POST", "glossary", {"name": "Cost"}).status_code == 403
    assert api.get(f"users/{ADA}") == {"id": ADA, "roles": ["staff"], "groups": ["analysts"], "region": ""}

    assert "is in no group that may use Dyeline" in error_in(sign_in(api, groups=None).ended_on)
    assert (first.viewer, api.get(f"users/{ADA}")["groups"]) == (None, [])
    assert sign_in(api).viewer["scopes"] == ["read"]
    assert actions(api) == [
        *("user.set", "token.create", "session.start", "term.create"),
        *("user.set", "token.change", "session.start", "session.start"),
        *("user.set", "token.revoke", "session.refuse"),
        *("user.set", "token.create", "session.start"),
    ]


def test_what_no_claim_speaks_of_is_left_to_administrators(install, sign_in):
    api = install(oidc_groups_claim="none", oidc_user_claim="sub")
    given = api.call("PUT", "users/u17", {"roles": ["auditor"], "groups": ["stewards"], "region": "us"})
    assert sign_in(api, "u17").viewer["scopes"] == ["read", "steward"]
    assert "no group" in error_in(sign_in(api, "u18").ended_on)
    assert api.get("users")["items"] == [given]


def test_a_subscription_outlasts_the_session_but_not_a_long_absence(install, sign_in, monkeypatch):
    api = install()
    browser = sign_in(api)
    assert browser.viewer
    browser.call("POST", "subscriptions", {"watch": "owned"})
    browser.call("DELETE", "session")

    def is_active_after(days):
        monkeypatch.setattr("dyeline.auth.tokens.now", lambda: now() + days * DAY)
        return api.get("subscriptions", all=True)["items"][0]["active"]

    assert (is_active_after(89), is_active_after(90)) == (True, False)
    sign_in(api)
    assert is_active_after(90)


def test_an_address_stays_with_its_account(install, sign_in):
    api = install()
    first = sign_in(api, "1")
    (token,) = api.get("tokens")["items"]
    assert f"revoke the token {token['id']}" in error_in(sign_in(api, "2", groups=["stewards"]).ended_on)
    assert first.viewer["groups"] == ["analysts"]

    api.call("DELETE", f"tokens/{token['id']}")
    second = sign_in(api, "2")
    assert (first.viewer, second.viewer["user"]) == (None, ADA)
    assert sign_in(api, "2", email="lovelace@example.org").viewer["user"] == "lovelace@example.org"
    assert second.viewer is None


def test_claims_that_will_not_do_are_explained(install, sign_in):
    api = install()
    for claims, words in [
        ({"email_verified": False}, f"has not verified the address {ADA}"),
        ({"email_verified": "false"}, "has not verified"),
        ({"email": None}, "did not name you in the claim email"),
        ({"email": "a" * 300}, "claim email must hold names"),
        ({"groups": [{"name": "analysts"}]}, "claim groups must hold names"),
        ({"groups": ["analysts", "a\0"]}, "claim groups must hold names"),
        ({"groups": None, "_claim_names": {"groups": "src1"}}, "more groups than the identity provider will list"),
    ]:
        browser = sign_in(api, **claims)
        assert (words in error_in(browser.ended_on), browser.viewer) == (True, None), browser.ended_on
    assert api.get("users")["items"] == []


def test_only_the_browser_that_began_can_finish_and_only_once(install, provider):
    api = install()
    provider.set_account("1", email=ADA, groups=["analysts"])
    browser, other = Browser(api), Browser(api)
    tabs = [provider.submit(begin(browser, path), sub="1") for path in ("/one", "/two")]
    others_state = httpx.URL(begin(other)).params["state"]
    assert "another browser" in error_in(come_back(other, tabs[0]))
    swapped = httpx.URL(provider.submit(begin(browser), sub="1")).copy_set_param("state", others_state)
    assert "nonce" in error_in(come_back(other, swapped))
    assert other.viewer is None

    other.http.cookies = browser.http.cookies
    assert [come_back(browser, url) for url in tabs] == ["/one", "/two"]
    assert "invalid_grant" in error_in(come_back(other, tabs[0]))


def test_next_never_leaves_the_site(install, sign_in):
    api = install()
    for path in ("https://example.org", "//example.org", "/\\example.org", "/\t/example.org", "", "/" + "é" * 900):
        assert sign_in(api, next_path=path).ended_on == "/"


def test_a_refusal_at_the_provider_keeps_the_way_onward(install, provider):
    browser = Browser(install())
    form = httpx.URL(begin(browser, "/tasks"))
    refusal = httpx.URL(provider.submit(form, action="deny"))
    assert error_in(come_back(browser, refusal)).startswith("the identity provider did not sign you in: ")
    # The mock leaves out the state, which the standard asks for.
    ended_on = come_back(browser, refusal.copy_set_param("state", form.params["state"]))
    assert httpx.URL(ended_on).params["next"] == "/tasks"


def test_a_wrong_client_secret_is_named_but_not_shown(install, sign_in, capsys):
    ended_on = sign_in(install(oidc_client_secret="hunter2")).ended_on
    logged = capsys.readouterr().err
    assert "check DYELINE_OIDC_CLIENT_ID and DYELINE_OIDC_CLIENT_SECRET" in error_in(ended_on)
    assert ("invalid_client" in logged, "hunter2" in logged + ended_on) == (True, False)


def test_tokens_still_sign_in_while_the_provider_is_down(install):
    api = install(oidc_issuer=f"http://127.0.0.1:{free_port()}")
    assert "could not get the configuration from the identity provider" in error_in(begin(Browser(api)))
    assert Browser(api).follow(api.call("POST", "sign-in-links")["url"]).viewer


def test_without_a_provider_it_says_so(sqlite_api):
    assert "single sign-on is not set up" in error_in(begin(Browser(sqlite_api)))
