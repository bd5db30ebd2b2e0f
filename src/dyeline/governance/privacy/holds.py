"""Legal holds: on a person, an asset or a tag, or on one person in some assets."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from dyeline.governance.privacy.plans import Identifier
from dyeline.store.database import Transaction


@dataclass(frozen=True, slots=True)
class Holds:
    def reason_to_keep(self, asset_id: str, tags: Collection[str], person: Sequence[Identifier]) -> str | None:
        """`tags` are those anywhere on the asset, with their parents."""
        return None


def holds_in_force(tx: Transaction) -> Holds:
    return Holds()
