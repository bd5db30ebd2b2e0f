"""What a connector implements for its grants to be read and driven. It knows nothing of users or policies."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Literal, Protocol, runtime_checkable

from dyeline.model.access import Mask
from dyeline.model.names import AssetName

MASKING_SCHEMA = "dyeline_masked"  # ours, in a warehouse that we drive

Key = tuple[str, str]
"""A schema and a table, as the warehouse spells them."""


@dataclass(frozen=True, slots=True)
class Relation:
    key: Key
    asset: AssetName
    columns: Sequence[str]
    is_scanned: bool = True  # if not, it is listed because it shows the rows of one that is
    partition_of: Key | None = None  # the topmost table
    kin: Collection[Key] = ()  # its ancestors and descendants by inheritance, which share its rows
    reads: Mapping[Key, frozenset[str]] = field(default_factory=dict)  # of a view, through other views too
    runs_as_owner: bool = False  # a view whose reader needs no right to what it reads


@dataclass(frozen=True, slots=True)
class Reach:
    """What a role can read of a relation now."""

    columns: Mapping[str, str] = field(default_factory=dict)  # each with the way, such as "a grant to PUBLIC"
    rows: Literal["all", "our_filter", "their_filter"] = "all"
    view: str | None = None  # our masking view, as SQL names it
    view_columns: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True)
class Wanted:
    """What a role should read of a relation."""

    clear: frozenset[str] = frozenset()
    masks: Mapping[str, Mask] = field(default_factory=dict)
    row_filters: Sequence[str] = ()
    is_ceiling: bool = False  # it may read this much, but is not given it


Wishes = Mapping[Key, Mapping[str, Wanted]]
"""By relation, then by role."""


@dataclass(frozen=True, slots=True)
class Step:
    sql: str  # one or more statements
    purpose: str
    tables: Collection[Key] = ()  # with `roles`, whose drift it mends
    roles: Collection[str] = ()
    affects: Sequence[str] = ()  # roles that are not mapped, and whose rights it changes
    refusal: str | None = None  # why this login cannot run it
    only_narrows: bool = False  # so it is safe without the other steps
    is_for_view: bool = False
    secrets: Sequence[str] = field(default=(), repr=False)  # the values of $1, $2, …


@dataclass(frozen=True, slots=True)
class Obstacle:
    """Why no plan can give a role just what it should have."""

    table: Key
    role: str
    reason: str
    sql: str | None = None  # for a person to weigh, since it reaches beyond this table


@dataclass(slots=True)
class Plan:
    steps: list[Step] = field(default_factory=list)
    obstacles: list[Obstacle] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # Relations and roles whose masking view, or whose row filter, is there but is not what it should be.
    stale_views: set[tuple[Key, str]] = field(default_factory=set)
    stale_filters: set[tuple[Key, str]] = field(default_factory=set)


@dataclass(frozen=True, slots=True)
class Finding:
    table: Key
    role: str
    check: str
    outcome: Literal["passed", "failed", "untested"]
    detail: str | None = None


class Survey(Protocol):
    """The grants as of one moment."""

    @property
    def roles(self) -> Mapping[str, bool]:
        """Each with whether it can log in."""

    @property
    def login(self) -> str: ...

    @property
    def relations(self) -> Mapping[Key, Relation]: ...

    def reach(self, role: str, table: Key) -> Reach: ...

    def plan(self, wishes: Wishes, managed: Collection[str]) -> Plan:
        """Changes nothing. `managed` has every role that `wishes` names."""

    def withdrawal(self, role: str, table: Key, columns: Collection[str]) -> Plan:
        """What would take just these columns from just this role."""


@runtime_checkable
class Drivable(Survey, Protocol):
    def teardown(self) -> Plan:
        """Removes our objects, and the grants that would show more without them."""

    def run(self, steps: Sequence[Step]) -> None:
        """They take effect together when the survey ends, unless it ends with an error."""

    def probe(self, role: str, table: Key, wanted: Wanted) -> list[Finding]:
        """Selects as the role. No row's value is returned."""


class Warehouse(Protocol):
    @property
    def can_be_driven(self) -> bool: ...

    @property
    def database(self) -> str:
        """The same for every URL and login of one database."""

    def survey(self, *, to_write: bool = False) -> AbstractContextManager[Survey]:
        """Raises a DyelineError, free of credentials, for any failure of the warehouse."""
