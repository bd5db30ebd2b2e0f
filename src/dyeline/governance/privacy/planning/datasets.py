"""One dataset, as planning sees it. Columns go by their names in lower case."""

import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import msgspec

from dyeline.governance.catalog.classification.rules import vocabulary
from dyeline.governance.catalog.classification.words import words_of
from dyeline.governance.catalog.tags.marks import WHOLE, InForce, Marks
from dyeline.governance.privacy.planning.rules import Role
from dyeline.graph.rules.portraits import Portrait
from dyeline.model.names import AssetName
from dyeline.model.tag_tree import BUILT_IN
from dyeline.model.tags import with_parents

Columns = tuple[str, ...]

HASH_WORDS = frozenset({"hash", "hashed", "sha", "md", "digest"})
_NOT_TEXT = re.compile(r"bool|bit\b|date|time|(tiny|small|big)?int|float|double|real|numeric|decimal", re.IGNORECASE)
# Their ordinary delete or overwrite leaves earlier versions that can still be read.
_WITH_VERSIONS = ("snowflake", "bigquery", "databricks", "unitycatalog", "iceberg", "glue", "arn")


class Reference(NamedTuple):
    """A foreign key, or a link that a rule declares."""

    child: int
    columns: Columns
    parent: int
    to_columns: Columns
    role: Role | None = None  # if a rule says


@dataclass(eq=False)
class Dataset:
    number: int
    id: str
    name: AssetName  # the one that its source knows it by, if it has one
    kind: str
    state: str
    logical: int
    fan_out: int
    is_restricted: bool
    source: str | None
    portrait: Portrait
    marks: Marks

    @property
    def label(self) -> str:
        """For another dataset's step, which an officer may see though this one is hidden from them."""
        return "a restricted dataset" if self.is_restricted else self.name.name

    @property
    def is_live(self) -> bool:
        return self.state == "live"

    @property
    def has_rows(self) -> bool:
        """Whether it stores rows that could be picked out."""
        return self.is_live and self.kind not in ("view", "dashboard", "ml_model", "consumer")

    @property
    def keeps_versions(self) -> bool:
        return self.name.platform.kind in ("file", "stream") or self.name.namespace.startswith(_WITH_VERSIONS)

    @property
    def is_embedded(self) -> bool:
        return self.name.namespace.startswith(("sqlite:", "duckdb:"))

    @cached_property
    def columns(self) -> dict[str, str]:
        """With the spelling of each. Empty if its schema is not known."""
        return {it.name.lower(): it.name for it in self.portrait.columns}

    @cached_property
    def namesakes(self) -> dict[str, str]:
        """By their names without underscores, as `CustomerId` is often copied to `customer_id`."""
        return {it.replace("_", ""): it for it in self.columns}

    @cached_property
    def primary(self) -> Columns:
        return tuple(it.lower() for it in self.portrait.keys.primary)

    @cached_property
    def tags(self) -> InForce:
        return InForce(self.portrait, self.marks)

    @cached_property
    def all_tags(self) -> frozenset[str]:
        return frozenset(parent for tag in self.tags.everywhere() for parent in with_parents(tag))

    @cached_property
    def personal(self) -> frozenset[str]:
        """The columns with a personal tag, and WHOLE if it has one itself."""
        return frozenset(column for column, tags in self.marks.depths.items() if any(map(_is_personal, tags)))

    def as_view_of(self, other: "Dataset") -> "Dataset":
        """For another name of the same rows, which needs no step of its own."""
        portrait = msgspec.structs.replace(self.portrait, columns=other.portrait.columns)
        return replace(self, kind="view", portrait=portrait)

    def is_personal(self, column: str) -> bool:
        return column in self.personal or WHOLE in self.personal

    def spelled(self, columns: Columns) -> Columns:
        return tuple(self.columns.get(it, it) for it in columns)

    def is_nested(self, column: str) -> bool:
        return "." in column and column.partition(".")[0] in self.columns

    def tagged(self, tag: str, *, doubtfully: bool = False) -> list[str]:
        found = {column for column, tags in self.marks.depths.items() if any(tag in with_parents(it) for it in tags)}
        if doubtfully:
            found |= {it.column.lower() for it in self.portrait.open_findings() if tag in with_parents(it.tag)}
        return sorted(found - {WHOLE})

    def holding(self, kind: str) -> list[str]:
        """The columns that may hold such identifiers. A name or a doubt is enough, since only a match will count."""
        found = {column for tag in tags_for(kind) for column in self.tagged(tag, doubtfully=True)}
        if kind == "email":
            found |= {it.name.lower() for it in self.portrait.columns if _names_address(it.name)}
            found -= {it.name.lower() for it in self.portrait.columns if not may_be_text(it.type)}
        return sorted(it for it in found if it in self.columns or not self.columns)

    @cached_property
    def addresses(self) -> list[str]:
        return self.holding("email")

    def words(self, column: str) -> frozenset[str]:
        return words_in(self.columns.get(column, column))


@lru_cache(maxsize=256)
def tags_for(kind: str) -> tuple[str, ...]:
    return tuple(tag for tag in BUILT_IN if _is_personal(tag) and tag.endswith(f".{kind}"))


@lru_cache(maxsize=65_536)
def words_in(name: str) -> frozenset[str]:
    return frozenset(words_of(name))


def may_be_text(type_: str | None) -> bool:
    return not _NOT_TEXT.match(type_ or "")


def _names_address(column: str) -> bool:
    words = words_in(column)
    return not words.isdisjoint(("email", "mail")) and words.isdisjoint(vocabulary().about | vocabulary().flags)


def _is_personal(tag: str) -> bool:
    return tag.partition(".")[0] in ("pii", "phi")
