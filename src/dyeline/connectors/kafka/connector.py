"""Lists topics, with the fields of their newest records."""

import re
from collections.abc import Iterator, Mapping, Sequence

from dyeline.connectors.documents import Sample
from dyeline.connectors.kafka.cluster import Cluster
from dyeline.model.errors import UnavailableError
from dyeline.model.names import asset_name
from dyeline.model.ports import Dataset, Unreadable

_RECORDS_READ = 500
_INTERNAL = re.compile(r"__.*|_schemas|_confluent.*|_redpanda.*")


class Kafka:
    """It is not `Bounded`: a broker leaves out the topics that the login may not describe."""

    def __init__(self, url: str) -> None:
        self._cluster = Cluster(url)
        self._last: tuple[str, Sample] | None = None  # a topic is usually sampled just after it is listed

    def scan(self) -> Iterator[Dataset | Unreadable]:
        self._last = None
        with self._cluster.reaching():
            topics = [it for it in self._cluster.topics() if not _INTERNAL.fullmatch(it)]
        for absent in self._cluster.chosen.unmatched(topics):
            yield Unreadable(f"there is no topic {absent}, or this login may not see it")
        for topic in filter(self._cluster.chosen.__contains__, topics):
            name = asset_name(self._cluster.namespace, topic)
            try:
                columns = self._sample(topic).columns()
            except UnavailableError as error:
                yield Unreadable(error.message, name)
            else:
                yield Dataset(name, columns)

    def sample(self, dataset: Dataset, rows: int) -> Mapping[str, Sequence[object]]:
        return self._sample(dataset.name.name).values(dataset.columns, rows)

    def close(self) -> None:
        self._last = None
        self._cluster.close()

    def _sample(self, topic: str) -> Sample:
        if self._last is None or self._last[0] != topic:
            with self._cluster.reaching():
                self._last = topic, Sample([it.row for it in self._cluster.newest(topic, _RECORDS_READ)])
        return self._last[1]
