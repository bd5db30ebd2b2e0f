import json
import traceback
import zlib
from contextlib import ExitStack, closing

import pytest

from dyeline import asset_name
from dyeline.connectors.erasers.redis.eraser import Keys
from dyeline.connectors.erasers.registry import eraser_for
from dyeline.model.erasure import Sought
from dyeline.model.errors import BadInputError, UnavailableError
from dyeline.model.rows import as_text
from dyeline.model.times import now
from tests.connectors.erasers.suite import ANN, ANNS, EraserSuite, StoreUnderTest, where
from tests.support.redis import PERSISTENT, redis_server

BOB = "bob@example.org"


@pytest.fixture(scope="module")
def shared():
    with redis_server(*PERSISTENT) as server:
        yield server


@pytest.fixture
def server(shared):
    shared.client.flushall()
    return shared


@pytest.fixture
def family():
    with ExitStack() as stack:

        def open_family(server, pattern, url=None):
            eraser = stack.enter_context(closing(eraser_for(url or server.url)))
            return eraser.open(asset_name(server.namespace, pattern))

        yield open_family


class Hashes(StoreUnderTest):
    lacks = frozenset({"schema"})

    def __init__(self, server):
        self.server, self.client, self.url = server, server.client, server.url
        self.name = asset_name(server.namespace, "people:<id>")

    def create(self, columns, rows):
        for row in rows:
            self.append(row)
        self.client.save()

    def append(self, row):
        self.write(f"people:{row['id']}", {name: as_text(it) for name, it in row.items() if it is not None})

    def write(self, key, fields):
        self.client.hset(key, mapping=fields)

    def rows(self):
        found = map(self.client.hgetall, self.client.keys("people:*"))
        return [{name.decode(): value.decode() for name, value in it.items()} for it in found]

    def everything(self):
        return self.server.files()


class Documents(Hashes):
    def write(self, key, fields):
        self.client.set(key, json.dumps(fields))

    def rows(self):
        return [json.loads(self.client.get(key)) for key in self.client.keys("people:*")]


class TestRedis(EraserSuite):
    @pytest.fixture(params=[Hashes, Documents])
    def store(self, request, server):
        return request.param(server)


def erased():
    return Sought(ANNS, traces=(ANN,), erased_at=now())


def test_a_keys_text_is_never_a_pattern(server, family):
    server.client.mset({"a[1]?:*": 1, "a[1]?:x": 2, "a1b:*": 3, b"a[1]?:\xff": 4})
    keys = family(server, "a[1]?:*")
    assert (keys.delete(where("_key", "*")), keys.count(where("_value", "2", "3", "4"))) == (1, 2)
    assert server.client.dbsize() == 3


def test_a_family_does_not_reach_into_another(server, family):
    others = ["invoice:1", "customer:1:orders", *(f"acme:{it}" for it in range(5))]
    server.client.mset(dict.fromkeys([*others, f"{ANN}:1", "customer:1"], ANN))
    assert [family(server, it).delete(where("_value", ANN)) for it in ("*:*", "customer:*")] == [1, 1]
    assert sorted(server.client.keys()) == sorted(it.encode() for it in others)


@pytest.mark.parametrize("after_reading", [1, 2])
def test_a_key_that_becomes_anothers_is_spared(server, family, monkeypatch, after_reading):
    for number in (1, 2):
        server.client.hset(f"customer:{number}", "email", ANN)
    read, readings = Keys._entries, []

    def read_then_write(self, keys):
        yield from read(self, keys)
        readings.append(keys)
        if len(readings) == after_reading:
            server.client.hset("customer:1", "email", BOB)

    monkeypatch.setattr(Keys, "_entries", read_then_write)
    assert family(server, "customer:*").delete(ANNS) == 1
    assert server.client.keys() == [b"customer:1"]


def test_anonymising_keeps_the_time_to_live_and_the_other_fields(server, family):
    document = '{"sum":1.10,"big":123456789012345678901234567890,"to":[{"email":%s,"n":1e400}]}'
    server.client.set("order:1", document % json.dumps(ANN), ex=900)
    server.client.hset("order:2", mapping={"to.email": ANN, "sum": 2})
    server.client.expire("order:2", 900)
    orders = family(server, "order:*")
    assert orders.anonymise(where("_key", "1", "2"), ["to.email"]) == 2
    assert server.client.get("order:1").decode() == document % "null"
    assert server.client.hgetall("order:2") == {b"sum": b"2"}
    assert min(map(server.client.ttl, ("order:1", "order:2"))) > 0
    with pytest.raises(BadInputError, match="part of the key's name"):
        orders.anonymise(where("_key", "1"), ["_key"])


def test_members_are_examined_to_the_last_page_and_never_select_their_key(server, family):
    members, client = [*(f"m{it}" for it in range(1200)), ANN], server.client
    client.sadd("list:1", *members)
    client.rpush("list:2", *members)
    client.zadd("list:3", dict.fromkeys(members, 1))
    client.hset("list:4", mapping=dict.fromkeys(members, 1))
    with client.pipeline() as pipeline:
        for member in members:
            pipeline.xadd("list:5", {"to": member})
        pipeline.sadd("list:6", ANN).set(f"list:{ANN}", 1).execute()
    lists = family(server, "list:*")
    assert lists.delete(where("_members.value", ANN)) == 0
    found = lists.examine(erased())
    assert (found.live, found.strays, found.doubt) == (0, 7, None)


def test_a_binary_value_is_a_doubt(server, family):
    server.client.set("session:1", zlib.compress(ANN.encode() * 9))
    assert "1 keys hold binary values" in family(server, "session:*").examine(erased()).doubt


def test_a_rewrite_that_began_before_the_delete_does_not_count(family):
    with redis_server(*PERSISTENT, "--rdb-key-save-delay", "100000") as server:
        server.client.hset("customer:1", "email", ANN)
        customers = family(server, "customer:*")
        customers.purge(erased(), force=False)
        server.client.bgrewriteaof()
        customers.delete(ANNS)
        sought = erased()
        assert len(customers.examine(sought).history) == 2
        assert ANN.encode() in server.files()
        customers.purge(sought, force=False)
        assert customers.examine(sought).history == ()
        assert ANN.encode() not in server.files()


def test_no_dump_is_made_where_there_was_none_but_one_made_by_hand_is_rewritten(family):
    with redis_server() as server:
        server.client.hset("customer:1", "email", ANN)
        customers = family(server, "customer:*")
        customers.purge(sought := erased(), force=True)
        assert (server.files(), customers.examine(sought).history) == (b"", ())
        server.client.save()
        customers.delete(ANNS)
        sought = erased()
        assert customers.examine(sought).history == ("the dump, until it is rewritten",)
        customers.purge(sought, force=False)
        assert ANN.encode() not in server.files()


def test_a_failed_rewrite_is_not_taken_for_done(family):
    with redis_server("--save", "3600 1", "--stop-writes-on-bgsave-error", "no") as server:
        (server.folder / "dump.rdb").mkdir()
        customers = family(server, "customer:*")
        with pytest.raises(UnavailableError, match="could not rewrite the dump"):
            customers.purge(sought := erased(), force=False)
        assert customers.examine(sought).history


def test_only_force_empties_the_slow_log(family):
    with redis_server("--slowlog-log-slower-than", "0") as server:
        server.client.get(f"customer:{ANN}")
        customers = family(server, "customer:*")
        customers.purge(erased(), force=False)
        assert customers.examine(erased()).history == ("the slow log",)
        customers.purge(erased(), force=True)
        assert customers.examine(erased()).history == ()


def test_denied_commands_are_a_doubt_and_quote_no_key(server, family):
    server.client.execute_command("ACL", "SETUSER", "reader", "on", ">secret", "~*", "+@read")
    server.client.hset(f"customer:{ANN}", "email", ANN)
    customers = family(server, "customer:*", server.url.replace("//", "//reader:secret@"))
    found = customers.examine(erased())
    assert found.live == 1
    assert "denied" in found.doubt
    with pytest.raises(UnavailableError, match="permission denied") as raised:
        customers.delete(ANNS)
    assert ANN not in "".join(traceback.format_exception(raised.value))


def test_replicas_are_waited_for_and_named_but_not_erased_from(family):
    with (
        redis_server("--repl-diskless-sync-delay", "0") as primary,
        redis_server("--replicaof", "127.0.0.1", str(primary.port)) as replica,
    ):
        primary.client.hset("customer:1", "email", ANN)
        while not replica.client.exists("customer:1"):
            primary.client.wait(1, 100)
        with pytest.raises(UnavailableError, match="it is a replica"):
            family(replica, "customer:*").delete(ANNS)
        customers = family(primary, "customer:*")
        customers.delete(ANNS)
        customers.purge(sought := erased(), force=False)
        found = customers.examine(sought)
        assert (found.history, replica.client.exists("customer:1")) == ((), 0)
        assert "the files and slow logs of its 1 replicas" in found.unexamined
