import json
from contextlib import closing

import pytest

from dyeline.connectors.registry import connector_for
from dyeline.model.errors import BadInputError, UnavailableError
from tests.connectors.scanning import Scan
from tests.support.listening import free_port
from tests.support.redis import redis_server

ANN = "ann.quill@example.org"
FAMILIES = {
    "ids": (["customer:1", "customer:2", "customer:2:orders"], ["customer:*", "customer:*:orders"]),
    "one key": ([f"session:{ANN}"], ["session:*"]),
    "a bare value": ([ANN, "quill", "555-0100"], ["*"]),
    "a value first": ([f"{ANN}:cart", "quill:cart"], ["*:cart"]),
    "a name that is a word": (["user:page"], ["user:*"]),
    "a name before ids": ([f"orders:quill:{it}" for it in range(9)], ["orders:*:*"]),
    "a shared prefix": ([f"acme:v2:user:{it}" for it in range(5)], ["acme:v2:user:*"]),
    "many first words": ([f"quill{chr(97 + it)}:{n}" for it in range(26) for n in range(5)], ["*:*"]),
    "bytes": ([b"user:\xff\x00"], ["user:*"]),
    "our own note": (["dyeline:rewrites"], []),
}


@pytest.fixture(scope="module")
def shared():
    with redis_server() as server:
        yield server


@pytest.fixture
def server(shared):
    shared.client.flushall()
    return shared


@pytest.mark.parametrize(("keys", "families"), FAMILIES.values(), ids=FAMILIES)
def test_a_familys_name_holds_no_value(server, keys, families):
    server.client.mset(dict.fromkeys(keys, 1))
    with closing(connector_for(server.url)) as connector:
        assert list(Scan(connector).datasets) == families


def test_fields_are_columns_and_are_sampled(server):
    for number in (1, 2):
        server.client.hset(f"customer:{number}", mapping={"email": ANN, "SupportRepId": 3})
    server.client.set("order:7", json.dumps({"total": 1.5, "shipping": {"city": "Oslo"}}))
    with closing(connector_for(server.url)) as connector:
        scan = Scan(connector)
        assert (scan["customer:*"].name.namespace, scan["customer:*"].primary_key) == (server.namespace, ("_key",))
        assert scan.sample("customer:*") == {"_key": ["1", "2"], "email": [ANN] * 2, "SupportRepId": ["3"] * 2}
        assert scan.types("order:*") == {
            "_key": "string",
            "total": "double",
            "shipping": "struct",
            "shipping.city": "string",
        }


def test_fields_that_are_values_are_members(server):
    for number in range(9):
        server.client.hset(f"likes:{number}", mapping={ANN: 1, "quill": 1, "17": 1, "user_17": 1})
    server.client.sadd("subscribers", ANN)
    with closing(connector_for(server.url)) as connector:
        scan = Scan(connector)
        assert scan.columns("likes:*") == ["_key", "_members", "_members.name", "_members.value"]
        assert ANN in scan.sample("likes:*")["_members.name"]
        assert scan.sample("subscribers")["_members.value"] == [ANN]


def test_patterns_in_the_url_choose_the_keys_and_name_their_parts(server):
    server.client.mset({"u_1": "a", "seen:fe80::1": "b", "other:1": "c"})
    with closing(connector_for(f"{server.url}?keys=u_<user_id>,seen:**,none:*")) as connector:
        scan = Scan(connector)
        assert {name: scan.sample(name) for name in scan.datasets} == {
            "u_<user_id>": {"user_id": ["1"], "_value": ["a"]},
            "seen:**": {"_key": ["fe80::1"], "_value": ["b"]},
            "none:*": {"_key": []},
        }


@pytest.mark.parametrize("rest", ["", "127.0.0.1:x", "127.0.0.1/zero", "127.0.0.1?key=a", "127.0.0.1?keys=<a>:<a>"])
def test_a_bad_url_is_refused(rest):
    with pytest.raises(BadInputError):
        connector_for(f"redis://{rest}")


def test_a_wrong_password_is_not_repeated(server):
    with pytest.raises(UnavailableError, match="password was refused") as raised:
        Scan(server.url.replace("//", "//nobody:hunter2@"))
    assert "hunter2" not in str(raised.value)


def test_a_cluster_is_refused():
    with (
        redis_server("--cluster-enabled", "yes", "--cluster-port", str(free_port())) as node,
        closing(connector_for(node.url)) as connector,
        pytest.raises(BadInputError, match="Redis Cluster"),
    ):
        Scan(connector)
