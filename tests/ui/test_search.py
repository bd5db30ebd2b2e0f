import re
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

from tests.support.events import dataset, dataset_event


def results(page):
    return page.get_by_role("list", name="Results").get_by_role("listitem")


def expect_answer(page, api, query):
    """The address holds the query, and the page what the API answers to it."""
    found = api.get("search", q=query)
    assert found["items"]
    expect(page.get_by_role("combobox", name="Search the catalog")).to_have_value(query)
    assert parse_qs(urlsplit(page.url).query) == {"q": [query]}
    expect(results(page).get_by_role("heading")).to_contain_text([it["name"] for it in found["items"]])
    expect(results(page)).to_have_count(len(found["items"]))


def test_searching_from_the_home_page(visit, demo):
    page = visit.open("/")
    box, filters = page.get_by_role("combobox", name="Search the catalog"), page.get_by_label("Filters")
    expect(results(page)).to_have_count(20)
    stale = page.get_by_label("Needs attention").get_by_role("link", name="Stale")
    expect(stale.locator("strong")).to_have_text(str(demo.api.get("search", q="is:stale state:live")["total"]))
    visit.check("search-home")
    page.get_by_role("button", name="Load more").click()
    expect(results(page).nth(20)).to_be_visible()
    stale.click()
    expect_answer(page, demo.api, "is:stale state:live")
    expect(results(page).first).to_contain_text("Stale")

    box.fill("custmer ta")
    page.get_by_role("option", name="tag:").click()
    box.press_sequentially("ema")
    page.get_by_role("option", name="tag:pii.email").click()
    box.press("Enter")
    expect_answer(page, demo.api, "custmer tag:pii.email")
    expect(page.get_by_role("note")).to_contain_text("typo")
    expect(results(page).first).to_contain_text(re.compile("customers.*Fresh.*passing.*Confidential.*team:analytics"))

    filters.get_by_role("checkbox", name="Table").click()
    filters.get_by_role("checkbox", name="Dashboard").click()
    expect_answer(page, demo.api, "custmer tag:pii.email kind:table kind:dashboard")
    visit.check("search-results")
    page.get_by_role("button", name="Remove kind:table").click()
    expect_answer(page, demo.api, "custmer tag:pii.email kind:dashboard")
    page.go_back()
    expect(filters.get_by_role("checkbox", name="Table")).to_be_checked()

    visit.open("/?q=orders+owner:nobody")
    page.get_by_role("button", name="Remove the filters").click()
    expect_answer(page, demo.api, "orders")
    page.get_by_role("button", name="How to search").click()
    visit.check("search-help")
    page.get_by_role("link", name="column:email").click()
    expect_answer(page, demo.api, "column:email")


def test_the_shortcut_leads_to_pages_assets_and_results(visit, demo):
    page = visit.open("/")
    palette = page.get_by_role("dialog", name="Search or jump to")
    box = page.get_by_role("combobox", name="Search the catalog")
    box.press("/")
    expect(box).to_have_value("/")
    box.blur()
    page.keyboard.press("/")
    expect(palette.get_by_role("option", name="Impact")).to_be_visible()
    page.keyboard.press("Escape")
    expect(palette).to_be_hidden()

    page.keyboard.press("Control+k")
    palette.get_by_role("combobox").fill("impa")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Impact", exact=True)).to_be_visible()
    page.keyboard.press("/")
    palette.get_by_role("combobox").fill("core.customers")
    expect(palette.get_by_role("option").nth(1)).to_contain_text("dw.core.customers")
    visit.check("quick-search")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile(demo.api.get("assets/named", name="core.customers")["id"]))
    expect(palette).to_be_hidden()

    page.get_by_role("button", name="Search or jump to").click()
    palette.get_by_role("combobox").fill("kind:stream")
    page.keyboard.press("Enter")
    expect_answer(page, demo.api, "kind:stream")


def test_an_empty_catalog_fills_and_text_stays_text(visit_as, demo):
    namespace, odd = "postgres://first-search:5432", "<img src=x onerror=alert(1)>" + "w" * 300
    token = demo.api.call("POST", "tokens", {"name": "newcomer", "scopes": ["read"], "namespaces": [namespace]})
    visit = visit_as(token["token"])
    page = visit.open("/")
    expect(page.get_by_role("heading", name="Connect your first pipeline")).to_be_visible()
    facets = {"documentation": {"description": odd}, "ownership": {"owners": [{"name": odd[:200]}]}}
    demo.api.send(dataset_event(1, dataset(odd, namespace, **facets)))
    expect(results(page)).to_contain_text([odd])
    visit.check("search-odd-text")
