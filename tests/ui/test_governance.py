"""Journeys through coverage, the glossary, tasks, findings, the trail and the inbox."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

HOSTILE = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def ledger(demo, tmp_path_factory):
    """A scanned table of these tests' own, four of whose columns have values that belie their names."""
    path = tmp_path_factory.mktemp("governance") / "annex.db"
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("CREATE TABLE zledger (id INTEGER, home_email TEXT, work_email TEXT, ssn TEXT, ip_address TEXT)")
        db.executemany("INSERT INTO zledger VALUES (?1, ?2, ?2, ?2, ?2)", [(n, f"lot {n}") for n in range(40)])
    demo.api.call("POST", "sources", {"url": f"sqlite:///{path}", "name": "annex"})
    demo.api.call("DELETE", "sources/annex")
    return demo.api.get("search", q="zledger")["items"][0]


@pytest.fixture
def steward(demo, visit_as):
    new = {"name": "gwen", "user": "gwen", "scopes": ["read", "steward"]}
    return visit_as(demo.api.call("POST", "tokens", new)["token"])


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def fill(page, **fields):
    for label, text in fields.items():
        page.get_by_role("dialog").get_by_label(label, exact=True).fill(text)


def submit(page, action):
    press(page.get_by_role("dialog"), action)
    expect(page.get_by_role("dialog")).to_have_count(0)


def pick(page, asset):
    fill(page, Asset="zledger")
    page.get_by_role("option", name=asset["name"]).click()


def row(page, text):
    return page.get_by_role("row").filter(has_text=text)


def test_each_figure_of_coverage_leads_to_what_is_missing(demo, ledger, steward):
    secret = demo.api.call("POST", "assets", {"namespace": "postgres://coverage:5432", "name": "zsecret"})
    demo.api.call("PUT", f"assets/{secret['id']}/visibility", {"users": ["nobody"]})
    page = steward.open("/coverage")
    expect(page.get_by_role("link", name="in no domain")).to_be_visible()
    steward.check("coverage")
    links = page.get_by_role("main").get_by_role("link").evaluate_all("all => all.map(a => [a.textContent, a.href])")
    counted = {
        parse_qs(urlsplit(href).query)["q"][0]: int(text.split()[0]) for text, href in links if text[0].isdigit()
    }
    assert {"state:live -has:owner", "state:live has:sla -is:fresh"} < counted.keys()
    assert any("live domain:" in query for query in counted)
    # As the same viewer, for whom the hidden asset counts in neither.
    found = {query: page.request.get("/api/v1/search", params={"q": query}).json()["total"] for query in counted}
    assert found == counted


def test_teams_and_domains_are_edited_without_losing_anothers_edit(demo, steward):
    page = steward.open("/coverage/teams")
    press(page, "New team or person")
    fill(page, Owner="team:z/annex", Name=HOSTILE, Members="Doe, Jo")
    page.keyboard.press("Enter")
    fill(page, Members="gwen")
    steward.check("team-form")
    submit(page, "Create")
    expect(row(page, HOSTILE)).to_contain_text("Doe, Jo")
    assert demo.api.get("owners/team:z/annex")["members"] == ["Doe, Jo", "gwen"]
    steward.check("teams")

    page.get_by_role("link", name="Domains").click()
    press(page, "New domain")
    fill(page, Name="Z annex", Description="w" * 500, Owners="z/ann")
    page.get_by_role("option", name="team:z/annex").click()
    submit(page, "Create")
    steward.check("domains")
    press(page, "Edit Z annex")
    version = demo.api.get("domains/Z annex")["version"]
    demo.api.call("PUT", "domains/Z annex", {"description": "Theirs", "owners": ["bob"], "version": version})
    fill(page, Description="Mine")
    steward.expect_error("status of 409")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("Save again")
    assert demo.api.get("domains/Z annex")["description"] == "Theirs"
    submit(page, "Save")
    domain = demo.api.get("domains/Z annex")
    assert (domain["description"], domain["owners"]) == ("Mine", ["bob"])

    for tab, name, path in (("Domains", "Z annex", "domains"), ("Teams and people", "team:z/annex", "owners")):
        page.get_by_role("link", name=tab).click()
        press(page, f"Remove {name}")
        submit(page, "Remove")
        assert demo.api.raw("GET", f"{path}/{name}").status_code == 404


def test_a_term_is_made_linked_found_and_deleted(demo, ledger, steward):
    page = steward.open("/glossary")
    press(page, "New term")
    fill(page, Name="Zarrears", Definition=f"Money **overdue**. {HOSTILE}", Synonyms="zbacklog")
    steward.check("term-form")
    submit(page, "Create")
    expect(page.get_by_role("strong").filter(has_text="overdue")).to_be_visible()
    expect(page.get_by_text(HOSTILE)).to_be_visible()
    press(page, "Link an asset")
    pick(page, ledger)
    page.get_by_label("Column", exact=True).select_option("id")
    submit(page, "Link")
    assert [it["columns"] for it in demo.api.get("glossary-links", term="Zarrears")["items"]] == [["id"]]
    press(page, "Add a term")
    fill(page, Name="Zbad")
    submit(page, "Create")
    press(page, "Edit")
    fill(page, Name="Zbad debt")
    submit(page, "Save")
    assert demo.api.get("glossary/Zbad debt")["path"] == ["Zarrears", "Zbad debt"]

    page.get_by_role("main").get_by_role("link", name="Glossary").click()
    expect(row(page, "Zbad debt")).to_be_visible()
    steward.check("glossary")
    press(page, "Terms under Zarrears")
    expect(row(page, "Zbad debt")).to_have_count(0)
    page.get_by_label("Find", exact=True).fill("bad debt")
    expect(page.get_by_role("table").get_by_role("link")).to_have_text(["Zarrears", "Zbad debt"])
    page.get_by_role("link", name="Zbad debt").click()
    press(page, "Delete")
    submit(page, "Delete")
    expect(page.get_by_role("heading", level=1)).to_have_text("Zarrears")
    steward.check("term")
    press(page, f"Unlink {ledger['name']}.id")
    submit(page, "Unlink")
    assert demo.api.get("glossary-links", term="Zarrears")["items"] == []
    press(page, "Delete")
    submit(page, "Delete")
    assert demo.api.raw("GET", "glossary/Zarrears").status_code == 404

    page.get_by_role("link", name="Tags", exact=True).click()
    press(page, "New tag")
    fill(page, Name="pii.zbadge", Meaning="A badge")
    submit(page, "Create")
    press(page, "Edit pii.zbadge")
    fill(page, Meaning="A door badge")
    submit(page, "Save")
    expect(row(page, "pii.zbadge")).to_contain_text("A door badgeConfidential")
    page.evaluate("scrollTo(0, 0)")
    steward.check("tags")


def test_a_task_goes_through_every_state_and_its_notices_reach_the_inbox(demo, ledger, steward):
    page = steward.open("/tasks")
    press(page, "New task")
    fill(page, Title=HOSTILE, Description="Say what a **row** is.", Assignee="zed", Due="2020-02-29")
    pick(page, ledger)
    steward.check("task-form")
    submit(page, "Create")
    press(page, "Assign to me")
    expect(page.get_by_role("list", name="History")).to_contain_text("assigned it to gwen")
    address = urlsplit(page.url).path

    page.get_by_role("main").get_by_role("link", name="All tasks").click()
    expect(row(page, HOSTILE)).to_contain_text("29 Feb 2020Overdue")
    steward.check("tasks")
    press(page, "Mine")
    press(page, "Overdue")
    expect(page.get_by_role("row")).to_have_count(2)
    assert urlsplit(page.url).query == "mine=true&overdue=true"
    page.get_by_role("link", name=HOSTILE).click()
    page.get_by_label("Your comment").fill("Nearly *there*")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_label("Your comment")).to_be_empty()
    page.get_by_label("Your comment").fill("Written up")
    for verb in ("Mark as done", "Reopen", "Cancel the task"):
        press(page, verb)
    expect(page.get_by_role("list", name="History")).to_contain_text("cancelled it")

    # Someone else closes it another way first: the page catches up, and keeps the comment.
    version = demo.api.get(address[1:])["version"]
    demo.api.call("PATCH", address[1:], {"state": "done", "version": version})
    steward.expect_error("status of 409")
    page.get_by_label("Your comment").fill("Unsent")
    press(page, "Reopen")
    expect(page.get_by_text("Done", exact=True)).to_be_visible()
    expect(page.get_by_label("Your comment")).to_have_value("Unsent")
    press(page, "Edit")
    fill(page, Due="")
    submit(page, "Save")
    steward.check("task")
    assert [(step["changes"], step["comment"]) for step in demo.api.get(address[1:])["history"][1:]] == [
        ({"assignee": "gwen"}, None),
        ({}, "Nearly *there*"),
        ({"state": "done"}, "Written up"),
        ({"state": "open"}, None),
        ({"state": "cancelled"}, None),
        ({"state": "done"}, None),
        ({"due": None}, None),
    ]

    page.get_by_role("link", name="Inbox").click()
    expect(row(page, "as cancelled")).to_be_visible()
    steward.check("inbox")
    page.get_by_label("Kind", exact=True).select_option("task.commented")
    expect(page.get_by_role("row")).to_have_count(2)
    page.get_by_role("link", name="commented on").click()
    expect(row(page, HOSTILE)).to_contain_text("Done")


def test_findings_are_ruled_on_by_key_and_several_at_once(demo, ledger, steward):
    def columns(path):
        items = demo.api.get(path)["items"]
        return sorted(
            it["column"]
            for it in items
            if it.get("set_by") == "person" or it.get("asset", {}).get("id") == ledger["id"]
        )

    first, second, third, fourth = (
        it["column"] for it in demo.api.get("findings")["items"] if it["asset"]["id"] == ledger["id"]
    )
    page = steward.open("/findings?q=zledger")
    last = page.get_by_role("status", name="Last ruling")
    expect(row(page, first).get_by_role("checkbox")).to_be_focused()
    page.keyboard.type("jr")
    expect(last).to_contain_text("Rejected")
    assert columns("findings") == sorted([first, third, fourth])
    press(page, "Accept it instead")
    expect(last).to_contain_text("Accepted")
    row(page, first).get_by_role("checkbox").check()
    page.keyboard.type("jx")
    steward.check("findings")
    page.keyboard.type("r")
    expect(page.get_by_role("dialog")).to_contain_text("Reject 2 findings?")
    submit(page, "Reject")
    expect(last).to_contain_text("Rejected 2 findings")
    expect(row(page, fourth).get_by_role("checkbox")).to_be_focused()

    # A ruling that does not arrive says so, and its finding comes back.
    steward.expect_error("ERR_FAILED")
    page.route("**/tags/*", lambda route: route.abort(), times=1)
    page.keyboard.type("a")
    expect(page.get_by_role("alert")).to_contain_text("1 ruling could not be saved")
    row(page, fourth).get_by_role("button", name="Accept").click()
    expect(page.get_by_role("alert")).to_have_count(0)
    assert (columns("findings"), columns(f"assets/{ledger['id']}/tags")) == ([], sorted([second, fourth]))


def test_the_trail_is_filtered_exported_and_verified(demo, visit, sqlite_api, tmp_path):
    demo.api.call("PUT", "tags/zaudited", {"description": HOSTILE})
    page = visit.open("/audit")
    press(page, "Verify")
    submit(page, "Verify")
    expect(page.get_by_text("The trail is intact")).to_be_visible()
    visit.check("audit")
    with page.expect_download() as download:
        page.get_by_role("link", name="Keep a checkpoint").click()
    kept = json.loads(Path(download.value.path()).read_text())
    foreign = sqlite_api.get("audit/checkpoint")
    for checkpoint, said in ((kept, "It continues kept.json"), (foreign, "failed verification")):
        (tmp_path / "kept.json").write_text(json.dumps(checkpoint))
        press(page, "Verify")
        page.get_by_label("An earlier checkpoint").set_input_files(tmp_path / "kept.json")
        submit(page, "Verify")
        expect(page.get_by_text(said)).to_be_visible()

    page.get_by_label("Action", exact=True).fill("tag")
    page.get_by_label("Subject", exact=True).press_sequentially("zaudit")
    page.wait_for_url("**/audit?action=tag&subject=zaudit")
    page.reload()
    expect(page.get_by_role("row")).to_have_count(2)
    expect(row(page, "Defined a tag")).to_contain_text(f"Description: {HOSTILE}")
    with page.expect_download() as download:
        page.get_by_role("link", name="Export JSON Lines").click()
    (record,) = map(json.loads, Path(download.value.path()).read_text().splitlines())
    press(page, f"Record {record['number']}")
    expect(page.get_by_role("dialog")).to_contain_text(record["hash"])
    visit.check("audit-record")
    page.keyboard.press("Escape")
    page.get_by_label("Before", exact=True).fill("2001-01-01")
    expect(page.get_by_text("No record matches")).to_be_visible()


def test_a_reader_subscribes_and_is_offered_no_edit(demo, ledger, visit_as):
    token = demo.api.call("POST", "tokens", {"name": "rhea", "user": "rhea", "scopes": ["read"]})["token"]
    reader = visit_as(token)
    page = reader.open("/inbox/subscriptions")
    press(page, "Subscribe")
    page.get_by_label("Watch", exact=True).select_option("upstream")
    pick(page, ledger)
    page.get_by_label("Run failed").check()
    reader.check("subscribe")
    submit(page, "Subscribe")
    expect(row(page, "all that feeds it")).to_contain_text("Run failed")
    reader.check("subscriptions")

    def subscribed():
        everyones = demo.api.get("subscriptions", all=True)["items"]
        return [(it["watch"], it["asset"]["id"], it["kinds"]) for it in everyones if it["subscriber"] == "user:rhea"]

    assert subscribed() == [("upstream", ledger["id"], ["run.failed"])]
    press(page, "Unsubscribe")
    submit(page, "Unsubscribe")
    assert subscribed() == []

    for link, table in (
        ("Tasks", "Tasks"),
        ("Findings", "Findings"),
        ("Coverage", "by domain"),
        ("Domains", "Domains"),
    ):
        page.get_by_role("link", name=link, exact=True).click()
        expect(page.get_by_role("table", name=table)).to_be_visible()
        offered = page.get_by_role("main").get_by_role("button").all_inner_texts()
        assert set(offered) <= {"Mine", "Overdue"}, link
    expect(page.get_by_role("link", name="Audit trail")).to_have_count(0)
    expect(reader.open("/audit").get_by_text("Only administrators")).to_be_visible()
