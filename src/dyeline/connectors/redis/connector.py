"""Lists the families of keys, with the columns that some keys of each show."""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from zlib import crc32

from dyeline.connectors.documents import Sample
from dyeline.connectors.redis.entries import read_entries
from dyeline.connectors.redis.families import Family, as_name, pattern_of, shared_prefixes
from dyeline.connectors.redis.server import Server
from dyeline.model.errors import UnavailableError
from dyeline.model.names import asset_name
from dyeline.model.ports import Dataset, Unreadable

_KEYS_READ = 500


class Redis:
    def __init__(self, url: str) -> None:
        self._server = Server(url)
        # The keys with the highest checksums: much the same ones at each scan, so that columns do not come and go.
        self._chosen: dict[str, list[tuple[int, bytes]]] = {}

    def scan(self) -> Iterator[Dataset | Unreadable]:
        self._server.check()
        with self._server.reaching():
            self._choose_keys()
        for pattern in sorted(self._chosen):
            name, family = asset_name(self._server.namespace, pattern), Family(pattern)
            try:
                columns = self._sample(family).columns()
            except UnavailableError as error:
                yield Unreadable(error.message, name)
            else:
                yield Dataset(name, columns, primary_key=family.columns)

    def sample(self, dataset: Dataset, rows: int) -> Mapping[str, Sequence[object]]:
        return self._sample(Family(dataset.name.name)).values(dataset.columns, rows)

    def close(self) -> None:
        self._server.close()

    def _choose_keys(self) -> None:
        self._chosen = {it.pattern: [] for it in self._server.named}
        for pattern, key in self._memberships():
            chosen = self._chosen.setdefault(pattern, [])
            (heapq.heappush if len(chosen) < _KEYS_READ else heapq.heappushpop)(chosen, (crc32(key), key))

    def _memberships(self) -> Iterator[tuple[str, bytes]]:
        server = self._server
        for family in server.named:
            yield from ((family.pattern, key) for key in server.scan(family.glob) if family.parts(key) is not None)
        if not server.named:
            prefixes = shared_prefixes(map(as_name, server.scan()))
            yield from ((pattern_of(as_name(key), prefixes), key) for key in server.scan())

    def _sample(self, family: Family) -> Sample:
        keys = sorted({key for _, key in self._chosen.get(family.pattern, ())})
        with self._server.reaching():
            rows = [it.row for it in read_entries(self._server.client, family, keys, whole=False)]
        return Sample(rows, family.columns)
