"""The mock cluster neither compacts nor has settings, so `compacted` and `settings` stand in for the broker there."""

import json
from concurrent.futures import Future
from contextlib import closing
from types import SimpleNamespace

import pytest
from confluent_kafka import KafkaError, KafkaException
from confluent_kafka.admin import ConfigEntry

from dyeline import asset_name
from dyeline.connectors.erasers.registry import eraser_for
from dyeline.connectors.kafka.cluster import Cluster
from dyeline.model.erasure import Sought
from dyeline.model.errors import BadInputError
from dyeline.model.rows import as_text
from dyeline.model.times import DAY, parse_time
from tests.connectors.erasers.suite import ANN, ANNS, EraserSuite, StoreUnderTest, where
from tests.support.kafka import PARTITIONS, kafka_broker

HERS, HIS = (json.dumps({"email": it}).encode() for it in (ANN, "bob@example.org"))
SOUGHT = Sought(ANNS, traces=(ANN,))
WRITTEN_AT = parse_time("2025-03-01", "time")
SPANS = {"retention.ms": 7, "segment.ms": 2, "delete.retention.ms": 1}


@pytest.fixture(scope="module")
def broker():
    with kafka_broker() as it:
        yield it


@pytest.fixture
def compacted(monkeypatch):
    """The eraser reads each topic as the cleaner would leave it: the latest record of each key."""
    read = Cluster.records

    def cleaned(*arguments, **options):
        return iter({(it.partition, it.key): it for it in read(*arguments, **options)}.values())

    monkeypatch.setattr(Cluster, "records", cleaned)


@pytest.fixture
def settings(monkeypatch):
    def give(policy, **changes):
        spans = {name: str(days * DAY // 1000) for name, days in SPANS.items()}
        monkeypatch.setattr(Cluster, "settings", lambda *_: {"cleanup.policy": policy, **spans, **changes})

    return give


@pytest.fixture
def name(broker):
    return broker.new_topic()


@pytest.fixture
def topic(broker, name):
    with closing(eraser_for(broker.url)) as eraser:
        yield eraser.open(asset_name(broker.url, name))


class Records(StoreUnderTest):
    # The suite's purge is the cleaner's work here.
    lacks = frozenset({"anonymise", "schema", "decoding"})

    def __init__(self, broker, topic):
        self.broker, self.topic, self.url, self.name = broker, topic, broker.url, asset_name(broker.url, topic)

    def create(self, columns, rows):
        for row in rows:
            self.append(row)

    def append(self, row):
        record = json.dumps({"id": row["id"]}), json.dumps(row, default=as_text)
        self.broker.write(self.topic, record, partition=row["id"] % PARTITIONS)

    def rows(self):
        latest = {(partition, key): value for partition, key, value in self.broker.read(self.topic)}
        return [json.loads(it) for it in latest.values() if it]

    def everything(self):
        return b"".join(value or b"" for *_, value in self.broker.read(self.topic))


class TestKafka(EraserSuite):
    @pytest.fixture
    def store(self, broker, name, compacted):
        return Records(broker, name)


def test_tombstones_go_where_the_key_was_found_and_records_stay_live_until_compacted(broker, name, topic):
    for partition in (1, 3):
        broker.write(name, (b"k", HERS), partition=partition)
    broker.write(name, (b"k", HIS), partition=2)
    assert (topic.delete(ANNS), topic.delete(ANNS)) == (2, 0)
    assert broker.read(name) == [(1, b"k", HERS), (1, b"k", None), (2, b"k", HIS), (3, b"k", HERS), (3, b"k", None)]
    topic.purge(SOUGHT, force=True)
    found = topic.examine(SOUGHT)
    assert (found.live, found.expires_at) == (2, None)


def test_a_key_whose_latest_record_is_anothers_is_spared(broker, name, topic):
    broker.write(name, (b"k", HERS), (b"k", HIS), (b"j", HERS), (b"j", b"\0\xff"))
    assert (topic.delete(ANNS), len(broker.read(name))) == (0, 4)


def test_anothers_record_that_a_tombstone_overtook_is_written_again(broker, name, topic, monkeypatch):
    broker.write(name, (b"k", HERS))
    write = Cluster.write

    def after_another(cluster, *arguments):
        monkeypatch.setattr(Cluster, "write", write)
        broker.write(name, (b"k", HIS))
        write(cluster, *arguments)

    monkeypatch.setattr(Cluster, "write", after_another)
    topic.delete(ANNS)
    assert [value for *_, value in broker.read(name)] == [HERS, HIS, None, HIS]


def test_a_record_without_a_key_gets_no_tombstone(broker, settings):
    name = broker.new_topic(policy="delete")
    broker.write(name, (None, HERS))
    settings("compact")
    with closing(eraser_for(broker.url)) as eraser:
        topic = eraser.open(asset_name(broker.url, name))
        assert topic.delete(ANNS) == 0
        assert topic.examine(SOUGHT).history == ("records without a key, which no tombstone removes",)


def test_a_topic_that_is_not_compacted_is_dated_by_its_retention(broker, name, topic, settings):
    broker.write(name, (b"k", HERS), timestamp=WRITTEN_AT // 1000)
    settings("delete")
    assert (topic.delete(ANNS), len(broker.read(name))) == (0, 1)
    found = topic.examine(SOUGHT)
    assert (found.live, found.expires_at) == (1, WRITTEN_AT + 9 * DAY)
    assert found.history == ("a topic that is not compacted, until about 2025-03-10",)
    for for_ever in ("-1", str(2**63 - 1)):
        settings("delete", **{"retention.ms": for_ever})
        assert topic.examine(SOUGHT).expires_at is None


@pytest.mark.usefixtures("compacted")
def test_a_tombstone_keeps_a_key_that_is_the_address(broker, name, topic, settings):
    broker.write(name, (ANN, HERS), (ANN, None), timestamp=WRITTEN_AT // 1000)
    settings("compact")
    found = topic.examine(Sought(where("_key", ANN), traces=(ANN,)))
    assert (found.live, found.strays, found.expires_at) == (0, 0, WRITTEN_AT + 3 * DAY)
    assert found.history == ("the keys of tombstones, until about 2025-03-04",)


def test_headers_are_examined_and_avro_is_a_doubt(broker, name, topic):
    broker.write(name, (b"k", HIS), headers={"on-behalf-of": ANN})
    broker.write(name, (b"j", b"\0\0\0\0\7\x02"))
    found = topic.examine(SOUGHT)
    assert (found.live, found.strays) == (0, 1)
    assert found.doubt.startswith("1 records are in a binary format")


def test_records_cannot_be_anonymised(topic):
    with pytest.raises(BadInputError, match="cannot be changed"):
        topic.anonymise(ANNS, ["email"])


def test_settings_are_read_from_the_clients_answer_and_are_unknown_where_denied(broker):
    told, denied = Future(), Future()
    told.set_result({"cleanup.policy": ConfigEntry("cleanup.policy", "compact,delete")})
    denied.set_exception(KafkaException(KafkaError(KafkaError.TOPIC_AUTHORIZATION_FAILED)))
    cluster = Cluster(broker.url)
    cluster._admin = SimpleNamespace(
        list_topics=lambda *_, **__: SimpleNamespace(controller_id=1, brokers={1: None}),
        describe_configs=lambda asked, **_: {it: told if it.name == "open" else denied for it in asked},
    )
    assert (cluster.settings("open"), cluster.settings("closed")) == ({"cleanup.policy": "compact,delete"}, None)
