"""Delta and Iceberg tables, handled and decoded without the erasers' help."""

import zlib
from datetime import date, datetime
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
from pyarrow import parquet

from dyeline.connectors.erasers.lakes import table
from dyeline.model.erasure import Sought
from dyeline.model.times import DAY, now
from tests.connectors.erasers.suite import ANN, ANNS, PEOPLE

_TYPES = {int: pa.int64(), str: pa.string(), date: pa.date32(), datetime: pa.timestamp("us", "UTC")}
SOUGHT = Sought(ANNS, traces=(ANN,))
BOUND = ANN[:15]
ANN_LEAST = [PEOPLE[0], *PEOPLE[2:5]]  # so that her address is in the statistics


def schema_of(columns):
    return pa.schema({name: _TYPES[kind] for name, kind in columns.items()})


def decode(name, content):
    if content.startswith(b"PAR1"):
        file = parquet.ParquetFile(pa.BufferReader(content))
        content = f"{file.read().to_pylist()} {file.metadata.to_dict()}".encode()
    elif content.startswith(b"Obj\x01"):
        content += b"".join(_avro_blocks(content))
    return unquote(unquote(f"{name}\n{content.decode(errors='replace')}")).encode()


def _avro_blocks(content):
    """Each follows the file's marker, as a count, a size and deflated bytes."""
    for block in content.split(content[-16:])[1:-1]:
        ends = [at for at, byte in enumerate(block[:20]) if byte < 0x80]
        yield zlib.decompress(block[ends[1] + 1 :], -15)


def decoded(folder):
    """Every name and file under it, by its path from there."""
    paths = {str(it.relative_to(folder)): it for it in Path(folder).rglob("*")}
    return {name: decode(name, it.read_bytes() if it.is_file() else b"") for name, it in paths.items()}


def holding(folder, value=BOUND):
    return sorted(name for name, content in decoded(folder).items() if value.encode() in content.lower())


def holding_in_bucket(s3, bucket):
    listed = s3.list_object_versions(Bucket=bucket)
    found = [decode(it["Key"], b"") for it in listed.get("DeleteMarkers", ())]
    for it in listed["Versions"]:
        content = s3.get_object(Bucket=bucket, Key=it["Key"], VersionId=it["VersionId"])["Body"].read()
        found.append(decode(it["Key"], content))
    return [it.partition(b"\n")[0] for it in found if BOUND.encode() in it.lower()]


def days_later(monkeypatch, days):
    monkeypatch.setattr(table, "now", lambda: now() + int(days * DAY))


def days_until(moment):
    return round((moment - now()) / DAY)


def is_clean(found):
    return (found.live, found.strays, found.history, found.doubt) == (0, 0, (), None)


def before_first_commit(monkeypatch, state, interfere):
    """Lets another writer commit between the eraser's reading and its own commit."""
    commit = state.commit

    def late(*arguments):
        monkeypatch.setattr(state, "commit", commit)
        interfere()
        return commit(*arguments)

    monkeypatch.setattr(state, "commit", late)


NESTED = pa.schema(
    {
        "id": pa.int64(),
        "who": pa.struct({"email": pa.string(), "age": pa.int32()}),
        "tags": pa.list_(pa.struct({"word": pa.string()})),
        "extra": pa.map_(pa.string(), pa.struct({"n": pa.float64()})),
        "owed": pa.decimal128(9, 2),
        "photo": pa.binary(),
    }
)
NESTED_ROWS = [
    {"id": 1, "who": {"email": ANN, "age": 3}, "tags": [{"word": "a"}], "extra": [], "owed": 1, "photo": b"\xff"},
    {"id": 2, "who": None, "tags": None, "extra": [("k", {"n": 1.5}), ("l", None)], "owed": 12, "photo": None},
    {"id": 3, "who": {"email": None, "age": 4}, "tags": [None, {"word": "b"}], "extra": None, "owed": 0, "photo": b""},
]
