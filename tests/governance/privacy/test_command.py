"""`dyeline erase` and `dyeline privacy`."""

import io
import json
import re
import zipfile

import deltalake
import pyarrow
import pytest
from pyarrow import parquet

from dyeline.cli.session import Session
from dyeline.client.connection import Connection
from tests.governance.privacy.desk import audited, stored
from tests.governance.stewardship.estate import command_in
from tests.support.privacy import ADA, BEN, Shop, scanned_shop

EMAIL = f"email={ADA}"


@pytest.fixture
def shop(sqlite_api, tmp_path):
    return scanned_shop(sqlite_api, tmp_path)


@pytest.fixture
def dyeline(sqlite_api, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(Session, "server", Connection(sqlite_api.http))
    return command_in(tmp_path, capsys)


def digest_in(result):
    return re.search(r"--plan (\w+)", result.out)[1]


def test_erase_from_nothing_but_a_scan(tmp_path, capsys, monkeypatch):
    dyeline, shop = command_in(tmp_path / "data", capsys), Shop(tmp_path / "shop.db")
    assert dyeline("scan", shop.url).status == 0
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(f"{ADA.upper()}\r\n".encode("utf-8-sig"))))
    result = dyeline("erase", "email=-", "--yes", "--json")
    assert (result.status, [it["state"] for it in json.loads(result.out)["datasets"]]) == (0, ["purged"] * 3)
    assert (shop.ids("customers"), shop.ids("agents")) == ([2, 3], [1, 2])
    assert b"lovelace" not in shop.path.read_bytes().lower()


def test_only_the_plan_that_was_printed_runs(dyeline, shop, sqlite_api):
    before = shop.path.read_bytes()
    plan = dyeline("erase", EMAIL)
    assert (plan.status, digest_in(plan)) == (0, digest_in(dyeline("erase", EMAIL.upper())))
    assert re.search(r"orders +delete +2 ", plan.out)
    assert shop.path.read_bytes() == before

    shop.run("INSERT INTO orders VALUES (13, 1, 5.0)")
    for flags in (["--plan", digest_in(plan)], ["--yes", "--plan", digest_in(plan)], ["--yes", "--plan", ""]):
        refused = dyeline("erase", EMAIL, *flags)
        assert (refused.status, "the plan has changed" in refused.err) == (1, True)
    assert (stored(sqlite_api, "SELECT id FROM privacy_requests"), audited(sqlite_api)) == ([], [])
    assert shop.ids("orders") == [10, 11, 12, 13]

    command = "erase", EMAIL, "--yes", "--plan", digest_in(dyeline("erase", EMAIL))
    done = dyeline(*command)
    assert (done.status, done.out.count("purged"), shop.ids("orders")) == (0, 3, [12])
    assert dyeline(*command) == done
    assert ADA not in plan.out + done.out + done.err

    again = dyeline("erase", EMAIL, "--yes")
    assert (again.status, "was not found in any dataset" in again.out) == (0, True)
    assert re.search(r"This person's request for erasure \w+, received on \S+, is complete", again.out)

    # An old approval says nothing of rows that came later.
    shop.run(f"INSERT INTO customers (id, email) VALUES (4, '{ADA}')")
    assert (dyeline(*command).status, shop.ids("customers")) == (1, [2, 3, 4])
    assert (dyeline("erase", EMAIL, "--yes").status, shop.ids("customers")) == (0, [2, 3])


def test_bad_identifiers_are_refused_and_unusual_ones_match_only_themselves(dyeline, shop):
    for argument in ("email=", "email=*", "email=%", "email=%@example.org", "email=ada", ADA, f"={ADA}"):
        result = dyeline("erase", argument, "--yes")
        assert (result.status, ADA in result.err) == (2, False), argument
    shop.run("INSERT INTO customers (id, email) VALUES (4, 'a_b@x.org'), (5, 'axb@x.org'), (6, 'o''neil@x.org')")
    assert [dyeline("erase", f"email={it}", "--yes").status for it in ("a_b@x.org", "o'neil@x.org")] == [0, 0]
    assert shop.ids("customers") == [1, 2, 3, 5]


def test_running_it_again_finishes_what_a_store_that_was_down_left(dyeline, shop, sqlite_api, tmp_path):
    other = Shop(tmp_path / "other.db").scanned_by(sqlite_api)
    away = other.path.rename(tmp_path / "away")
    first = dyeline("erase", EMAIL, "--yes")
    assert (first.status, "not covered" in first.out, shop.ids("customers")) == (1, True, [2, 3])
    away.rename(other.path)
    second = dyeline("erase", EMAIL, "--yes")
    assert (second.status, other.ids("customers"), other.ids("order_lines")) == (0, [2, 3], [103]), second.out
    assert dyeline("privacy", "list").out == "No requests\n"


def test_running_it_again_carries_on_the_same_request(dyeline, shop, sqlite_api):
    shop.run("CREATE TRIGGER locked BEFORE DELETE ON customers BEGIN SELECT raise(ABORT, 'locked'); END")
    assert (dyeline("erase", EMAIL, "--yes").status, shop.ids("customers")) == (1, [1, 2, 3])
    shop.run("DROP TRIGGER locked")
    assert (dyeline("erase", EMAIL, "--yes", "--purge-now").status, shop.ids("customers")) == (0, [2, 3])
    assert stored(sqlite_api, "SELECT stage FROM privacy_requests") == ["complete"]


def test_running_it_again_takes_in_a_store_that_was_scanned_since(dyeline, shop, sqlite_api, tmp_path):
    shop.run("CREATE TRIGGER locked BEFORE DELETE ON customers BEGIN SELECT raise(ABORT, 'locked'); END")
    assert dyeline("erase", EMAIL, "--yes").status == 1
    shop.run("DROP TRIGGER locked")
    other = Shop(tmp_path / "other.db").scanned_by(sqlite_api)
    again = dyeline("erase", EMAIL, "--yes")
    assert (again.status, shop.ids("customers"), other.ids("customers")) == (0, [2, 3], [2, 3]), again.out
    assert dyeline("privacy", "list").out == "No requests\n"


def test_purge_now_can_be_added_later(dyeline, sqlite_api, tmp_path):
    deltalake.write_deltalake(tmp_path / "lake" / "people", pyarrow.table({"id": [1, 2], "email": [ADA, BEN]}))
    sqlite_api.call("POST", "sources", {"url": str(tmp_path / "lake")})
    first = dyeline("erase", EMAIL, "--yes")
    assert (first.status, "hidden" in first.out) == (1, True), first.out
    second = dyeline("erase", EMAIL, "--yes", "--purge-now")
    assert (second.status, "purged" in second.out) == (0, True), second.out
    left = [parquet.read_table(file)["email"].to_pylist() for file in (tmp_path / "lake").rglob("part-*.parquet")]
    assert left == [[BEN]]


def test_an_officers_day(dyeline, shop, tmp_path):
    def says(*arguments, status=0):
        result = dyeline("privacy", *arguments)
        assert result.status == status, result.err
        return " ".join((result.out + result.err).split())

    def opens(*arguments):
        return json.loads(dyeline("privacy", "open", *arguments, "--json").out)["id"]

    access, late = opens("access", EMAIL), opens("erasure", f"email={BEN}", "--received", "2025-01-31")
    assert f"{late} erasure unverified 2025-01-31 2025-02-28 (overdue)" in says("list")
    assert "is still open" in says("open", "access", EMAIL, status=2)
    assert "(extended)" in says("extend", access, "--reason", "Many stores", "--months", "1")
    assert says("reveal", access) == f"email {ADA}"
    assert "not a request's id" in says("show", ADA, status=2)
    assert "verified At the counter" in says("verify-identity", access, "--how", "At the counter")
    digest = digest_in(dyeline("privacy", "plan", access))
    assert "has changed" in says("approve", access, "--plan", "0" * 32, status=1)
    assert f"dyeline privacy export {access}" in says("approve", access, "--plan", digest)

    says("export", access, file := tmp_path / "ada.zip")
    assert ("summary.txt" in zipfile.ZipFile(file).namelist(), file.stat().st_mode & 0o777) == (True, 0o600)
    assert "File exists" in says("export", access, file, status=2)
    assert "request for access" in says("told", access, "Mailing Ltd", status=2)
    assert "email (destroyed)" in says("refuse", late, "--reason", "Identity not shown")
    assert "was refused" in says("withdraw", late, status=2)
    assert "refused Identity not shown" in says("show", late)
    assert late in says("list", "--all")
    assert shop.ids("customers") == [1, 2, 3]


@pytest.mark.parametrize("table", ["users", "history"])
def test_an_unfinished_request_does_not_answer_for_new_rows(dyeline, sqlite_api, tmp_path, table):
    script = f"""CREATE TABLE {table} (id INTEGER PRIMARY KEY, email TEXT); CREATE TABLE logins (who TEXT);
        INSERT INTO {table} VALUES (1, '{ADA}'), (2, '{BEN}');"""
    site = Shop(tmp_path / "site.db", script).scanned_by(sqlite_api)
    site.run(f"INSERT INTO logins VALUES ('{ADA}')")
    assert (dyeline("erase", EMAIL, "--yes").status, site.ids(table)) == (1, [2])
    site.run(f"INSERT INTO {table} VALUES (3, '{ADA}')")
    dyeline("erase", EMAIL, "--yes")
    assert site.ids(table) == [2]
