import re
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.support.api import Server
from tests.support.browser import Visit
from tests.support.listening import free_port
from tests.support.oidc import mock_provider


@pytest.fixture
def stranger(visit_as):
    return visit_as(None)


def test_a_token_signs_in_to_the_page_that_was_asked_for_and_out_again(stranger, demo):
    token = demo.api.call("POST", "tokens", {"name": "laptop", "scopes": ["read"], "user": "<b>ada</b>"})["token"]
    page = stranger.open("/nowhere?x=1")
    expect(page.get_by_role("heading", name="Sign in to Dyeline")).to_be_visible()
    stranger.expect_error("status of 401")
    page.get_by_label("Token").fill("not a token")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("The token is not known")
    stranger.check("sign-in")

    page.get_by_label("Token").fill(token)
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("button", name="<b>ada</b>").click()
    assert page.url == f"{demo.url}/nowhere?x=1"
    expect(page.get_by_role("dialog")).to_contain_text("read")
    stranger.check("your-access")
    assert page.evaluate("document.cookie") == ""
    assert token not in page.evaluate("JSON.stringify([localStorage, sessionStorage])")

    page.keyboard.press("Escape")
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Token")).to_be_visible()
    assert stranger.context.request.get("/api/v1/assets").status == 401


def test_the_link_that_the_demo_prints_works_once(stranger, demo):
    link = re.search(r"\S+#link=\S+", demo.output.read_text())[0]
    page = stranger.open(link)
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    assert page.url == f"{demo.url}/"

    stranger.expect_error("status of 401")
    stranger.open(link)
    expect(page.get_by_role("alert")).to_contain_text("This sign-in link has been used")
    assert page.url == f"{demo.url}/sign-in"
    page.get_by_role("link", name="Continue as").click()
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()


def test_a_token_in_the_address_signs_in_until_it_is_revoked(stranger, demo):
    token = demo.api.call("POST", "tokens", {"name": "tablet", "scopes": ["read"]})
    page = stranger.open(f"/nowhere#token={token['token']}")
    expect(page.get_by_role("button", name="tablet")).to_be_visible()
    assert page.url == f"{demo.url}/nowhere"
    demo.api.call("DELETE", f"tokens/{token['id']}")
    page.evaluate("document.dispatchEvent(new Event('visibilitychange', {bubbles: true}))")
    expect(page.get_by_label("Token")).to_be_visible()


def test_single_sign_on(browser, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    port = free_port()
    # To the browser this is another site than the provider's 127.0.0.1, as it would be in use.
    url = f"http://localhost:{port}"
    with mock_provider() as provider:
        provider.set_account("ada", email="ada@example.org", groups=["analysts"])
        provider.set_account("bob", email="bob@example.org")
        for name, value in provider.register(url).items():
            monkeypatch.setenv(f"DYELINE_{name.upper()}", value)
        flags = "--port", str(port), "--oidc-name", "Example ID", "--oidc-group-scopes", "analysts=read"
        with Server(tmp_path / "data", None, *flags), closing(Visit(browser, url)) as visit:
            # The mock's form names a style sheet on another host, which must not be fetched.
            visit.context.route(re.compile("^https:"), lambda route: route.fulfill(content_type="text/css"))
            visit.expect_error(f"another host: {provider.url}")
            visit.expect_error("pico")
            visit.expect_error("status of 404")  # its icon
            page = visit.open("/nowhere")

            def sign_in_as(subject):
                page.get_by_role("link", name="Continue with Example ID").click()
                page.get_by_placeholder("sub").fill(subject)
                page.get_by_role("button", name="Authorize").click()

            sign_in_as("bob")
            expect(page.get_by_role("alert")).to_contain_text("bob@example.org is in no group that may use Dyeline")
            visit.check("sign-in-refused")
            sign_in_as("ada")
            expect(page.get_by_role("button", name="ada@example.org")).to_be_visible()
            assert page.url == f"{url}/nowhere"
