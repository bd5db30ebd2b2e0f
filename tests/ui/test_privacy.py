"""On a server of its own, since an erasure changes the stores."""

import json
import zipfile

import pytest
from playwright.sync_api import expect

from dyeline.governance.privacy.certificate_files import genuine_certificate
from tests.support.api import Server
from tests.support.privacy import ADA, BEN, CLEO, Shop

VISITS = """CREATE TABLE visits (id INTEGER PRIMARY KEY, page TEXT, seen_at TEXT);
    INSERT INTO visits VALUES (1, 'a', '2001-01-01'), (2, 'b', '2002-01-01'), (3, 'c', '2999-01-01');"""


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    folder = tmp_path_factory.mktemp("privacy")
    with Server(folder / "data") as server:
        server.shop = Shop(folder / "shop.db")
        server.shop.run(VISITS)
        server.shop.scanned_by(server.api)
        yield server


@pytest.fixture
def officer(office, visit_as):
    def visit(user, scopes=("read", "privacy")):
        return visit_as(
            office.api.call("POST", "tokens", {"name": user, "user": user, "scopes": scopes})["token"], office
        )

    return visit


def submit(page, opener, action, **fields):
    page.get_by_role("button", name=opener, exact=True).click()
    dialog = page.get_by_role("dialog")
    for label, text in fields.items():
        dialog.get_by_label(label.replace("_", " "), exact=True).fill(text)
    dialog.get_by_role("button", name=action, exact=True).click()
    expect(dialog).to_have_count(0)


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("link", name=name, exact=True).click()
    return download.value.path()


def test_an_erasure_from_its_receipt_to_its_certificate(office, officer):
    first, second = officer("first-officer"), officer("second-officer")
    page = first.open("/privacy")
    page.get_by_role("button", name="New request").click()
    page.get_by_label("Identifier").fill("*")
    first.expect_error("status of 422")
    page.get_by_role("button", name="Open it").click()
    expect(page.get_by_role("dialog").get_by_role("alert")).to_be_visible()
    first.check("privacy-new")
    page.get_by_label("Identifier").fill(ADA)
    page.get_by_role("button", name="Open it").click()
    submit(page, "Record the check", "Record it, and plan", How_it_was_checked="By reply <b>")
    submit(page, "Extend", "Extend it", Reason="Many systems")
    expect(page.get_by_role("row", name="order_lines")).to_contain_text("Delete 3 rows")
    expect(page.get_by_role("button", name="Approve")).to_have_count(0)
    assert ADA not in page.content().lower() + page.url
    page.get_by_role("button", name="Show who").click()
    expect(page.get_by_text(ADA)).to_be_visible()
    assert office.shop.ids("customers") == [1, 2, 3]

    page = second.open("/privacy")
    expect(page.get_by_role("row", name="Awaiting approval")).to_contain_text("Extended")
    second.check("privacy-requests")
    page.get_by_role("link", name="Erasure").click()
    drawing = page.get_by_role("region", name="The plan on the lineage graph")
    expect(drawing.get_by_role("group", name="customers")).to_contain_text("Delete 1 row")
    second.check("privacy-plan")
    submit(page, "Approve", "Erase")
    expect(page.get_by_text("The erasure is complete.")).to_be_visible()
    expect(drawing.get_by_text("Purged")).to_have_count(3)
    assert (office.shop.ids("customers"), office.shop.ids("order_lines")) == ([2, 3], [103])
    second.check("privacy-erased")
    drawing.get_by_role("group", name="customers").get_by_role("button").click()
    expect(page.get_by_role("dialog")).to_contain_text("Examined")
    page.keyboard.press("Escape")

    page = second.open("/privacy/certificates")
    assert genuine_certificate(downloaded(page, "JSON").read_text(), None)["complete"]
    second.check("privacy-certificates")
    page.goto(page.get_by_role("link", name="Certificate", exact=True).get_attribute("href"))
    expect(page.get_by_text("The erasure is complete. Datasets: 3 purged.")).to_be_visible()
    second.check("privacy-certificate")


def test_a_request_for_access_and_a_refusal(office, officer):
    def opened(right, address):
        body = {"right": right, "identifiers": [{"kind": "email", "value": address}], "identity_check": "By reply"}
        return office.api.call("POST", "privacy/requests", body)["id"]

    visit, access, erasure = officer("third-officer", ["privacy"]), opened("access", BEN), opened("erasure", CLEO)
    page = visit.open(f"/privacy/requests/{access}")
    submit(page, "Approve", "Make the export")
    with zipfile.ZipFile(downloaded(page, "Download the export")) as export:
        assert any(b"Okafor" in export.read(name) for name in export.namelist())
    page = visit.open(f"/privacy/requests/{erasure}")
    submit(page, "Refuse", "Refuse it", Reason="Needed for a legal claim")
    expect(page.get_by_text("Only a keyed hash is left")).to_be_visible()
    expect(officer("reader", ["read"]).open("/privacy").get_by_text("needs the scope privacy")).to_be_visible()


def test_a_hold_keeps_rows_from_a_retention_rule_until_it_is_released(office, officer):
    visit = officer("keeper")
    office.api.call("PUT", f"assets/{office.shop.asset(office.api, 'visits')['id']}/tags/clicks")
    page = visit.open("/retention/holds")
    submit(page, "Place a hold", "Place it", Reason="Matter 17", Tag="clicks")
    visit.check("privacy-holds")
    page.get_by_role("link", name="Rules").click()
    terms = {"After_days": "30", "By_the_column": "seen_at", "Every_so_many_hours": "0"}
    submit(page, "New rule", "Save", Name="old-visits", Everything_with_the_tag="clicks", **terms)
    page.get_by_role("button", name="Dry run", exact=True).click()
    expect(page.get_by_role("dialog")).to_contain_text("Held")
    visit.check("privacy-dry-run")
    page = visit.open("/retention/holds")
    submit(page, "Release", "Release it", Why="Settled")
    page.get_by_role("link", name="Rules").click()
    submit(page, "Enable", "Enable it")
    visit.check("privacy-retention")
    assert office.shop.ids("visits") == [1, 2, 3]
    page.get_by_role("button", name="Run", exact=True).click()
    page.get_by_role("button", name="Run it").click()
    expect(page.get_by_role("dialog", name="Run of old-visits")).to_contain_text("Purged")
    assert office.shop.ids("visits") == [3]

    page = visit.open("/retention/backups")
    submit(page, "Register a backup", "Register it", **{"The source's name": "shop", "Expires on": "2999-01-01"})
    visit.check("privacy-backups")
    submit(page, "Forget it", "Forget it")
    assert office.api.get("privacy/backups")["items"] == []


def test_the_reports(office, officer):
    visit = officer("reporter")
    page = visit.open("/reports")
    expect(page.get_by_role("table", name="By tag")).to_contain_text("pii.email")
    assert "customers" in downloaded(page, "Every asset as CSV").read_text()
    visit.check("privacy-map")
    page.get_by_role("link", name="Records of processing").click()
    expect(page.get_by_text("No activity covers")).to_be_visible()
    said = {"Controller, with contact details": "Shop", "Purposes": "Selling", "Whose data": "Customers"}
    submit(page, "New activity", "Save", Name="Sales", Covers_the_tags="pii", Transfers_abroad="US: clauses", **said)
    expect(page.get_by_text("No activity covers")).to_have_count(0)
    assert office.api.get("privacy/activities")["items"][0]["transfers"] == [{"to": "US", "safeguards": "clauses"}]
    visit.check("privacy-processing")

    day = office.api.get("audit")["items"][0]["at"][:10]
    disclosure = {"date": day, "recipient": "A court", "description": "Orders", "purpose": "A summons"}
    office.api.call("POST", "privacy/disclosures", {"identifier": {"kind": "email", "value": BEN}, **disclosure})
    page.get_by_role("link", name="Health data").click()
    page.get_by_label("Identifier").fill(BEN)
    page.keyboard.press("Enter")
    expect(page.get_by_role("table", name="Disclosures")).to_contain_text("A summons")
    visit.check("privacy-health")
    page.get_by_role("link", name="Provenance").click()
    page.get_by_label("Report or table").fill("order_lines")
    page.get_by_role("option", name="order_lines").click()
    assert json.loads(downloaded(page, "Signed JSON").read_text())["asset"]["name"].endswith("order_lines")
    visit.check("privacy-provenance")

    page = visit.open("/privacy/rules")
    submit(page, "Edit", "Apply", YAML="purge_after: 7d\n")
    expect(page.get_by_role("heading", name="Version 1, by reporter")).to_be_visible()
    visit.check("privacy-rules")
