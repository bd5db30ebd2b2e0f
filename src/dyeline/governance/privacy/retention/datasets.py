"""What retention asks of the catalog. It sees hidden assets too."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from dyeline.governance.catalog.scans.beliefs import beliefs_of
from dyeline.governance.catalog.tags.marks import InForce, decode_marks
from dyeline.graph.projection.describing import decode_portrait
from dyeline.graph.rules.portraits import Portrait
from dyeline.model.facts import ForeignKey
from dyeline.model.names import AssetName
from dyeline.model.tags import is_protective, with_parents
from dyeline.model.times import FOREVER
from dyeline.store.database import Transaction
from dyeline.store.store import Store

_PAGE = 2_000
_SELECT = """SELECT number, id, kind, state, portrait, marks.body FROM assets
    LEFT JOIN portraits ON portraits.asset = number LEFT JOIN marks ON marks.asset = number"""
_NAMES = f"""SELECT asset, namespace, names.name FROM spans JOIN names ON names.number = spans.name
    WHERE asset IN :numbers AND until = {FOREVER} AND held = 1 AND known_to IS NULL"""


@dataclass(frozen=True)
class Dataset:
    id: str
    kind: str
    state: str
    names: Sequence[AssetName]  # that it has now
    portrait: Portrait
    in_force: InForce

    @cached_property
    def tags(self) -> frozenset[str]:
        """Anywhere on it, with their parents."""
        return frozenset(it for tag in self.in_force.everywhere() for it in with_parents(tag))

    @property
    def may_hold_rows(self) -> bool:
        return self.state != "dropped" and self.kind in ("table", "view", "file", "stream")

    def spelled(self, column: str) -> str | None:
        """As the dataset spells it; None if it has no such column, or several that differ only in case."""
        known = [it.name for it in self.portrait.columns] or self.portrait.column_names()
        alike = [it for it in known if it.lower() == column.lower()]
        return column if column in alike else alike[0] if len(alike) == 1 else None

    def columns_tagged(self, *tags: str) -> list[str]:
        names = (it.name for it in self.portrait.columns)
        return [it for it in names if any(tag in with_parents(own) for own in self.in_force.on(it) for tag in tags)]


class Child(NamedTuple):
    dataset: Dataset
    name: AssetName
    key: ForeignKey


def dataset_with_id(tx: Transaction, asset_id: str) -> Dataset | None:
    numbers = tx.values("SELECT coalesce(merged_into, number) FROM assets WHERE id = :id", id=asset_id)
    return next(_datasets(tx, numbers), None)


def datasets_with_ids(tx: Transaction, asset_ids: Iterable[str]) -> list[Dataset]:
    return list(_datasets(tx, tx.values("SELECT number FROM assets WHERE id IN :ids", ids=asset_ids)))


def datasets_tagged(tx: Transaction, tag: str) -> list[Dataset]:
    return [it for it in _datasets(tx, list(_candidates(tx, tag))) if tag in it.tags]


class Families:
    """The foreign keys within each source, read once."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._children: dict[str, dict[str, list[Child]]] = {}

    def children_of(self, source: str, parent: AssetName) -> list[Child]:
        if source not in self._children:
            self._children[source] = self._read(source)
        return self._children[source].get(parent.key, [])

    def descendants_of(self, source: str, parent: AssetName) -> list[Child]:
        """Each once, by the first key that leads to it."""
        found: dict[str, Child] = {}
        names = [parent]
        for name in names:
            for child in self.children_of(source, name):
                if child.name.key != parent.key and child.name.key not in found:
                    found[child.name.key] = child
                    names.append(child.name)
        return list(found.values())

    def _read(self, source: str) -> dict[str, list[Child]]:
        with self._store.records.read() as tx:
            keys = tx.values("SELECT key FROM scanned WHERE source = :source", source=source)
        children = defaultdict(list)
        with self._store.projections.read() as tx:
            referring = {key: it.asset for key, it in beliefs_of(tx, keys).items() if it.portrait.keys.foreign}
            for dataset in (it for it in _datasets(tx, list(referring.values())) if it.may_hold_rows):
                name = next(it for it in dataset.names if it.key in referring)
                for key in dataset.portrait.keys.foreign:
                    children[key.to.key].append(Child(dataset, name, key))
        return children


def _candidates(tx: Transaction, tag: str) -> Iterator[int]:
    """At least the assets that have the tag. Every protective tag is among the marks."""
    for asset, body in _each(tx, "body", "marks"):
        if any(tag in with_parents(it) for tags in decode_marks(body).depths.values() for it in tags):
            yield asset
    if not is_protective(tag):
        for asset, body in _each(tx, "portrait", "portraits"):
            if any(tag in with_parents(it) for tags in decode_portrait(body).own_tags().values() for it in tags):
                yield asset


def _each(tx: Transaction, column: str, table: str) -> Iterator[tuple[int, bytes]]:
    sql, after = f"SELECT asset, {column} FROM {table} WHERE asset > :after ORDER BY asset LIMIT {_PAGE}", 0
    while rows := tx.rows(sql, after=after):
        yield from rows
        after = rows[-1][0]


def _datasets(tx: Transaction, numbers: Sequence[int]) -> Iterator[Dataset]:
    sql = f"{_SELECT} WHERE number IN :numbers AND merged_into IS NULL ORDER BY name, number"
    names = defaultdict(list)
    for number, *name in tx.rows(_NAMES, numbers=numbers):
        names[number].append(AssetName(*name))
    for number, asset_id, kind, state, drawn, marks in tx.rows(sql, numbers=numbers):
        portrait = decode_portrait(drawn or b"{}")
        yield Dataset(asset_id, kind, state, names[number], portrait, InForce(portrait, decode_marks(marks)))
