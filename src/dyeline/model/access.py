"""What a user may read of a table, as the parts that enforce it need to know."""

from collections.abc import Iterable
from typing import Literal, get_args

from msgspec import Struct

from dyeline.model.names import AssetName

Effect = Literal["allow", "mask", "deny"]
Mask = Literal["null", "redact", "hash", "token", "year", "domain", "last4"]

MASKS: tuple[Mask, ...] = get_args(Mask)
"""The strictest first."""
EFFECTS: tuple[Effect, ...] = get_args(Effect)
"""The strictest last."""


class Verdict(Struct, frozen=True, cache_hash=True):
    effect: Effect
    mask: Mask | None = None
    policies: tuple[str, ...] = ()  # the names of those that decided it
    reason: str | None = None  # of a denial


def denial(reason: str, policies: Iterable[str] = ()) -> Verdict:
    return Verdict("deny", None, tuple(policies), reason)


UNKNOWN_COLUMN = denial("the column is not known")


class GuardedColumn(Struct, frozen=True, cache_hash=True, gc=False):
    name: str  # a nested field is named by its dotted path
    type: str | None
    tags: frozenset[str]  # with its asset's, its nested fields' and their parents
    unvouched: frozenset[str] = frozenset()  # those of its tags that only a machine has set, and that protect nothing

    @property
    def is_sensitive(self) -> bool:
        return "sensitive" in self.tags

    @property
    def vouched(self) -> frozenset[str]:
        return self.tags - self.unvouched


class GuardedTable(Struct, frozen=True, cache_hash=True, gc=False):
    id: str
    name: AssetName
    columns: tuple[GuardedColumn, ...]
    has_schema: bool  # if not, there may be other columns than these
    owners: frozenset[str] = frozenset()
    owners_are_vouched: bool = True  # set by a person
    domain: str = ""
    awaits_tags: bool = False  # a protective tag is in the log, and may be on its way here

    @property
    def vouched_owners(self) -> frozenset[str]:
        return self.owners if self.owners_are_vouched else frozenset()

    def place_of(self, column: str) -> int | None:
        """If two columns differ only in case, a third spelling is neither."""
        found = [place for place, it in enumerate(self.columns) if it.name == column]
        found = found or [place for place, it in enumerate(self.columns) if it.name.lower() == column.lower()]
        return found[0] if len(found) == 1 else None


class TableDecision(Struct, frozen=True, cache_hash=True, gc=False):
    table: GuardedTable
    verdicts: tuple[Verdict, ...]  # of its columns, in their order
    # Conditions in generic SQL on the table's unmasked columns, with the user's values filled in. A row must meet all.
    row_filters: tuple[str, ...] = ()

    def of(self, column: str) -> Verdict:
        place = self.table.place_of(column)
        return UNKNOWN_COLUMN if place is None else self.verdicts[place]
