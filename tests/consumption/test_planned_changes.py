import csv
import io
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.dbt import dyeline
from tests.support.events import column_lineage, dataset, run, schema

__all__ = ["dyeline"]

FORMULA = '=HYPERLINK("x","ü")'
DROP = {"name": "people", "column": "email"}


def owned(name, *owners, **facets):
    return dataset(name, ownership={"owners": [{"name": it} for it in owners]}, **facets)


EVENTS = [
    run(
        "copy",
        1,
        [dataset("people", schema=schema("id", "email"))],
        [owned("contacts", "team:crm", columnLineage=column_lineage(mail="people.email", id="people.id"))],
    ),
    run("draw", 1, ["contacts"], [owned(FORMULA, "user:ada", "team:crm")]),
    run("spill", 1, ["contacts"], ["stray"]),
    run("pay", 1, ["contacts"], [owned("salaries", "user:hr")]),
]


@pytest.fixture
def shop(sqlite_api):
    sqlite_api.send(*EVENTS)
    return sqlite_api


def exported(api, **query):
    response = api.raw("GET", "impact/export", **query)
    assert response.headers["content-type"].startswith("text/csv")
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))


def notify(api, **more):
    return api.call("POST", "impact/notify", DROP | more)


def inbox(api, user, *groups):
    api.call("PUT", f"users/{user}", {"groups": groups})
    notices = api.with_token("read", user=user).get("inbox")["items"]
    return [it["summary"] for it in notices if it["kind"] == "change.planned"]


def restrict(api, name, *users):
    api.call("PUT", f"assets/{api.asset(name)['id']}/visibility", {"users": users})


def test_the_export_lists_assets_and_jobs_and_holds_no_formula(shop):
    rows = {it["name"]: it for it in exported(shop, **DROP)}
    assert rows.keys() == {"contacts", f"'{FORMULA}", "stray", "salaries", "copy", "draw", "spill", "pay"}
    told = [rows["contacts"][header] for header in ("owners", "column", "certainty", "effect", "path")]
    assert told == ["team:crm", "mail", "certain", "fails", "people.email → contacts.mail"]
    assert (rows["stray"]["certainty"], rows["copy"]["kind"]) == ("possible", "job")


def test_an_incomplete_export_says_so(shop):
    shop.send(run("odd", 2, ["people"], ["unclear"], sql={"query": "insert into unclear select from from people ("}))
    restrict(shop, "salaries", "hr")
    rows = exported(shop.with_token("read"), **DROP)
    assert "salaries" not in str(rows)
    assert "may not see" in rows[0]["note"]
    assert [it["name"] for it in rows if it["kind"] == "gap"] == ["odd"]
    assert "raise the limit" in exported(shop, **DROP, limit=1)[0]["note"]


def test_owners_are_told_once_and_the_unreachable_are_named(office):
    api = office.api
    api.send(*EVENTS)
    api.call("PUT", "owners/user:ada", {"email": "ada@example.org"})
    office.hook("crm", owners=["crm"])
    preview = notify(api, message="On Friday.", dry_run=True)
    assert [tuple(it.values()) for it in preview["owners"]] == [
        ("team:crm", 2, True, None, None),
        ("user:ada", 1, False, "ada@example.org", None),
        ("user:hr", 1, False, None, None),
    ]
    assert ([it["name"] for it in preview["unowned"]], preview["posted"], inbox(api, "ada")) == (["stray"], False, [])

    with ThreadPoolExecutor(3) as clicks:
        answers = list(clicks.map(lambda _: notify(api, message="On Friday."), range(3)))
    assert sorted(it["posted"] for it in answers) == [False, False, True]
    office.deliver()
    said = ["administrator plans to drop people.email. On Friday."]
    assert office.receiver.summaries("crm") == inbox(api, "ada") == inbox(api, "bob", "crm") == said
    assert inbox(api, "eve") == []
    (recorded,) = (it for it in api.get("audit")["items"] if it["action"] == "impact.notify")
    assert (recorded["subject"], recorded["detail"]["message"]) == ("people.email", "On Friday.")
    assert notify(api, message="On Monday instead.")["posted"]


def test_the_owners_of_hidden_assets_are_told_but_not_shown(shop):
    restrict(shop, "salaries", "hr")
    told = notify(shop.with_token("read", "steward"))
    assert (told["hidden"], [it["owner"] for it in told["owners"]]) == (True, ["team:crm", "user:ada"])
    assert inbox(shop, "hr") == [told["summary"]]


def test_an_owner_who_may_not_see_the_asset_is_not_told(shop, receiver):
    shop.call("PUT", "destinations/crm", {"url": receiver.url, "owners": ["crm"]})
    restrict(shop, "people", "ada")
    told = notify(shop)
    assert (told["restricted"], told["owners"][0]["has_destination"]) == (True, False)
    assert (len(inbox(shop, "ada")), inbox(shop, "hr")) == (1, [])


def test_a_mistake_tells_nobody(shop):
    for mistake, status in [
        ({"column": "emial"}, 404),
        ({"name": "nobody\0"}, 404),
        ({"change": "drop_table"}, 422),
        ({"dryrun": True}, 422),
        ({"message": "x" * 1001}, 422),
    ]:
        assert shop.raw("POST", "impact/notify", DROP | mistake).status_code == status, mistake
    assert shop.with_token("read").raw("POST", "impact/notify", DROP).status_code == 403
    assert inbox(shop, "ada") == []


def test_the_command_notifies(dyeline, tmp_path):
    (tmp_path / "events.json").write_text(json.dumps(EVENTS))
    dyeline("ingest", "events.json")
    first, again = (dyeline("impact", "people", "--rename-column", "email", "--notify", "To mail.") for _ in range(2))
    assert (first.status, again.status) == (0, 0)
    assert first.out.startswith("Posted: administrator plans to rename people.email. To mail.")
    assert all(part in first.out for part in ("team:crm", "inbox only", "no owner to tell", "stray"))
    assert again.out.startswith("Already posted today")
