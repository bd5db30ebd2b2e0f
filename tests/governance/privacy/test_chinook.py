"""One of Chinook's customers is erased from six real stores, by a server that is killed in the middle."""

import json
import os
import signal
import sqlite3
from contextlib import closing, suppress
from datetime import UTC, datetime

import pytest

from benchmarks.memory import family
from dyeline.cli.main import main
from tests.support.api import Server, eventually
from tests.support.aws import NO_REAL_CLOUD
from tests.support.chinook import Chinook, copy, in_delta, in_iceberg, in_redis, in_sqlite, on_s3, sha256
from tests.support.postgres import PostgresServer
from tests.support.redis import PERSISTENT, redis_server
from tests.support.sagas import Request, erase
from tests.support.seaweed import seaweed_server

pytestmark = pytest.mark.slow

# His address sorts first, so statistics keep it. His support agent is employee 4, and there is a customer 4 too.
CUSTOMER, ADDRESS = 32, "aaronmitchell@yahoo.ca"
# Iceberg's manifests keep only the first 16 characters.
TRACES = ADDRESS[:16].encode(), sha256(ADDRESS).encode()


@pytest.fixture
def stores(shared_data, postgres, monkeypatch):
    for name, value in NO_REAL_CLOUD.items():
        monkeypatch.setenv(name, value)
    # A server of its own, since another test's open transaction would keep dead rows alive.
    with PostgresServer() as own, seaweed_server() as aws, redis_server(*PERSISTENT) as redis:
        yield Chinook(own, shared_data / "warehouse/chinook/Chinook_PostgreSql.sql"), aws, redis


def copied_and_scanned(server, folder, chinook, aws, redis):
    """Every dataset, by a short name."""
    s3, bucket, tables = aws.client("s3"), aws.new_bucket(), chinook.tables()
    s3.put_bucket_versioning(Bucket=bucket, VersioningConfiguration={"Status": "Enabled"})
    customer, lowered = tables["customer"], ("email", str.lower)
    crm = in_sqlite(folder / "crm.db", "leads")
    jobs = {
        "sqlite": (customer, crm, {"ref": "customer_id", "reach": lowered, "rep": "support_rep_id"}),
        "s3": (customer, on_s3(s3, bucket, "exports"), {"login": "email", "land": "country"}),
        "s3 hashed": (crm, on_s3(s3, bucket, "audience"), {"token": ("reach", sha256)}),
        "delta": (customer, in_delta(folder / "lake/mailing"), {"sent_to": lowered, "land": "country"}),
        "delta keyed": (
            tables["invoice"],
            in_delta(folder / "lake/sales"),
            {"buyer": "customer_id", "at": "billing_city"},
        ),
        "iceberg": (customer, in_iceberg(folder / "ice", "club.members"), {"member": "customer_id", "handle": lowered}),
        "redis": (crm, in_redis(redis, "customer"), {"id": "ref", "contact": "reach"}),
    }
    copies = {name: copy(server.url, source, target, **columns) for name, (source, target, columns) in jobs.items()}
    for url in (
        *(chinook.url, f"sqlite:///{folder}/crm.db", f"s3://{bucket}?endpoint={aws.endpoint}"),
        *(str(folder / "lake"), f"iceberg+sqlite:///{folder}/ice/catalog.db", redis.url),
    ):
        assert server.api.call("POST", "sources", {"url": url})["state"] == "complete"
    eventually(lambda: server.api.get("status")["pending"] == 0)
    return tables | copies


def contents(datasets, leaving_out=lambda name, row: False):
    return {
        name: sorted(repr(sorted(row.items())) for row in it.rows() if not leaving_out(name, row))
        for name, it in datasets.items()
    }


def everyone_elses(datasets):
    invoices = {it["invoice_id"] for it in datasets["invoice"].rows() if it["customer_id"] == CUSTOMER}

    def is_his(name, row):
        if name == "invoice_line":
            return row["invoice_id"] in invoices
        return CUSTOMER in (row.get("customer_id"), row.get("buyer")) or has_trace(repr(row).encode())

    return contents(datasets, is_his)


def has_trace(content):
    return any(trace in content.lower() for trace in TRACES)


def with_traces(datasets):
    return {name for name, it in datasets.items() if any(map(has_trace, it.files()))}


def kill_in_the_middle(server, crm_path, datasets):
    """The SQLite copy is locked, so the saga cannot finish before it is killed."""
    for name in ("olga", "omar"):
        server.api.call("PUT", f"users/{name}", {})
    olga, omar = (server.api.with_token("privacy", user=name) for name in ("olga", "omar"))
    request = erase(olga, ADDRESS)
    digest = omar.get(f"privacy/requests/{request.id}")["digest"]
    with closing(sqlite3.connect(crm_path, isolation_level=None)) as db:
        db.execute("BEGIN IMMEDIATE")
        omar.call("POST", f"privacy/requests/{request.id}/approval", {"digest": digest})
        eventually(lambda: not has_trace(repr(datasets["customer"].rows()).encode()), 120)
        for pid in family(server.process.pid):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        assert server.process.wait() == -signal.SIGKILL
    assert has_trace(repr(datasets["sqlite"].rows()).encode())
    return request.id


def settled_certificate(api, request_id, datasets):
    """With the line of each dataset that it lists, by the short name."""

    def is_settled():
        run = Request(api, request_id).run()
        return not run["pending"] and all(it["state"] not in (None, "waiting") for it in run["steps"])

    eventually(is_settled, 180)
    certificate = api.get(f"privacy/requests/{request_id}/certificate")
    names = {(it.namespace, it.name): name for name, it in datasets.items()}
    return certificate, {names[it["namespace"], it["name"]]: it for it in certificate["datasets"]}


def status_of_verifying(certificate, key, path):
    path.write_text(json.dumps(certificate))
    with pytest.raises(SystemExit) as ended:
        main(["certificate", "verify", str(path), "--public-key", key])
    return ended.value.code or 0


def test_a_customer_is_erased_everywhere_through_a_kill(stores, tmp_path):
    folder = tmp_path / "data"
    with Server(folder) as server:
        datasets = copied_and_scanned(server, tmp_path, *stores)
        server.api.call("PUT", "privacy/rules", {"text": "purge_after: 60d"})
        addressed = {"customer", "sqlite", "s3", "s3 hashed", "delta", "iceberg", "redis"}
        assert with_traces(datasets) == addressed
        before, others = contents(datasets), everyone_elses(datasets)
        his = {name: count for name in datasets if (count := len(before[name]) - len(others[name]))}
        assert his == dict.fromkeys(addressed, 1) | {"invoice": 7, "invoice_line": 38, "delta keyed": 7}
        request_id = kill_in_the_middle(server, tmp_path / "crm.db", datasets)

    with Server(folder) as server:
        first, lines = settled_certificate(server.api, request_id, datasets)
        assert contents(datasets) == others
        assert {name: it["rows"] for name, it in lines.items() if it["rows"]} == his
        hidden = {name for name, it in lines.items() if it["state"] != "purged"}
        assert {lines[name]["state"] for name in hidden} == {"hidden"}, lines
        assert all(datetime.fromisoformat(lines[name]["until"]) > datetime.now(UTC) for name in hidden)
        assert {"s3", "s3 hashed", "delta", "iceberg"} <= with_traces(datasets) <= hidden
        assert not first["complete"]

        Request(server.api.with_token("privacy", user="omar"), request_id).resume(purge_now=True)
        last, lines = settled_certificate(server.api, request_id, datasets)
        key = server.api.get("privacy/certificate-key")["public_key"]

    assert {it["state"] for it in lines.values()} == {"purged"}, lines
    assert (last["complete"], last["gaps"]) == (True, [])
    assert with_traces(datasets) == set()
    assert contents(datasets) == others
    assert any("write-ahead" in it.lower() for it in lines["customer"]["not_examined"])

    path = tmp_path / "certificate.json"
    assert [status_of_verifying(it, key, path) for it in (first, last, first | {"complete": True})] == [0, 0, 1]
    ours = [it for it in (*folder.rglob("*"), server.output, path) if it.is_file()]
    assert [it for it in ours if has_trace(it.read_bytes())] == []
