"""Auditing from Trino's event listener, on events that were recorded from a real server."""

import json

import pytest

from tests.support.events import dataset, dataset_event, schema
from tests.support.policies import EXAMPLE, put_policy

TRINO, CUSTOMER = "trino://lake:8080", "tpch.tiny.customer"


@pytest.fixture
def api(sqlite_api):
    columns = schema("custkey", "name", "phone", "nationkey", "acctbal")
    sqlite_api.send(dataset_event(1, dataset(CUSTOMER, TRINO, schema=columns)))
    for column in ("name", "phone"):
        sqlite_api.call("PUT", f"assets/{sqlite_api.asset(CUSTOMER, TRINO)['id']}/tags/pii", column=column)
    sqlite_api.call("PUT", "users/alice", {"roles": ["analyst"]})
    put_policy(sqlite_api, "example", EXAMPLE)
    return sqlite_api


@pytest.fixture
def events(shared_data):
    names = ("masked_select", "denied", "insert")
    return [json.loads((shared_data / "engines" / f"trino_{name}.json").read_bytes()) for name in names]


def recorded(api):
    fields = ("user", "table", "columns", "effect", "mask", "policies")
    return sorted(tuple(it[field] for field in fields) for it in api.get("audit/accesses")["items"])


def test_what_trino_did_is_recorded_even_where_the_policies_now_say_otherwise(api, events):
    for event in events:
        api.with_token("ingest", "decide").call(
            "POST", "trino/events", event, namespace=TRINO, audit=True, exempt="admin"
        )
    assert recorded(api) == [
        ("admin", CUSTOMER, ["name"], "allow", None, ["(exempt in Trino)"]),
        ("alice", CUSTOMER, [], "deny", None, []),
        ("alice", CUSTOMER, ["name"], "allow", None, []),
        ("alice", CUSTOMER, ["phone"], "mask", "hash", ["example"]),
    ]


def test_only_an_enforcement_point_that_asks_for_it_writes_to_the_trail(api, events):
    assert (
        api.with_token("ingest").raw("POST", "trino/events", events[0], namespace=TRINO, audit=True).status_code == 403
    )
    assert api.raw("POST", "trino/events", events[0], audit=True).status_code == 422
    assert api.raw("POST", "trino/events", {"metadata": 7}, namespace=TRINO, audit=True).status_code == 422
    api.call("POST", "trino/events", events[0], namespace=TRINO)
    api.call("POST", "trino/events", {"queryId": "q", "stageId": "q.0", "taskId": "0"}, namespace=TRINO, audit=True)
    assert recorded(api) == []
