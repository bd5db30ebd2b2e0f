"""What Trino is told, in its own spelling."""

from typing import Generic, NotRequired, TypeVar

from typing_extensions import TypedDict

T = TypeVar("T")


class TrinoPass(TypedDict):
    id: str  # of the token that it stands for
    token: str


class TrinoColumnRule(TypedDict):
    name: str
    allow: NotRequired[bool]
    mask: NotRequired[str]


class TrinoRule(TypedDict, total=False):
    """Names are regular expressions, and one that is left out matches all."""

    user: str
    catalog: str
    schema: str
    table: str
    allow: str | list[str]
    owner: bool
    privileges: list[str]
    columns: list[TrinoColumnRule]
    filter: str
    original_user: str
    new_user: str


class TrinoRules(TypedDict):
    catalogs: list[TrinoRule]
    schemas: list[TrinoRule]
    tables: list[TrinoRule]
    functions: list[TrinoRule]
    procedures: list[TrinoRule]
    queries: list[TrinoRule]
    system_information: list[TrinoRule]
    impersonation: list[TrinoRule]


class TrinoExpression(TypedDict):
    expression: str


class TrinoIndexedMask(TypedDict):
    index: int
    viewExpression: TrinoExpression


class OpaResult(TypedDict, Generic[T]):
    result: T
