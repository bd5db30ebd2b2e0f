"""Editing in place, on assets of these tests' own."""

import uuid

import pytest
from playwright.sync_api import expect

from tests.support.events import column_lineage, dataset, field, run, schema

HERE = "postgres://asset-edits:5432"


@pytest.fixture
def pair(demo):
    """The API's paths of a table, and of a copy of it."""
    prefix = f"edits_{uuid.uuid4().hex[:8]}"
    columns = schema("code", "handle")
    lineage = column_lineage(handle=field(f"{prefix}.origin.handle", namespace=HERE))
    origin = dataset(f"{prefix}.origin", HERE, schema=columns)
    copy = dataset(f"{prefix}.copy", HERE, schema=columns, columnLineage=lineage)
    demo.api.send(run(f"{prefix}.loading", 1, [], [origin]), run(f"{prefix}.copying", 2, [origin], [copy]))
    return [f"assets/{demo.api.asset(it['name'], HERE)['id']}" for it in (origin, copy)]


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def submit(page, opener, action, **fields):
    press(page, opener)
    dialog = page.get_by_role("dialog")
    for label, text in fields.items():
        dialog.get_by_label(label.replace("_", " "), exact=True).fill(text)
    press(dialog, action)
    expect(dialog).to_have_count(0)


def test_a_steward_looks_after_an_asset(demo, visit, pair):
    origin, copy = pair
    page = visit.open(f"/{origin}")
    press(page, "Edit the description")
    page.get_by_role("textbox", name="Description").fill("One row for each **member**.")
    press(page, "Preview")
    expect(page.get_by_role("group", name="Preview").get_by_role("strong")).to_have_text("member")
    press(page, "Save")
    expect(page.get_by_role("button", name="Edit the description")).to_be_focused()

    press(page, "Edit the owners")
    page.get_by_label("Add owners").fill("Financ")
    page.get_by_role("option", name="team:finance").click()
    page.get_by_label("Add owners").fill("ada@example.org")
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="finance@shop.example")).to_be_visible()
    submit(page, "Edit the domain", "Save", Domain="Sales")
    submit(page, "Certify", "Certify", Note="Checked.")
    assert demo.api.get(origin)["certification"]["note"] == "Checked."
    submit(page, "Withdraw certification", "Withdraw")
    assert demo.api.get(origin)["certification"] is None
    submit(page, "Edit the freshness SLA", "Save", Fresh_within="1.5")
    expect(page.get_by_role("alert")).to_contain_text("Stale.")
    submit(page, "Open a task", "Open the task", Title="Find out why it is late")
    expect(page.get_by_role("link", name="Find out why it is late")).to_be_visible()
    submit(page, "Follow", "Follow")

    press(page, "Deprecate")
    page.get_by_label("Sunset").fill("2999-01-31")
    page.get_by_label("Replacement asset").fill(demo.api.get(copy)["name"])
    page.get_by_role("option", name=demo.api.get(copy)["name"]).click()
    visit.check("asset-deprecating")
    press(page.get_by_role("dialog"), "Deprecate")
    notice = page.get_by_role("note").filter(has_text="Deprecated. It goes on 31 Jan 2999.")
    expect(notice.get_by_role("link")).to_have_attribute("href", f"/{copy}")

    press(page, "Edit who can see it")
    page.get_by_role("checkbox", name="Hide it").check()
    page.get_by_label("Groups").fill("cn=audit,dc=example")
    press(page, "Save")
    expect(page.get_by_text("Only administrators, the group cn=audit,dc=example")).to_be_visible()
    visit.check("asset-edited")

    asset = demo.api.get(origin)
    assert (asset["description"], asset["domain"]) == ("One row for each **member**.", "Sales")
    assert sorted(asset["owners"]) == ["ada@example.org", "team:finance"]
    assert asset["freshness"]["fresh_within"] == 5400
    assert asset["visible_to"] == [{"users": [], "groups": ["cn=audit,dc=example"]}]
    (task,) = demo.api.get("tasks", asset=asset["id"])["items"]
    assert task["assignee"] == asset["owners"][0]
    demo.api.call("PATCH", f"tasks/{task['id']}", {"state": "cancelled"})

    def followed():
        return [it["asset"]["id"] for it in demo.api.get("subscriptions")["items"] if it["asset"]]

    assert asset["id"] in followed()
    press(page, "Unfollow")
    submit(page, "Reinstate", "Reinstate")
    assert asset["id"] not in followed()
    assert demo.api.get(origin)["deprecation"] is None
    demo.api.call("PATCH", origin, {"domain": "", "owners": [], "fresh_within": 0})


def test_columns_are_tagged_and_an_inherited_tag_stays(demo, visit, pair):
    origin, copy = pair
    source = f"{demo.api.get(origin)['name']}.handle"
    page = visit.open(f"/{origin}/columns?column=handle")
    press(page, "Add a tag")
    page.get_by_role("combobox", name="Tag").fill("pii.em")
    page.get_by_role("option", name="pii.email").click()
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_have_count(0)
    submit(page, "Link a term", "Link", Term="Revenue")
    submit(page, "Deprecate", "Deprecate", Replacement_column="code")
    press(page, "Edit the description")
    page.keyboard.type("How we reach them.")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("cell", name="How we reach them.", exact=True)).to_be_visible()
    visit.check("asset-column-edited")
    column = demo.api.get(origin)["columns"][1]
    assert (column["tags"], column["terms"][0]["name"]) == (["pii.email"], "Revenue")
    assert (column["description"], column["deprecation"]["replacement_column"]) == ("How we reach them.", "code")

    visit.open(f"/{copy}/columns?column=handle")
    press(page, "Remove pii.email")
    expect(page.get_by_role("dialog", name="pii.email cannot be removed here")).to_contain_text(f"{source} origin")
    press(page, "Keep it")

    # Set here as well, it looks removable, and only the server knows better.
    demo.api.call("PUT", f"{copy}/tags/pii.email", column="handle")
    page.reload()
    visit.expect_error("status of 409")
    press(page, "Remove pii.email")
    press(page.get_by_role("dialog"), "Remove")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text(f"is inherited from {source}")
    press(page, "Cancel")

    page.get_by_role("link", name=source).first.click()
    press(page, "Unlink Revenue")
    expect(page.get_by_role("link", name="Revenue")).to_have_count(0)
    submit(page, "Remove pii.email", "Remove")
    column = demo.api.get(origin)["columns"][1]
    assert (column["tags"], column["terms"]) == ([], [])


def test_an_edit_made_meanwhile_is_shown_and_nothing_typed_is_lost(demo, visit, pair):
    origin, _ = pair
    colleague = demo.api.with_token("read", "steward")
    visit.expect_error("status of 409")
    page = visit.open(f"/{origin}")
    press(page, "Edit the description")
    page.get_by_role("textbox", name="Description").fill("Mine")
    colleague.call("PATCH", origin, {"description": "Theirs"})

    # This refresh brings the newer version, which the open editor must not adopt.
    press(page, "Edit the owners")
    page.get_by_label("Add owners").fill("ada@example.org")
    colleague.call("PATCH", origin, {"owners": ["bob@example.org"]})
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("to “bob@example.org”")
    expect(page.get_by_label("Add owners")).to_have_value("ada@example.org")
    press(page.get_by_role("dialog"), "Cancel")
    expect(page.get_by_role("link", name="bob@example.org").first).to_be_visible()

    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("It now reads:Theirs")
    expect(page.get_by_role("textbox", name="Description")).to_have_value("Mine")
    assert demo.api.get(origin)["description"] == "Theirs"
    visit.check("asset-conflict")
    press(page, "Replace theirs")
    expect(page.get_by_role("button", name="Edit the description")).to_be_visible()
    assert [demo.api.get(origin)[it] for it in ("description", "owners")] == ["Mine", ["bob@example.org"]]
