import io
import json

import pytest

from dyeline.audit.accesses import Accesses
from dyeline.cli.session import Session
from dyeline.client.connection import Connection
from dyeline.model.errors import UnavailableError
from tests.governance.stewardship.estate import command_in
from tests.support.events import DB, dataset, run, schema
from tests.support.policies import CONTACTS, USERS, guarded_shop, put_policy
from tests.support.sql_engines import engine_for


@pytest.fixture
def shop(sqlite_api):
    guarded_shop(sqlite_api)
    return sqlite_api


def ask(api, user, sql, **more):
    return api.call("POST", "sql/authorize", {"user": user, "namespace": DB, "dialect": "postgres", "sql": sql} | more)


def accesses(api):
    return api.get("audit/accesses")["items"]


def test_one_tag_decides_for_each_user_and_for_the_copy(api, request):
    guarded_shop(api)
    with engine_for("duckdb", request) as engine:
        engine.run("ATTACH ':memory:' AS shop; CREATE SCHEMA shop.core; CREATE SCHEMA shop.marts")
        engine.load(USERS, {"id": "integer", "email": "text", "country": "text"}, [(1, "ann@example.org", "de")])
        engine.load(CONTACTS, {"id": "integer", "address": "text"}, [(1, "ann@example.org")])
        query = "SELECT address FROM contacts JOIN core.users ON email = address"
        denied, masked, allowed = (
            ask(api, it, query, dialect="duckdb") for it in ("scientist-us", "analyst-eu", "support-eu")
        )
        assert engine.rows(allowed["sql"]) == [("ann@example.org",)]
        ((shown,),) = engine.rows(masked["sql"])
    assert int(shown, 16)
    assert [it["effect"] for it in (denied, masked, allowed)] == ["deny", "mask", "allow"]
    assert masked["masked"] == [
        {"table": USERS, "column": "email", "mask": "hash"},
        {"table": CONTACTS, "column": "address", "mask": "hash"},
    ]
    assert (denied["sql"], denied["policies"], len(denied["denied"])) == (None, ["example"], 2)
    assert f"{CONTACTS}.address is denied" in denied["reason"]


def test_a_request_has_one_record_and_none_of_its_values(shop, tmp_path):
    assert ask(shop, "scientist-us", "SELECT id, country FROM users")["effect"] == "allow"
    assert accesses(shop) == []
    ask(shop, "support-eu", "SELECT 1 FROM users, contacts WHERE 'zq7xk9w' IN (email, address)", purpose="refund")
    assert len({it["number"] for it in accesses(shop)}) == 1
    assert all(
        it in json.dumps(accesses(shop)) for it in ("support-eu", "refund", "email", "address", "policy_version")
    )
    refused = ["SELECT 'zq7xk9w", 'SELECT id FROM users WHERE email = "zq7xk9w"', "FROM 'zq7xk9w'", "FROM nowhere"]
    assert {ask(shop, "support-eu", it, dialect="duckdb")["effect"] for it in refused} == {"deny"}
    assert len({it["number"] for it in accesses(shop)}) == 5
    assert "nowhere" in json.dumps(accesses(shop))
    assert not any(b"zq7xk9w" in it.read_bytes() for it in tmp_path.rglob("*") if it.is_file())


def test_fail_closed(shop, monkeypatch):
    assert ask(shop, "nobody", "SELECT 1")["reason"] == "the user is not known"
    shop.send(run("load", 2, [], ["shop.core.undescribed"]))
    assert "are not known" in ask(shop, "support-eu", "SELECT count(*) FROM undescribed")["reason"]

    def fail(*_):
        raise UnavailableError("the disk is full")

    monkeypatch.setattr(Accesses, "write", fail)
    found = ask(shop, "support-eu", "SELECT email FROM users")
    assert (found["effect"], found["sql"], found["reason"]) == ("deny", None, "the audit record could not be written")
    assert ask(shop, "support-eu", "SELECT id FROM users")["effect"] == "allow"


def test_names_are_resolved_as_the_engine_would(shop):
    shop.send(run("load", 2, [], [dataset("shop.raw.users", schema=schema(id="integer"))]))

    def table_of(name, **more):
        sql = ask(shop, "support-eu", f"SELECT id FROM {name}", **more)["sql"]
        return sql and sql.split(" FROM ")[-1].partition(" AS ")[0].replace('"', "")

    assert table_of("users") is None
    assert table_of("users", default_db="shop", default_schema="raw") == "shop.raw.users"
    assert table_of("users", default_schema="core") == table_of("CORE.Users", dialect=None) == USERS
    assert table_of("contacts", default_db="shop") == CONTACTS
    assert table_of("contacts", default_db="other") is None
    assert table_of("contacts", default_db="shop", default_schema="core") is None
    assert table_of('core."Users"') is None
    assert table_of('core."Users"', dialect="duckdb") == USERS
    assert table_of(USERS, namespace="postgres://elsewhere:5432") is None


def test_a_row_filter_is_applied_and_reported(shop):
    policy = '@row_filter("country = :region") permit (principal, action, resource) when { resource.name == "plan" };'
    put_policy(shop, "regional", policy)
    found = ask(shop, "analyst-eu", "SELECT count(*) FROM users")
    assert (found["effect"], found["row_filters"]) == ("mask", [{"table": USERS, "condition": "country = 'eu'"}])
    assert """WHERE dyeline_table."country" = 'eu' OFFSET 0""" in found["sql"]


def test_callers_and_bad_requests(shop):
    body = {"user": "analyst-eu", "namespace": DB, "sql": "SELECT 1"}

    def status(api, **changes):
        return api.raw("POST", "sql/authorize", body | changes).status_code

    assert status(shop.with_token("decide")) == 200
    assert status(shop.with_token("read")) == status(shop.with_token("decide", namespaces=["s3://*"])) == 403
    assert status(shop, dialect="klingon") == status(shop, sql=None) == status(shop, namespace=" ") == 422
    assert ask(shop, "analyst-eu", "")["effect"] == "deny"


def test_the_command_prints_the_query_alone(shop, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(Session, "server", Connection(shop.http))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"SELECT email FROM users")))
    dyeline = command_in(tmp_path, capsys)
    masked = dyeline("authorize", "-", "--user", "analyst-eu", "--namespace", DB)
    assert (masked.status, masked.out) == (0, ask(shop, "analyst-eu", "SELECT email FROM users")["sql"] + "\n")
    assert masked.err == f"Masked: {USERS}.email (hash)\n"
    denied = dyeline("authorize", "SELECT * FROM users", "--user", "scientist-us", "--namespace", DB)
    assert (denied.status, denied.out) == (1, "")
    assert "email is denied" in denied.err
