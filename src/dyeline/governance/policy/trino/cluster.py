"""One Trino as the catalog knows it, for the length of one request."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from dyeline.governance.policy.decider import Snapshot
from dyeline.graph.projection.names import load_aliases
from dyeline.graph.queries.finding import Reference
from dyeline.model.access import GuardedTable
from dyeline.model.facts import AliasAdded
from dyeline.model.names import AssetName
from dyeline.model.times import FOREVER
from dyeline.model.viewer import Viewer
from dyeline.store.database import Transaction

# Clients browse through these, and Trino leaves out of them what the user may not read.
METADATA_SCHEMAS = ("jdbc", "metadata")
_AT_A_TIME = 500
_PRESENT_NAMES = """SELECT names.namespace, names.name FROM names
    JOIN spans ON spans.name = names.number JOIN assets ON assets.number = spans.asset
    WHERE names.namespace IN :namespaces AND known_to IS NULL AND until = :forever AND held = 1 AND state = 'live'"""


class TableName(NamedTuple):
    catalog: str
    schema: str
    table: str

    def __str__(self) -> str:
        return ".".join(self)

    @property
    def is_plain(self) -> bool:
        # `orders$files` shows the values of `orders`, but would have none of its tags if a query log made it an asset.
        # And with a dot inside a part, the name would be another table's too.
        return "$" not in self.table and not any("." in part for part in self)

    @property
    def is_metadata(self) -> bool:
        return self.schema == "information_schema" or (self.catalog == "system" and self.schema in METADATA_SCHEMAS)


@dataclass(frozen=True, slots=True)
class Cluster:
    namespace: str
    exempt: frozenset[str]  # service users, to whom no policy applies
    caller: Viewer
    snapshot: Snapshot
    mask_key: bytes

    def table(self, name: TableName) -> GuardedTable | None:
        return self._covered(self.snapshot.table(self._reference(name))) if name.is_plain else None

    def tables(self) -> Iterator[tuple[TableName, GuardedTable]]:
        """The live ones, under each name that they have here."""
        with self.snapshot.store.projections.read() as tx:
            names = [it for it in self._likely_names(tx) if it.is_plain]
        for start in range(0, len(names), _AT_A_TIME):
            wanted = {self._reference(it): it for it in names[start : start + _AT_A_TIME]}
            found = self.snapshot.at_hand(wanted)
            found |= self.snapshot.fetch([it for it in wanted if it not in found])
            yield from ((name, table) for it, name in wanted.items() if (table := self._covered(found[it])))

    def _reference(self, name: TableName) -> Reference:
        return Reference(None, self.namespace, str(name))

    def _covered(self, table: GuardedTable | None) -> GuardedTable | None:
        return table if table and self.caller.reaches(table.name.namespace) else None

    def _likely_names(self, projections: Transaction) -> list[TableName]:
        """Found by following aliases backwards. A more specific alias may lead one of them elsewhere."""
        aliases = load_aliases(projections)
        namespaces = {self.namespace}
        while further := {it.to_namespace for it in aliases if it.namespace in namespaces} - namespaces:
            namespaces |= further
        known = projections.rows(_PRESENT_NAMES, namespaces=sorted(namespaces), forever=FOREVER)
        names = (name for row in known for name in _standing_for(AssetName(*row), aliases))
        here = {name.name.lower() for name in names if name.namespace == self.namespace}
        return sorted(TableName(*name.split(".")) for name in here if name.count(".") == 2)


def _standing_for(name: AssetName, aliases: list[AliasAdded]) -> Iterator[AssetName]:
    """The name, and those that aliases lead to it, each alias once."""
    yield name
    for alias in aliases:
        if alias.to_namespace == name.namespace and name.name.lower().startswith(alias.to_prefix.lower()):
            rest = name.name[len(alias.to_prefix) :]
            if not (alias.exact and rest):
                others = [it for it in aliases if it is not alias]
                yield from _standing_for(AssetName(alias.namespace, alias.prefix + rest), others)
