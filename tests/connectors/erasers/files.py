"""Datasets of files for the erasers' suite, written and read without the eraser."""

import csv
import gzip
import io
import uuid
from datetime import date, datetime

import pyarrow as pa
from pyarrow import orc, parquet

from dyeline.connectors.erasers.registry import eraser_for
from dyeline.model.names import asset_name
from dyeline.model.rows import as_text
from tests.connectors.erasers.suite import StoreUnderTest

_TYPES = {int: pa.int64(), str: pa.string(), date: pa.date32(), datetime: pa.timestamp("us", "UTC")}


def opened(path, options=""):
    return eraser_for(f"file://{path.parent}{options}").open(asset_name("file", str(path)))


def encoded(suffix, columns, rows, *, has_header=True):
    if suffix.startswith("csv"):
        text = io.StringIO()
        lines = [[as_text(row[it]) for it in columns] for row in rows]
        csv.writer(text).writerows([list(columns), *lines] if has_header else lines)
        return gzip.compress(text.getvalue().encode()) if suffix.endswith("gz") else text.getvalue().encode()
    table, file = (
        pa.Table.from_pylist(rows, pa.schema({name: _TYPES[it] for name, it in columns.items()})),
        io.BytesIO(),
    )
    if suffix == "orc":
        orc.write_table(table, file, compression="zstd")
    else:
        parquet.write_table(table, file, row_group_size=3, compression="zstd")
    return file.getvalue()


def decoded(suffix, data):
    if suffix.startswith("csv"):
        text = (gzip.decompress(data) if suffix.endswith("gz") else data).decode()
        return [{name: it or None for name, it in row.items()} for row in csv.DictReader(io.StringIO(text, newline=""))]
    return (orc.ORCFile if suffix == "orc" else parquet.ParquetFile)(pa.BufferReader(data)).read().to_pylist()


class Parts(StoreUnderTest):
    """A folder to which each write adds a file."""

    suffix: str

    def create(self, columns, rows):
        self.columns = columns
        for at in range(0, len(rows), 6):
            self.put(f"part-{at}.{self.suffix}", encoded(self.suffix, columns, rows[at : at + 6]))

    def append(self, row):
        self.put(f"part-{uuid.uuid4()}.{self.suffix}", encoded(self.suffix, self.columns, [row]))

    def rows(self):
        return [row for data in self.files() for row in decoded(self.suffix, data)]

    def everything(self):
        return b"".join(data + repr(decoded(self.suffix, data)).encode() for data in self.versions())


class LocalParts(Parts):
    def __init__(self, root, suffix):
        self.folder, self.suffix = root / "people", suffix
        self.folder.mkdir()
        self.url, self.name = f"file://{root}", asset_name("file", str(self.folder))

    def put(self, leaf, data):
        (self.folder.parent / leaf).write_bytes(data)
        (self.folder.parent / leaf).rename(self.folder / leaf)

    def files(self):
        return [it.read_bytes() for it in self.folder.iterdir()]

    versions = files


class GrowingCsv(Parts):
    """One file, to which each write appends."""

    suffix = "csv"

    def __init__(self, root):
        self.path = root / "people.csv"
        self.url, self.name = f"file://{root}", asset_name("file", str(self.path))

    def create(self, columns, rows):
        self.columns = columns
        self.path.write_bytes(encoded("csv", columns, rows))

    def append(self, row):
        with self.path.open("ab") as file:
            file.write(encoded("csv", self.columns, [row], has_header=False))

    def files(self):
        return [it.read_bytes() for it in self.path.parent.iterdir()]

    versions = files


class BucketParts(Parts):
    def __init__(self, server, suffix="parquet", *, is_versioned=True, is_locked=False):
        self.s3, self.bucket, self.suffix = server.client("s3"), f"lake-{uuid.uuid4().hex}", suffix
        self.s3.create_bucket(Bucket=self.bucket, **({"ObjectLockEnabledForBucket": True} if is_locked else {}))
        if is_versioned and not is_locked:
            self.s3.put_bucket_versioning(Bucket=self.bucket, VersioningConfiguration={"Status": "Enabled"})
        self.url = f"s3://{self.bucket}/lake?endpoint={server.endpoint}"
        self.name = asset_name(f"s3://{self.bucket}", "lake/people")

    def open(self):
        return eraser_for(self.url).open(self.name)

    def address(self, leaf):
        return {"Bucket": self.bucket, "Key": f"lake/people/{leaf}"}

    def put(self, leaf, data, **options):
        return self.s3.put_object(**self.address(leaf), Body=data, **options).get("VersionId")

    def listed(self, kind="Versions"):
        return self.s3.list_object_versions(Bucket=self.bucket).get(kind, [])

    def files(self):
        listed = self.s3.list_objects_v2(Bucket=self.bucket).get("Contents", [])
        return [self.s3.get_object(Bucket=self.bucket, Key=it["Key"])["Body"].read() for it in listed if it["Size"]]

    def versions(self):
        addresses = [{"Key": it["Key"], "VersionId": it["VersionId"]} for it in self.listed() if it["Size"]]
        return [self.s3.get_object(Bucket=self.bucket, **it)["Body"].read() for it in addresses]
