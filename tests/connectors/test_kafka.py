import json
from contextlib import closing

import pytest
from confluent_kafka import Consumer, TopicPartition

from dyeline.connectors.registry import connector_for
from dyeline.model.errors import BadInputError, UnavailableError
from tests.connectors.scanning import Scan
from tests.support.kafka import kafka_broker

ANN = "ann.quill@example.org"


@pytest.fixture(scope="module")
def broker():
    with kafka_broker() as it:
        yield it


def test_topics_have_the_fields_of_their_keys_and_values(broker):
    topics = people, framed, avro, empty, _ = [broker.new_topic(it) for it in ("a", "b", "c", "d", "__own")]
    broker.write(people, ('{"id": 1}', json.dumps({"user": {"email": ANN}, "count": {ANN: 2}})), partition=3)
    broker.write(framed, (ANN, b'\0\0\0\0\7{"total": 1.5}'))
    broker.write(avro, (b"\0\0\0\1", b"\0\0\0\0\7\x02\xff"))
    with closing(connector_for(f"{broker.url}?topics={','.join(topics)}")) as connector:
        scan = Scan(connector)
        assert list(scan.datasets) == [people, framed, avro, empty]
        assert scan[people].name.namespace == broker.url
        members = ["count._members", "count._members.name", "count._members.value"]
        assert scan.columns(people) == ["id", "user", "user.email", "count", *members]
        assert scan.sample(people)["user.email"] == [ANN]
        assert scan.types(framed) == {"_key": "string", "total": "double"}
        assert (scan.types(avro), scan.columns(empty)) == ({"_key": "binary", "_value": "binary"}, [])
    with closing(Consumer(broker.config | {"group.id": "dyeline"})) as consumer:
        assert consumer.committed([TopicPartition(people, 3)], timeout=30)[0].offset < 0


def test_a_missing_topic_makes_the_scan_partial(broker):
    assert "no topic absent" in Scan(f"{broker.url}?topics=absent").unreadable[None]


def test_a_failed_login_is_not_repeated(broker):
    login = "security.protocol=sasl_plaintext&sasl.mechanism=PLAIN&sasl.username=nobody&sasl.password=hunter2"
    with closing(connector_for(f"{broker.url}?timeout=1&{login}")) as connector:
        with pytest.raises(UnavailableError, match="could not use kafka://") as raised:
            Scan(connector)
        assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("rest", ["", "user:secret@127.0.0.1", "127.0.0.1/topic", "127.0.0.1?group.id=shop"])
def test_a_bad_url_is_refused(rest):
    with pytest.raises(BadInputError):
        connector_for(f"kafka://{rest}")
