"""What Trino says it did with a query. Under file rules it decides alone, so this is all that can be audited."""

import re
from collections.abc import Iterator

import msgspec
from msgspec import Struct

from dyeline.audit.accesses import Read
from dyeline.governance.policy.trino.cluster import Cluster, TableName
from dyeline.governance.policy.trino.columns import Column
from dyeline.governance.policy.trino.reads import columns_for, noteworthy, refusal
from dyeline.model.access import Verdict
from dyeline.model.errors import BadInputError

_REFUSED_TABLE = re.compile(r"Access Denied: Cannot select from (?:columns \[(.*)\] in )?table (?:or view )?(.+)")


class _Column(Struct):
    column: str
    mask: str | None = None


class _Table(Struct):
    catalog: str
    schema: str
    table: str
    authorization: str  # who it was read as, which behind a view is the view's owner
    columns: list[_Column] = []


class _Metadata(Struct):
    tables: list[_Table] = []


class _Context(Struct):
    user: str = ""


class _Failure(Struct, rename="camel"):
    failure_message: str | None = None


class _Event(Struct, rename="camel"):
    metadata: _Metadata | None = None
    context: _Context | None = None
    failure_info: _Failure | None = None


def reads_in_event(cluster: Cluster, body: bytes) -> list[Read]:
    try:
        event = msgspec.json.decode(body, type=_Event)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise BadInputError(f"this is not an event of Trino's listener: {error}") from None
    return [*_reads(cluster, event), *_refusals(cluster, event)]


def _reads(cluster: Cluster, event: _Event) -> Iterator[Read]:
    for used in event.metadata.tables if event.metadata else ():
        if table := cluster.table(TableName(used.catalog, used.schema, used.table)):
            known = columns_for(cluster, used.authorization, table)
            read = {it.column: _as_read(it, known[it.column]) for it in used.columns if it.column in known}
            yield from noteworthy(used.authorization, table, read)


def _as_read(reported: _Column, decided: Column) -> Column:
    """Trino's rules may have been older than the policies, which are therefore named only if they agree with it."""
    done = Verdict("mask" if reported.mask else "allow")
    return decided if decided.verdict.effect == done.effect else decided._replace(verdict=done)


def _refusals(cluster: Cluster, event: _Event) -> Iterator[Read]:
    message = event.failure_info and event.failure_info.failure_message
    if event.context and message and (found := _REFUSED_TABLE.fullmatch(message)):
        parts = [part.strip('"') for part in found[2].split(".", 2)]
        if len(parts) == len(TableName._fields):
            yield refusal(cluster, event.context.user, TableName(*parts), found[1].split(", ") if found[1] else [])
