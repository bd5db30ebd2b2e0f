"""librdkafka's mock cluster, or the real broker at $TEST_KAFKA (host:port), where topics are made and removed."""

import os
import uuid
from contextlib import closing, contextmanager

from confluent_kafka import OFFSET_BEGINNING, Consumer, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic

PARTITIONS = 4  # as the mock makes them


class Broker:
    def __init__(self, address, *, is_real):
        self.url, self.is_real, self.topics = f"kafka://{address}", is_real, []
        self.config = {"bootstrap.servers": address, "log_level": 0}
        self.producer = Producer(self.config | {"linger.ms": 0})
        self.admin = AdminClient(self.config) if is_real else None

    def new_topic(self, prefix="people", policy="compact"):
        topic = f"{prefix}-{uuid.uuid4().hex}"
        if self.is_real:
            self.admin.create_topics([NewTopic(topic, PARTITIONS, config={"cleanup.policy": policy})])[topic].result()
            self.topics.append(topic)
        self.producer.list_topics(topic, timeout=30)
        return topic

    def write(self, topic, *records, partition=0, **options):
        for key, value in records:
            self.producer.produce(topic, value, key, partition=partition, **options)
        assert self.producer.flush(30) == 0

    def read(self, topic):
        """The partition, key and value of each record."""
        reading = {
            "group.id": "tests",
            "enable.auto.commit": False,
            "enable.partition.eof": True,
            "fetch.wait.max.ms": 5,
        }
        with closing(Consumer(self.config | reading)) as consumer:
            consumer.list_topics(topic, timeout=30)
            consumer.assign([TopicPartition(topic, it, OFFSET_BEGINNING) for it in range(PARTITIONS)])
            records, ended = [], set()
            while len(ended) < PARTITIONS:
                message = consumer.poll(30)
                if message.error():
                    ended.add(message.partition())
                else:
                    records.append((message.partition(), message.key(), message.value()))
        return sorted(records, key=lambda it: it[0])


@contextmanager
def kafka_broker():
    if address := os.environ.get("TEST_KAFKA"):
        broker = Broker(address, is_real=True)
        try:
            yield broker
        finally:
            for removal in broker.admin.delete_topics(broker.topics).values() if broker.topics else ():
                removal.result()
    else:
        host = Producer({"test.mock.num.brokers": 1, "log_level": 0})
        (node,) = host.list_topics(timeout=30).brokers.values()
        yield Broker(f"{node.host}:{node.port}", is_real=False)
