"""What the policies say of a warehouse's tables, for the users of its roles."""

import re
from collections.abc import Iterable, Iterator, Mapping
from hashlib import blake2b

import msgspec

from dyeline.governance.policy.decider import Snapshot
from dyeline.graph.queries.finding import Reference
from dyeline.model.access import GuardedTable, TableDecision
from dyeline.model.errors import UnavailableError
from dyeline.model.names import AssetName

_UNSTEADY = {
    r"purpose": "ask for a purpose, and a grant has none: they were decided with the purpose ''",
    r"now|hour|weekday": "depend on the time: they were decided for the moment of the sync",
}


class Decisions:
    def __init__(self, snapshot: Snapshot, assets: Iterable[AssetName], mapping: Mapping[str, str]) -> None:
        if snapshot.doubt:
            raise UnavailableError(f"the policies cannot be trusted now, because {snapshot.doubt}")
        self.version, self.mapping, self._policies = snapshot.version, mapping, snapshot.policies
        self._unknown_users = sorted({it for it in mapping.values() if it not in snapshot.users})
        references = {it: Reference(None, it.namespace, it.name) for it in sorted(set(assets))}
        found = snapshot.at_hand(references.values())
        found |= snapshot.fetch([it for it in references.values() if it not in found])
        self.assets = list(references)
        self.tables: dict[AssetName, GuardedTable] = {
            name: table for name, it in references.items() if (table := found[it])
        }
        users = sorted(set(mapping.values()))
        self._decided = {(name, user): snapshot.decide(user, it) for name, it in self.tables.items() for user in users}

    def of(self, role: str, asset: AssetName) -> TableDecision | None:
        """None for an asset that the catalog lacks, or a role with no user."""
        return self._decided.get((asset, self.mapping.get(role, "")))

    @property
    def awaits_tags(self) -> bool:
        return any(it.awaits_tags for it in self.tables.values())

    def fingerprint(self) -> str:
        """Changes if any grant should."""
        hashed = blake2b(msgspec.json.encode(self.mapping), digest_size=16)
        for key, it in self._decided.items():
            shown = [(column.name, v.effect, v.mask) for column, v in zip(it.table.columns, it.verdicts, strict=True)]
            hashed.update(msgspec.json.encode((key, shown, it.row_filters)))
        return hashed.hexdigest()

    def notes(self) -> Iterator[str]:
        for attribute, words in _UNSTEADY.items():
            pattern = re.compile(rf'\bcontext\s*(\.\s*|\[\s*")({attribute})\b')
            if names := sorted(name for name, text in self._policies.items() if pattern.search(text)):
                yield f"These policies {words}: {', '.join(names)}."
        if self._unknown_users:
            yield f"These users are not known, so their roles may read nothing: {', '.join(self._unknown_users)}."
