"""What Trino's OPA plug-in posts."""

import msgspec
from msgspec import Struct

from dyeline.governance.policy.trino.cluster import TableName
from dyeline.model.errors import BadInputError


class _InTable(Struct, rename="camel"):
    catalog_name: str
    schema_name: str
    table_name: str

    @property
    def name(self) -> TableName:
        return TableName(self.catalog_name, self.schema_name, self.table_name)


class AskedTable(_InTable):
    columns: list[str] = []


class AskedColumn(_InTable):
    column_name: str
    column_type: str


class _Function(Struct, rename="camel"):
    catalog_name: str | None = None
    schema_name: str | None = None


class _Identity(Struct):
    user: str


class Resource(Struct):
    table: AskedTable | None = None
    column: AskedColumn | None = None
    function: _Function | None = None
    user: _Identity | None = None

    def required_table(self) -> AskedTable:
        if self.table is None:
            raise BadInputError("the operation needs a resource with a table", field="table")
        return self.table

    def required_column(self) -> AskedColumn:
        if self.column is None:
            raise BadInputError("the operation needs a resource with a column", field="column")
        return self.column


class _Action(Struct, rename="camel"):
    operation: str
    resource: Resource = msgspec.field(default_factory=Resource)
    filter_resources: list[Resource] | None = None


class _Context(Struct):
    identity: _Identity


class Question(Struct):
    context: _Context
    action: _Action

    @property
    def user(self) -> str:
        return self.context.identity.user

    @property
    def batch(self) -> list[Resource]:
        if self.action.filter_resources is None:
            raise BadInputError("a batch needs filterResources", field="filterResources")
        return self.action.filter_resources


class _Envelope(Struct):
    input: Question


def question_in(body: bytes) -> Question:
    try:
        return msgspec.json.decode(body, type=_Envelope).input
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise BadInputError(f"this is not a request of Trino's OPA plug-in: {error}") from None
