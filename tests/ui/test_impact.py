import csv

from playwright.sync_api import expect

from tests.support.events import dataset, run


def rows(page, table):
    return page.get_by_role("table", name=table).locator("tbody tr")


def test_from_a_change_to_its_owners(visit, demo):
    page = visit.open("/impact")
    expect(page.get_by_text("Choose an asset")).to_be_visible()
    page.get_by_role("combobox", name="Asset").fill("public.users")
    page.get_by_role("option", name="shop.public.users").first.click()
    expect(page.get_by_role("heading", name="Dropping shop.public.users affects")).to_be_visible()
    page.get_by_label("Change", exact=True).select_option(label="Rename a column")
    page.get_by_label("Column", exact=True).select_option("email")

    affected = demo.api.get("impact", name="public.users", change="rename_column", column="email")["affected"]
    assets = {it["name"]: it["owners"] for it in affected}
    heading = page.get_by_role("heading", name=f"Renaming shop.public.users.email affects {len(assets)} assets")
    expect(heading).to_be_visible()
    expect(rows(page, "Affected assets")).to_have_count(len(assets))
    expect(rows(page, "Affected assets").filter(has_text="email_hash")).to_contain_text("CertainFailsteam:marketing")
    visit.check("impact")

    rows(page, "By owner and kind").get_by_role("button", name="team:marketing", exact=True).click()
    page.reload()
    expect(rows(page, "Affected assets")).to_have_count(sum("team:marketing" in it for it in assets.values()))
    with page.expect_download() as download:
        page.get_by_role("link", name="Export CSV").click()
    exported = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert {it["name"] for it in exported if it["depth"]} == assets.keys()

    for outcome in ("The notice is posted.", "posted already today"):
        page.get_by_role("button", name="Notify owners").click()
        dialog = page.get_by_role("dialog")
        expect(dialog).to_contain_text("no owner to tell: queries of crm_sync")
        expect(rows(dialog, "Owners to tell").filter(has_text="team:marketing")).to_be_visible()
        dialog.get_by_label("Message").fill("It becomes <b>mail</b> on Friday.")
        if "already" in outcome:
            visit.check("impact-notify")
        dialog.get_by_role("button", name="Send").click()
        expect(dialog).to_contain_text(outcome)
        dialog.get_by_role("button", name="Done").click()
    (notice,) = (it for it in demo.api.get("inbox", all=True)["items"] if it["kind"] == "change.planned")
    assert notice["summary"].endswith("plans to rename shop.public.users.email. It becomes <b>mail</b> on Friday.")


def test_an_incomplete_answer_says_so(visit_as, demo):
    users = demo.api.get("assets/named", name="public.users")
    token = {"name": "impact reader", "scopes": ["read"], "namespaces": [users["namespace"]]}
    visit = visit_as(demo.api.call("POST", "tokens", token)["token"])
    page = visit.open(f"/impact?id={users['id']}&limit=1")
    expect(page.get_by_text("There is more than is listed.")).to_be_visible()
    page.get_by_role("button", name="Look further").click()
    expect(page.get_by_text("There is more than is listed.")).to_be_hidden()
    expect(page.get_by_text("It also reaches what you may not see.")).to_be_visible()
    expect(page.get_by_role("button", name="Notify owners")).to_have_count(0)
    visit.check("impact-partial")

    visit.expect_error("status of 404")
    visit.open(f"/impact?id={users['id']}&column=emial")
    expect(page.get_by_role("alert")).to_contain_text("email")


def test_what_is_only_possible_is_told_apart(visit, demo):
    yard = "postgres://impact-yard:5432"
    logs, unclear, *planks = (dataset(f"yard_{name}", yard) for name in ("logs", "unclear", *range(51)))
    broken = {"query": "insert into yard_unclear select from from yard_logs ("}
    demo.api.send(run("saw", 1, [logs], planks), run("guess", 1, [logs], [unclear], sql=broken))
    page = visit.open(f"/impact?id={demo.api.asset('yard_logs', yard)['id']}&change=drop_column")
    page.get_by_label("Column", exact=True).fill("length")
    page.keyboard.press("Enter")
    expect(page.get_by_role("note")).to_contain_text(["SQL was not understood", "Check the column's spelling"])
    expect(rows(page, "Affected assets").filter(has_text="Possible")).to_have_count(50)
    page.get_by_role("button", name="Show more").click()
    expect(rows(page, "Affected assets")).to_have_count(52)
    page.get_by_role("link", name="1 gap").click()
    expect(rows(page, "Gaps").get_by_role("link", name="guess")).to_be_in_viewport()
    visit.check("impact-gaps")
