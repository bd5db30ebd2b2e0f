"""Reading an asset's page."""

import re
import sqlite3
from contextlib import closing

from playwright.sync_api import expect

from tests.support.events import dataset, dataset_event, dropped, renamed, run, schema, symlink

HERE = "postgres://asset-pages:5432"
MARKUP = '<img src=x onerror="alert(1)">'
EDITS = re.compile("^(Edit|Add|Link|Unlink|Remove|Certify|Withdraw|Deprecate|Reinstate|Open a task)")


def path_of(demo, name, namespace=None):
    where = {"namespace": namespace} if namespace else {}
    return f"/assets/{demo.api.get('assets/named', name=name, **where)['id']}"


def card(page, title):
    return page.locator("section", has=page.get_by_role("heading", name=title, exact=True))


def open_tab(page, name):
    page.get_by_role("navigation", name="Asset").get_by_role("link", name=name).click()


def test_a_reader_follows_a_tag_to_its_origin_and_can_edit_nothing(demo, visit_as):
    visit = visit_as(demo.api.call("POST", "tokens", {"name": "asset reader", "scopes": ["read"]})["token"])
    page = visit.open(path_of(demo, "core.orders"))
    expect(card(page, "Trust")).to_contain_text("Reconciled with the ledger each month.")
    expect(card(page, "Checks").get_by_role("row", name="unique order_id Passed")).to_be_visible()
    expect(card(page, "Downstream").get_by_role("link", name="dw.marts.daily_revenue")).to_be_visible()
    expect(page.get_by_role("main").get_by_role("button", name=EDITS)).to_have_count(0)

    visit.open(f"{path_of(demo, 'ad_audience')}/columns")
    expect(page.get_by_role("row", name="email_hash")).to_contain_text("from shop.public.users.email")
    page.get_by_role("button", name="email_hash").click()
    steps = page.get_by_role("list", name="The path of pii.email").get_by_role("listitem")
    expect(steps.first).to_have_text("shop.public.users.email origin")
    expect(steps.last).to_have_text("dw.marts.ad_audience.email_hash hashed")
    lineage = page.get_by_role("link", name="Lineage of email_hash")
    expect(lineage).to_have_attribute("href", re.compile(r"^/lineage/.*\?column=email_hash$"))
    expect(page.get_by_role("main").get_by_role("button", name=EDITS)).to_have_count(0)
    visit.check("asset-columns")

    page.get_by_role("link", name="shop.public.users.email").first.click()
    expect(page.get_by_role("group", name="Column email", exact=True)).to_contain_text("Set by a steward")
    open_tab(page, "Overview")
    expect(card(page, "Owners").get_by_role("link", name="accounts@")).to_have_attribute(
        "href", "mailto:accounts@shop.example"
    )
    open_tab(page, "Usage")
    expect(card(page, "Hidden consumers").get_by_role("link")).to_have_text(
        ["queries of crm_sync", "queries of fraud_report"]
    )
    expect(page.get_by_role("row", name="newsletter")).to_contain_text("never")
    visit.check("asset-usage")


def test_a_stale_asset_names_its_cause_and_shows_the_change(demo, visit):
    page = visit.open(path_of(demo, "app_reviews"))
    stale = page.get_by_role("alert").filter(has_text="Stale.")
    expect(stale).to_contain_text("shop.public.reviews, as it lost stars, gained rating")
    visit.check("asset-stale")
    page.get_by_role("button", name="Diagnose").click()
    expect(page.get_by_role("dialog").get_by_role("row", name="Run failed")).to_contain_text("load_reviews")
    visit.check("asset-diagnosis")
    page.keyboard.press("Escape")

    open_tab(page, "Runs")
    expect(page.get_by_role("application", name=re.compile("^Rows written: median .* 2 failed"))).to_be_visible()
    stale.get_by_role("link", name="shop.public.reviews").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("shop.public.reviews")
    open_tab(page, "Schema history")
    changes = page.get_by_role("list", name="Version 2").get_by_role("listitem")
    expect(changes).to_have_text(["removed stars integer", "added rating integer"])
    visit.check("asset-schemas")


def test_retired_and_merged_assets_lead_to_the_one_to_use(demo, visit):
    names = ("gone", "live", "next", "files", "table")
    demo.api.send(*(dataset_event(1, dataset(f"retired.{name}", HERE)) for name in names))
    gone, replaced, successor, *halves = (path_of(demo, f"retired.{name}", HERE) for name in names)
    demo.api.send(
        dataset_event(2, dropped("retired.gone", HERE)),
        dataset_event(2, renamed("retired.live", "retired.next", HERE)),
        dataset_event(2, dataset("retired.files", HERE, symlinks=symlink("retired.table", HERE))),
    )
    page = visit.open(gone)
    expect(page.get_by_role("alert")).to_contain_text("Dropped.")

    visit.open(replaced)
    warning = page.get_by_role("alert").filter(has_text="Replaced.")
    expect(warning.get_by_role("link")).to_have_attribute("href", successor)
    expect(page.get_by_role("main").get_by_role("button", name=EDITS)).to_have_count(0)
    warning.get_by_role("link").click()
    expect(card(page, "Names and incarnations")).to_contain_text("retired.next until")

    visit.open(path_of(demo, "product_rankings_old"))
    expect(page.get_by_role("note").get_by_role("link")).to_have_text("dw.marts.product_rankings")
    expect(card(page, "Names and incarnations")).to_contain_text("blue · this one")

    survivor = path_of(demo, "retired.table", HERE)
    (merged,) = set(halves) - {survivor}
    visit.open(f"{merged}/columns?q=id")
    expect(page).to_have_url(f"{survivor}/columns?q=id")
    expect(page.get_by_text("No columns are known")).to_be_visible()

    visit.expect_error("status of 404")
    visit.open("/assets/nothing")
    expect(page.get_by_role("alert")).to_contain_text("Not found")


def test_a_scanned_table_shows_its_keys_and_when_it_was_confirmed(demo, visit, tmp_path):
    with closing(sqlite3.connect(tmp_path / "library.db")) as database:
        database.executescript(
            """CREATE TABLE shelves (id INTEGER PRIMARY KEY);
            CREATE TABLE volumes (id INTEGER PRIMARY KEY, shelf INTEGER REFERENCES shelves (id))"""
        )
    demo.api.call("POST", "sources", {"url": f"sqlite:///{tmp_path / 'library.db'}", "name": "library"})
    page = visit.open(path_of(demo, "volumes"))
    expect(card(page, "Keys")).to_contain_text(re.compile(r"shelf refers to .*shelves \(id\)"))
    expect(card(page, "Trust").get_by_role("link", name="library")).to_have_attribute("href", "/sources/library")
    visit.check("asset-scanned")
    demo.api.call("DELETE", "sources/library")


def test_thousands_of_columns_are_drawn_in_part_and_searched_in_full(demo, visit):
    names = [f"payload.part_{number // 50}.field_{number}" for number in range(3000)]
    demo.api.send(dataset_event(1, dataset("wide.events", HERE, schema=schema(*names))))
    page = visit.open(f"{path_of(demo, 'wide.events', HERE)}/columns?column={names[-1]}")
    expect(page.get_by_role("group", name=f"Column {names[-1]}")).to_be_visible()
    openers = page.get_by_role("table", name="Columns").locator("button[aria-expanded]")
    expect(openers).to_have_count(101)
    page.get_by_label("Filter").fill("PART_41 _2077")
    expect(openers).to_have_text([names[2077]])
    expect(page).to_have_url(re.compile(r"q=PART_41\+_2077"))
    page.get_by_label("Show").select_option("Deprecated")
    expect(page.get_by_text("No column matches")).to_be_visible()


def test_what_users_wrote_stays_text(demo, visit):
    text = f"**Bold** {MARKUP} <script>alert(1)</script> [run](javascript:alert(1)) ![pixel](https://example.org/p.png)"
    name = MARKUP + "long" * 110
    facets = {
        "documentation": {"description": text},
        "schema": schema(MARKUP),
        "ownership": {"owners": [{"name": MARKUP}]},
    }
    code = {"type": "git", "url": "javascript:alert(1)", "version": "abc"}
    demo.api.send(run(MARKUP, 1, outputs=[dataset(name, HERE, **facets)], sourceCodeLocation=code))
    asset = demo.api.asset(name, HERE)
    page = visit.open(f"/assets/{asset['id']}")
    active = page.get_by_role("main").locator("img, script, a[href^='javascript' i]")
    expect(page.get_by_role("heading", level=1)).to_have_text(name)
    expect(card(page, "About")).to_contain_text(f"Bold {MARKUP} <script>alert(1)</script> run pixel")
    expect(card(page, "Owners")).to_contain_text(MARKUP)
    expect(active).to_have_count(0)
    visit.check("asset-awkward")

    open_tab(page, "Columns")
    expect(page.get_by_role("button", name=MARKUP)).to_be_visible()
    expect(active).to_have_count(0)
    open_tab(page, "Runs")
    page.get_by_role("table", name="Runs").get_by_role("link", name=MARKUP).click()
    expect(card(page, "About")).to_contain_text("javascript:alert(1)")
    expect(active).to_have_count(0)
