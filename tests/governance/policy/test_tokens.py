import json
from contextlib import closing

import duckdb
import psycopg
import pytest

from dyeline.audit.accesses import Accesses
from dyeline.cli.session import Session
from dyeline.client.connection import Connection
from dyeline.model.errors import UnavailableError
from tests.governance.stewardship.estate import command_in
from tests.support.policies import EXAMPLE, PEOPLE, guarded_shop, put_policy

TABLE = """CREATE TABLE people (id bigint, "e%mail" text, country text, born date);
    INSERT INTO people VALUES (1, 'zq7xk9w@example.org', 'eu', NULL), (2, 'bob@example.org', 'us', NULL)"""
POLICY = EXAMPLE.replace('"hash"', '"token"').replace("@unmask", '@unmask @row_filter("country = :region")')


class Source:
    """A registered database, whose personal columns an analyst sees as tokens."""

    def __init__(self, api, url, connect):
        self.api, self._connect = api, connect
        with connect() as connection:
            connection.execute(TABLE)
        api.call("POST", "sources", {"url": url})
        (asset,) = api.get("assets", name="people")["items"]
        self._namespace = asset["namespace"]
        for column in ("id", "e%mail", "born"):
            api.call("PUT", f"assets/{asset['id']}/tags/pii", column=column)
        for user, attributes in PEOPLE.items():
            api.call("PUT", f"users/{user}", attributes)
        put_policy(api, "example", POLICY)

    def tokens(self, column="e%mail"):
        query = {
            "user": "analyst-eu",
            "namespace": self._namespace,
            "sql": f'SELECT "{column}" FROM people ORDER BY country',
        }
        with self._connect() as connection:
            return [
                str(it) for (it,) in connection.execute(self.api.call("POST", "sql/authorize", query)["sql"]).fetchall()
            ]


def reverse(api, tokens, **changes):
    body = {"name": "people", "column": "e%mail", "tokens": tokens, "reason": "Ticket 12", "user": "support-eu"}
    return api.raw("POST", "masks/reverse", body | changes)


@pytest.fixture
def source(sqlite_api, tmp_path, request):
    if getattr(request, "param", "duckdb") == "postgres":
        url = request.getfixturevalue("postgres").new_database()
        return Source(sqlite_api, url, lambda: psycopg.connect(url, autocommit=True))
    return Source(
        sqlite_api, f"duckdb:///{tmp_path}/shop.duckdb", lambda: closing(duckdb.connect(tmp_path / "shop.duckdb"))
    )


@pytest.mark.parametrize("source", ["duckdb", "postgres"], indirect=True)
def test_a_token_is_reversed_within_the_users_rows_and_on_record(source, tmp_path):
    api, (ours, abroad) = source.api, source.tokens()
    found = reverse(api, [ours, abroad, "') OR ('1' = '1"]).json()["tokens"]
    assert [it["values"] for it in found] == [["zq7xk9w@example.org"], [], []]
    (record,) = api.get("audit", action="mask.reverse")["items"]
    assert record["detail"].items() >= {"user": "support-eu", "reason": "Ticket 12", "tokens": 3}.items()
    assert "support-eu" in json.dumps(api.get("audit/accesses")["items"][0])
    assert reverse(api, source.tokens("id")[:1], column="ID").json()["tokens"][0]["values"] == ["1"]
    kept = b"".join(it.read_bytes() for it in (tmp_path / "data").rglob("*") if it.is_file())
    assert b"zq7xk9w" not in kept
    assert ours.encode() not in kept


def test_who_may_reverse(source):
    api, tokens = source.api, source.tokens()
    for user in ("analyst-eu", "scientist-us", "nobody"):
        assert reverse(api, tokens, user=user).status_code == 403
    assert len(api.get("audit/accesses", effect="deny")["items"]) == 3
    assert reverse(api.with_token("read", user="analyst-eu"), tokens).status_code == 403
    assert reverse(api.with_token("read", user="support-eu"), tokens, user=None).status_code == 200
    assert reverse(api.with_token("decide", namespaces=["s3://*"]), tokens).status_code == 404


def test_what_cannot_be_reversed(source, monkeypatch):
    api, tokens = source.api, source.tokens()
    assert reverse(api, tokens, reason=" ").status_code == reverse(api, tokens, user=None).status_code == 422
    assert reverse(api, tokens, column="absent").status_code == 404
    assert "has no tokens" in reverse(api, tokens, column="born").text
    guarded_shop(api)
    assert "no registered source" in reverse(api, tokens, name="users", column="email").text

    def fail(*_):
        raise UnavailableError("the disk is full")

    monkeypatch.setattr(Accesses, "write", fail)
    assert reverse(api, tokens).status_code == 503


def test_the_command(source, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(Session, "server", Connection(source.api.http))
    options = ("--column", "e%mail", "--reason", "Ticket 12", "--user", "support-eu")
    result = command_in(tmp_path, capsys)("detokenize", "people", *source.tokens(), *options)
    assert result.status == 1
    assert "zq7xk9w@example.org" in result.out
    assert "(not found)" in result.out
