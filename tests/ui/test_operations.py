"""Journeys that only read are on the demo. Those that change things have a server of their own."""

import re
import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect
from standardwebhooks import Webhook

from tests.support.api import ADMIN_TOKEN, Api, Server, eventually
from tests.support.events import run
from tests.support.receiver import Receiver

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "*")
        with Server(tmp_path_factory.mktemp("operations") / "data") as started:
            yield started


@pytest.fixture
def admin(visit_as, server):
    return visit_as(ADMIN_TOKEN, server)


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def submit(page, action, **fields):
    dialog = page.get_by_role("dialog")
    for label, text in fields.items():
        dialog.get_by_label(label, exact=True).fill(text)
    press(dialog, action)
    return dialog


def row(page, text):
    return page.get_by_role("row").filter(has_text=text)


def change(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def test_a_reader_sees_producers_jobs_and_gaps_and_nothing_of_an_administrators(visit_as, demo):
    visit = visit_as(demo.api.call("POST", "tokens", {"name": "operations reader", "scopes": ["read"]})["token"])
    page = visit.open("/pipelines")
    expect(page.get_by_role("row").nth(1)).to_contain_text("Quiet")
    expect(row(page, "superset").get_by_role("link", name="refresh_ratings")).to_be_visible()
    expect(page.get_by_role("link", name=re.compile("Rejected|Sources|Tokens"))).to_have_count(0)
    visit.check("producers")

    page.get_by_role("link", name="dbt", exact=True).click()
    jobs = page.get_by_role("table", name="Jobs").get_by_role("link")
    expect(jobs).to_have_count(50)
    visit.check("jobs")
    press(page, "Load more")
    expect(jobs).to_have_count(100)
    page.get_by_role("textbox", name="Job").fill("build_orders")
    page.keyboard.press("Enter")
    expect(jobs).to_have_text(["build_orders"])

    page.get_by_role("link", name="Connect a pipeline").click()
    expect(page.get_by_text("Ask an administrator for a token")).to_be_visible()
    expect(page.get_by_role("button", name=re.compile("Make a token|Upload files|Add a source"))).to_have_count(0)

    page.get_by_role("link", name="Gaps").click()
    expect(page.get_by_role("table", name="Columns not known")).to_contain_text("shop.public.coupons")
    visit.check("gaps")
    page.get_by_label("Kind").select_option("Took too long")
    expect(page.get_by_text("No gap matches")).to_be_visible()
    expect(visit.open("/sources/helpdesk").get_by_text("Only an administrator")).to_be_visible()


def test_a_source_from_its_first_scan_to_its_removal(admin, server, tmp_path):
    path = tmp_path / "crm.db"
    admin.expect_error("status of 422")
    page = admin.open("/sources")
    expect(page.get_by_text("No source yet")).to_be_visible()
    press(page, "Add a source")
    page.get_by_text("Settings").click()
    expect(submit(page, "Scan", URL=f"sqlite:///{path}").get_by_role("alert")).to_contain_text("crm.db")
    admin.check("source-add")
    change(path, "".join(f"CREATE TABLE {name} (id, email);" for name in ("users", "a", "b", f'"{MARKUP}{"x" * 200}"')))
    submit(page, "Scan")
    expect(page.get_by_role("heading", name="Scan 1")).to_be_visible()
    expect(row(page, MARKUP)).to_contain_text("New")

    change(path, f'DROP TABLE a; DROP TABLE b; DROP TABLE "{MARKUP}{"x" * 200}"; ALTER TABLE users ADD phone')
    press(page, "Scan now")
    expect(row(page, "users")).to_contain_text("phone")
    expect(row(page, "Held back")).to_have_count(3)
    admin.check("source")
    press(page, "Approve")
    submit(page, "Approve")
    expect(page.get_by_role("heading", name="Scan 3")).to_be_visible()
    assert server.api.get("assets/named", name="a")["state"] == "dropped"
    page.get_by_role("link", name="Scan 2").click()
    expect(row(page, "Held back")).to_have_count(3)

    path.unlink()
    press(page, "Scan now")
    expect(row(page, "Scan 4")).to_contain_text("Failed")
    press(page, "Edit settings")
    page.get_by_label("Schedule").select_option("Only on request")
    submit(page, "Save", Name="sales")
    expect(page.get_by_role("heading", name="sales", exact=True)).to_be_visible()
    assert server.api.get("sources/sales")["every_seconds"] == 0
    page.get_by_role("link", name="Sources").click()
    expect(row(page, "sales")).to_contain_text("On request")
    admin.check("sources")

    page.get_by_role("link", name="sales").click()
    press(page, "Remove")
    submit(page, "Remove")
    expect(page.get_by_text("No source yet")).to_be_visible()
    assert server.api.get("sources")["items"] == []


def test_a_sources_password_is_not_shown_back(admin, server, postgres):
    url = re.sub(r"//([^:@/]+)(:[^@]*)?@", r"//\1:not-for-the-page@", postgres.new_database())
    page = admin.open("/sources")
    press(page, "Add a source")
    page.get_by_text("Settings").click()
    submit(page, "Scan", URL=url, Name="secretive")
    expect(page.get_by_text(":***@")).to_be_visible()
    assert "not-for-the-page" not in page.content()
    page.goto("about:blank")
    server.api.call("DELETE", "sources/secretive")


def test_rejected_events_are_corrected_replayed_or_discarded(admin, server):
    server.api.raw("POST", "lineage", run("load", 1, outputs=["shop.mended"]) | {"eventTime": "last night"})
    server.api.call("POST", "lineage/batch", [{"job": MARKUP}], origin=MARKUP)
    admin.expect_error("status of 422")
    page = admin.open("/pipelines/rejected")
    expect(page.get_by_role("button", name="Review")).to_have_count(2)
    admin.check("rejected")

    press(row(page, "eventTime is not a time"), "Review")
    expect(submit(page, "Replay as it is").get_by_role("alert")).to_contain_text("not a time")
    admin.check("rejected-event")
    sent = page.get_by_role("textbox", name="Event").input_value()
    submit(page, "Replay corrected", Event=sent.replace("last night", "2025-03-01T02:00:00Z"))
    expect(page.get_by_role("dialog")).to_have_count(0)
    press(row(page, MARKUP), "Discard")
    submit(page, "Discard")
    expect(page.get_by_text("No rejected events")).to_be_visible()
    assert server.api.asset("shop.mended")["state"] == "live"
    assert server.api.get("status")["rejected"] == 0


def test_a_token_is_shown_once_and_revoked_and_its_user_gets_groups(admin, server):
    page = admin.open("/tokens")
    press(page, "New token")
    page.get_by_role("checkbox", name="steward").check()
    page.get_by_label("Expires").select_option("In a week")
    admin.check("token-new")
    submit(page, "Create", Name=MARKUP, User="ada/ops@example.org", Namespaces="postgres://*, s3://lake")
    secret = page.get_by_role("dialog").locator("pre").inner_text()
    admin.check("token-secret")
    press(page, "Done")
    assert secret not in page.content()
    expect(row(page, MARKUP)).to_contain_text(re.compile(r"ada/ops.*read.*steward.*s3://lake.*in 7 days"))
    admin.check("tokens")
    holder = Api(server.api.http, secret)
    assert holder.raw("GET", "assets").status_code == 200
    press(row(page, MARKUP), "Revoke")
    submit(page, "Revoke")
    expect(row(page, MARKUP)).to_have_count(0)
    assert holder.raw("GET", "assets").status_code == 401
    page.get_by_label("Show revoked").check()
    expect(row(page, MARKUP)).to_contain_text("Revoked")

    page.get_by_role("link", name="Users").click()
    press(page, "Add a user")
    submit(page, "Add", User="ada/ops@example.org", Roles="analyst", Groups="cn=finance,dc=example\nsales")
    press(page, "Edit ada/ops@example.org")
    expect(submit(page, "Save", Region="eu")).to_have_count(0)
    admin.check("users")
    user = server.api.get("users/ada/ops@example.org")
    assert (user["roles"], user["groups"], user["region"]) == (["analyst"], ["cn=finance,dc=example", "sales"], "eu")


def test_a_destination_is_tested_and_its_failed_delivery_is_retried(admin, server):
    with Receiver() as receiver:
        page = admin.open("/destinations")
        press(page, "Add a destination")
        admin.check("destination-add")
        submit(page, "Save", Name="finance", URL=f"{receiver.url}/hook", Owners="team:finance")
        secret = page.get_by_role("dialog").locator("pre").inner_text()
        press(page, "Done")
        press(page, "Test")
        expect(page.get_by_text("The test message reached finance")).to_be_visible()
        ((_, headers, body),) = receiver.requests
        Webhook(secret).verify(body, headers)

        receiver.answers["/hook"] = 500
        server.api.call("POST", "tasks", {"title": "Close the books", "assignee": "team:finance"})
        eventually(lambda: [it for it in server.api.get("deliveries")["items"] if it["error"]])
        press(page, "Test")
        expect(page.get_by_text("did not reach finance")).to_contain_text("500")
        expect(row(page, "task.assigned")).to_contain_text("500")
        admin.check("destinations")
        receiver.answers.clear()
        press(page, "Retry")
        eventually(lambda: server.api.get("deliveries", state="sent")["items"])
        assert "destination.retry" in str(server.api.get("audit"))
        receiver.shutdown()

    press(page, "Remove finance")
    submit(page, "Remove")
    expect(page.get_by_text("No destination yet")).to_be_visible()
