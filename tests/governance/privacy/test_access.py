"""The export that answers a request for access."""

import csv
import io
import json
import zipfile
from datetime import date
from decimal import Decimal

import pytest

from dyeline.governance.privacy.requests import exports
from dyeline.governance.privacy.requests.export_files import files_of
from dyeline.governance.privacy.requests.watching import destroy_expired_exports
from dyeline.model.times import DAY, now
from tests.governance.privacy.desk import approved, audited, by_name, in_json, path, person, planned, stored
from tests.support.events import dataset, run
from tests.support.privacy import AGENT, BEN, SHOP, Shop, runtime_of, scanned_shop


def export_of(api, request):
    response = api.raw("GET", path(request, "export"))
    assert (response.status_code, response.headers["cache-control"]) == (200, "no-store")
    return zipfile.ZipFile(io.BytesIO(response.content))


def everything_in(archive):
    return b"".join(map(archive.read, archive.namelist())).decode()


def test_an_export_holds_their_rows_alone_until_it_expires(api, tmp_path, monkeypatch):
    shop = scanned_shop(api, tmp_path)
    request = planned(api, right="access")
    assert "not been approved" in api.raw("GET", path(request, "export")).json()["detail"]
    assert approved(api, request)["stage"] == "complete"
    archive = export_of(api, request)
    assert [it["id"] for name in ("customers", "orders", "order_lines") for it in in_json(archive, name)] == [
        *(1, 10, 11, 100, 101, 102)
    ]
    assert [it for it in (BEN, AGENT, "Okafor") if it in everything_in(archive)] == []
    assert "orders: 2 rows" in archive.read("summary.txt").decode()
    assert (shop.ids("customers"), audited(api)[-1]) == ([1, 2, 3], "privacy.download")

    records = runtime_of(api).store.records
    destroy_expired_exports(records, now() + 29 * DAY)
    export_of(api, request)
    monkeypatch.setattr(exports, "now", lambda: now() + 31 * DAY)
    assert "expired" in api.raw("GET", path(request, "export")).json()["detail"]
    destroy_expired_exports(records, now() + 31 * DAY)
    assert stored(api, "SELECT request FROM privacy_exports UNION SELECT request FROM privacy_secrets") == []
    assert api.get(path(request))["export"] is None


@pytest.mark.parametrize("is_held", [False, True])
def test_an_agent_is_not_given_their_customers(sqlite_api, tmp_path, is_held):
    scanned_shop(sqlite_api, tmp_path)
    if is_held:
        sqlite_api.call("POST", "privacy/holds", person(AGENT) | {"reason": "Inquiry 7"})
    archive = export_of(sqlite_api, approved(sqlite_api, planned(sqlite_api, AGENT, right="access")))
    assert [it["email"] for it in in_json(archive, "agents")] == [AGENT]
    assert [it for it in ("Lovelace", "Okafor", "Inquiry") if it in everything_in(archive)] == []
    assert in_json(archive, "summary")["complete"]


def test_an_export_says_what_it_lacks_and_where_the_data_goes(sqlite_api, tmp_path, monkeypatch):
    api = sqlite_api
    Shop(tmp_path / "shop.db", f"{SHOP} ALTER TABLE orders ADD placed_at TIMESTAMP").scanned_by(api)
    terms = {"asset": by_name(planned(api, BEN))["orders"]["id"], "action": "delete", "after_days": 90}
    api.call("PUT", "privacy/retention/rules/old", terms | {"time_column": "placed_at", "every_hours": 0})
    api.call("PUT", "privacy/retention/rules/old/enabled")
    source = by_name(planned(api))["customers"]["asset"]
    customers = dataset(source["name"], source["namespace"])
    copy = dataset("contacts", "crm://example.org", ownership={"owners": [{"name": "team:crm"}]})
    api.send(run("sync", 1, [customers], [copy]))
    monkeypatch.setattr(exports, "MOST_ROWS", 2)
    request = approved(api, planned(api, right="access"))
    assert (request["stage"], request["open"]) == ("incomplete", False)
    assert {name for name, it in by_name(request).items() if it["state"]} == {"contacts", "order_lines"}

    archive = export_of(api, request)
    summary, text = in_json(archive, "summary"), archive.read("summary.txt").decode()
    assert summary["complete"] is False
    assert "order_lines could not be read: it has more than 2 of their rows" in text
    assert "contacts could not be read" in text
    about = {it["dataset"].rpartition(".")[2]: it["background"] for it in summary["datasets"]}
    assert about["customers"]["recipients"] == ["contacts, of team:crm"]
    assert about["orders"]["sources"] == [source["name"]]
    assert "Retention: rows are deleted 90 days after placed_at" in text


def test_an_export_with_a_hidden_dataset_is_kept_from_the_officer(sqlite_api, tmp_path):
    api = sqlite_api
    Shop(tmp_path / "shop.db").scanned_by(api)
    request = approved(api, planned(api, right="access"))
    api.call("PUT", f"assets/{by_name(request)['orders']['id']}/visibility", {"users": ["boss"]})
    assert api.with_token("privacy", user="ana").raw("GET", path(request, "export")).status_code == 403
    assert in_json(export_of(api.with_token("privacy", user="boss"), request), "orders")


def test_any_value_can_be_written_and_none_runs_as_a_formula():
    row = {"=name": "=1+1", "debt": Decimal("-1.50"), "photo": b"\x00\xff", "born": date(1815, 12, 10), "none": None}
    row |= {"score": float("nan"), "tags": {1: ["@a"]}, "odd": 'a\ud800,"\n'}
    files = files_of(1, "../../etc/a b.parquet", [row, {"late": "-2+3"}])
    assert list(files) == ["data/001-etc-a-b-parquet.json", "data/001-etc-a-b-parquet.csv"]
    as_json, as_csv = files.values()
    assert json.loads(as_json)[0] == {
        "=name": "=1+1",
        "debt": "-1.5",
        "photo": "00ff",
        "born": "1815-12-10",
        "none": None,
        "score": "NaN",
        "tags": {"1": ["@a"]},
        "odd": 'a?,"\n',
    }
    assert list(csv.reader(io.StringIO(as_csv.decode("utf-8-sig")))) == [
        ["'=name", "debt", "photo", "born", "none", "score", "tags", "odd", "late"],
        ["'=1+1", "-1.50", "00ff", "1815-12-10", "", "NaN", '{"1":["@a"]}', 'a?,"\n', ""],
        [*[""] * 8, "'-2+3"],
    ]
