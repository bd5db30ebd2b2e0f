"""What erasing needs to know of a table."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from dyeline.connectors.databases.backend import Relation
from dyeline.model.errors import BadInputError

Kind = Literal["text", "integer", "number", "boolean", "date", "time", "uuid", "binary", "json", "other"]
_KINDS: dict[Kind, str] = {
    "text": r"(n?(var)?char(acter)?2?|character varying|bpchar|(tiny|medium|long|ci|n)?text|string)",
    "integer": r"u?(tiny|small|medium|big|huge)?int(eger|\d+)?",
    "number": r"numeric|decimal|number|real|float\d*|double( precision)?",
    "boolean": r"bool(ean)?",
    "date": r"date",
    "time": r"timestamp.*|(small)?datetime.*",
    "uuid": r"uuid",
    "binary": r"bytea|bytes|(tiny|medium|long)?blob|(var)?binary",
    "json": r"jsonb?",
}


def kind_of_type(name: str) -> Kind:
    plain = re.sub(r"\([\d, ]*\)| unsigned| zerofill| collate .*", "", name.lower()).strip()
    is_list = plain.endswith("]")
    return next((kind for kind, names in _KINDS.items() if not is_list and re.fullmatch(names, plain)), "other")


@dataclass(frozen=True, slots=True)
class Field:
    name: str
    sql: str  # its name, quoted
    type: str
    kind: Kind

    @property
    def width(self) -> int | None:
        written = re.search(r"\((\d+)\)", self.type)
        return int(written[1]) if written else None


@dataclass(frozen=True, slots=True)
class Constraints:
    """Names of columns."""

    required: frozenset[str] = frozenset()
    unique: frozenset[str] = frozenset()  # alone or with others
    generated: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True)
class Referrer:
    """A foreign key, seen from the table that it points at."""

    schema: str
    table: str
    columns: tuple[str, ...]
    to_columns: tuple[str, ...]
    on_delete: str  # as SQL spells it
    is_required: bool  # its rows cannot exist without those that they point at


@dataclass(frozen=True, slots=True)
class Table:
    relation: Relation
    sql: str  # its full name, quoted
    fields: tuple[Field, ...]

    @property
    def name(self) -> str:
        return self.relation.name

    def field(self, name: str) -> Field:
        """Lineage may spell a name in another letter case than the database does."""
        found = [it for it in self.fields if it.name == name]
        found = found or [it for it in self.fields if it.name.lower() == name.lower()]
        if len(found) != 1:
            raise BadInputError(f"{self.name} has no column {name}", hint="scan its source, and plan again")
        return found[0]


def listed(fields: Iterable[Field]) -> str:
    return ", ".join(it.sql for it in fields)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
