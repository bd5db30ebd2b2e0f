"""Searching the accesses."""

import csv
import io
import json

import pytest

from dyeline.audit.accesses import Access, Read
from dyeline.cli.main import main
from dyeline.model.viewer import ADMINISTRATOR
from tests.support.api import local_api
from tests.support.decisions import column, decide, runtime_of
from tests.support.events import DB, dataset, run, symlink
from tests.support.policies import CONTACTS, USERS, guarded_shop

ODD = 'DOM\\ad%_ "é"'


def write(api, *reads):
    runtime_of(api).accesses.write(ADMINISTRATOR, Access("sql", 1, reads))


def read(user, effect="allow", table="t", **fields):
    return Read(user, DB, table, ["c"], effect, **fields)


def users(api, **filters):
    return [it["user"] for it in api.get("audit/accesses", **filters)["items"]]


def test_each_filter_and_pages_that_split_a_record(api, monkeypatch):
    monkeypatch.setattr("dyeline.audit.history._STRETCH", 2)
    api.send(run("load", 1, ["raw"], ["t"]))
    asset = api.asset("t")["id"]
    assert users(api) == users(api, since="2020-01-01") == []
    write(api, read("ada", tags=["pii.email"], purpose="care", asset=asset), read("bob", "deny"), read("cy", "deny"))
    write(api, read(ODD, "mask", mask="hash", tags=["phi"], purpose="Care"))
    write(api, read("ada2", tags=["pii.emailish"]))
    everything = api.get("audit/accesses")["items"]
    for filters, found in [
        ({"user": "ada"}, ["ada"]),
        ({"user": ODD}, [ODD]),
        ({"user": "%"}, []),
        ({"user": "\0"}, []),
        ({"asset": asset}, ["ada"]),
        ({"tag": "PII"}, ["ada2", "ada"]),
        ({"tag": "pii.email"}, ["ada"]),
        ({"tag": "sensitive"}, ["ada2", ODD, "ada"]),
        ({"effect": "deny"}, ["bob", "cy"]),
        ({"effect": "deny", "user": "ada"}, []),
        ({"purpose": "care"}, ["ada"]),
        ({"since": everything[1]["at"], "until": everything[0]["at"]}, [ODD]),
    ]:
        assert users(api, **filters) == found, filters

    for records_for_a_page, filters, wanted in ((9, {}, everything), (1, {"effect": "deny"}, everything[3:])):
        monkeypatch.setattr("dyeline.governance.policy.access_history._RECORDS_FOR_A_PAGE", records_for_a_page)
        pages = [api.get("audit/accesses", limit=1, **filters)]
        while cursor := pages[-1]["next"]:
            pages.append(api.get("audit/accesses", limit=1, cursor=cursor, **filters))
        assert [it for page in pages for it in page["items"]] == wanted
    for bad in ({"cursor": "x"}, {"effect": "maybe"}, {"since": "soon"}):
        assert api.raw("GET", "audit/accesses", **bad).status_code == 422


def test_decisions_show_only_to_those_who_may_see_their_assets(sqlite_api):
    api, ids = sqlite_api, guarded_shop(sqlite_api)
    changes = api.get("audit")
    decide(api, "analyst-eu", column(USERS, "email"), purpose="churn")
    decide(api, "analyst-eu", column(USERS, "plan"))
    decide(api, "scientist-us", column(CONTACTS, "address"))
    denied, masked = api.get("audit/accesses")["items"]
    said = [masked[it] for it in ("asset", "columns", "mask", "purpose", "policies")]
    assert (said, denied["effect"]) == ([ids[USERS], ["email"], "hash", "churn", ["example"]], "deny")
    assert api.get("audit") == changes

    api.call("PUT", f"assets/{ids[USERS]}/visibility", {"groups": ["finance"]})
    officer = api.with_token("privacy")
    assert users(officer) == ["scientist-us"]
    assert USERS not in officer.raw("GET", "audit/accesses/export").text
    assert officer.raw("GET", "audit/accesses/export", asset=ids[USERS]).status_code == 404
    assert users(api.with_token("privacy", namespaces=["kafka://*"])) == []
    assert api.with_token("read", "steward", "decide").raw("GET", "audit/accesses").status_code == 403


def test_the_command_lists_and_exports_without_formulas(tmp_path, capsysbinary):
    def dyeline(*arguments):
        with pytest.raises(SystemExit) as ended:
            main(["--data", str(tmp_path / "data"), *arguments])
        assert ended.value.code == 0
        return capsysbinary.readouterr().out.decode("utf-8-sig")

    with local_api(tmp_path / "data") as api:
        write(api, read("=cmd()", "deny", "@sheet", purpose="+1"), read("ada", tags=["phi"]))
    assert "ada" in dyeline("audit", "accesses", "--tag", "phi", "--since", "1h")
    assert json.loads(dyeline("--json", "audit", "accesses", "--limit", "1"))["next"]
    (row,) = csv.DictReader(io.StringIO(dyeline("audit", "accesses", "--effect", "deny", "--format", "csv")))
    assert (row["user"], row["table"], row["purpose"]) == ("'=cmd()", "'@sheet", "'+1")


def test_a_merged_asset_brings_its_accesses(sqlite_api):
    sqlite_api.send(run("load", 1, [], ["t", "alias"]))
    ids = [sqlite_api.asset(name)["id"] for name in ("t", "alias")]
    write(sqlite_api, read("ada", asset=ids[0]), read("bob", asset=ids[1]), read("cy"))
    sqlite_api.send(run("load", 2, [], [dataset("t", symlinks=symlink("alias"))]))
    assert [users(sqlite_api, asset=it) for it in ids] == [["ada", "bob"]] * 2
