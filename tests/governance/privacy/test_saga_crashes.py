"""A real server is killed in the middle of an erasure."""

import signal
import sqlite3
from contextlib import closing, contextmanager

import pytest

from dyeline.governance.catalog.scans.locks import if_free, lock_named
from dyeline.store.database import open_sqlite
from tests.support.api import Server, eventually
from tests.support.privacy import ADA, BEN, CLEO, scanned_shop
from tests.support.sagas import Request, erase, mart_beside, newsletter_run


@contextmanager
def writing_to(shop):
    with closing(sqlite3.connect(shop.path, isolation_level=None)) as db:
        db.execute("BEGIN IMMEDIATE")
        yield


def killed_while_erasing(server, shop, mart, address):
    """The copies cannot be written, so the saga stands between them and their source."""
    officers = [server.api.with_token("privacy", user=name) for name in ("olga", "omar")]
    with writing_to(mart):
        request = erase(officers[0], address)
        digest = server.api.get(f"privacy/requests/{request.id}")["digest"]
        officers[1].call("POST", f"privacy/requests/{request.id}/approval", {"digest": digest})
        eventually(lambda: not shop.rows("SELECT 1 FROM customers WHERE lower(email) = ?", address))
        server.stop(signal.SIGKILL)
        eventually(lambda: has_no_worker(server))
    assert (address,) in mart.rows("SELECT address FROM newsletter")
    return request.id


def has_no_worker(server):
    records = open_sqlite(server.folder / "records.db", "records", durable=False)
    with closing(records), if_free(lock_named(records, "erasures")) as is_free:
        return is_free


def is_complete(server, request_id):
    return eventually(lambda: Request(server.api, request_id).run()["stage"] == "complete")


@pytest.mark.slow
def test_it_resumes_after_a_kill_and_after_an_upgrade_and_then_keeps_watch(tmp_path):
    folder = tmp_path / "data"
    with Server(folder) as server:
        for name in ("olga", "omar"):
            server.api.call("PUT", f"users/{name}", {})
        shop = scanned_shop(server.api, tmp_path)
        mart = mart_beside(server.api, shop)
        first = killed_while_erasing(server, shop, mart, ADA)
    with Server(folder) as server:
        assert is_complete(server, first)
        second = killed_while_erasing(server, shop, mart, BEN)
    with closing(sqlite3.connect(folder / "workflows.db")) as db, db:
        assert db.execute("UPDATE workflow_status SET application_version = '0' WHERE status = 'PENDING'").rowcount
    with Server(folder) as server:
        assert is_complete(server, second)
        mart.run(f"INSERT INTO newsletter VALUES ('{ADA}')")
        server.api.send(newsletter_run(shop, mart))
        eventually(lambda: mart.rows("SELECT address FROM newsletter") == [(CLEO,)])
    assert (shop.ids("customers"), shop.ids("orders"), len(mart.rows("SELECT * FROM contacts"))) == ([3], [], 1)
    ours = [it for it in (*folder.rglob("*"), server.output) if it.is_file()]
    assert not [it for it in ours for name in (b"lovelace", b"okafor") if name in it.read_bytes().lower()]
