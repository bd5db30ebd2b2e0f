"""A job may name a folder where a scan lists the files in it, or one part where a scan lists the folder."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from dyeline.governance.privacy.planning.datasets import Dataset
from dyeline.model.names import AssetName

Listing = Callable[[str, AssetName], list[AssetName] | None]
"""What lies in a folder of a source now, if that can be told."""


class Overlap(NamedTuple):
    """Connected datasets that have rows which also go by another name."""

    datasets: list[Dataset]
    is_whole: bool  # whether they have all its rows


class Folders:
    def __init__(self, connected: Iterable[Dataset], listing: Listing) -> None:
        self._listing = listing
        self._named = {it.name: it for it in connected if it.has_rows and it.name.platform.kind == "file"}
        self._inside: dict[AssetName, list[Dataset]] = {}
        for name, dataset in self._named.items():
            self._inside.setdefault(_parent(name), []).append(dataset)

    @property
    def namespaces(self) -> set[str]:
        return {it.namespace for it in self._named}

    def overlaps(self, names: Iterable[tuple[int, AssetName]]) -> Iterator[tuple[int, Overlap]]:
        return ((number, it) for number, name in names if (it := self._as_folder(name) or self._as_part(name)))

    def _as_folder(self, name: AssetName) -> Overlap | None:
        """Files with different columns are different tables, and the same key in each may be someone else's."""
        files = self._inside.get(name, [])
        alike = [*files, self._named[name]] if name in self._named else files
        if not files or len({frozenset(it.columns) for it in alike}) > 1 or not files[0].source:
            return None
        there = None if name in self._named else self._listing(files[0].source, name)
        return Overlap(files, there is not None and all(it in self._named for it in there))

    def _as_part(self, name: AssetName) -> Overlap | None:
        whole = None if name in self._named else self._named.get(_parent(name))
        return Overlap([whole], is_whole=True) if whole and _is_part(name) else None


def _is_part(name: AssetName) -> bool:
    # These need the extra `lake`, which is there once a folder has been scanned.
    from dyeline.connectors.lakes.formats import format_named
    from dyeline.connectors.lakes.layout import is_generated

    leaf = name.name.rpartition("/")[2]
    return format_named(leaf) is not None and is_generated(leaf)


def _parent(name: AssetName) -> AssetName:
    return AssetName(name.namespace, name.name.rpartition("/")[0])
