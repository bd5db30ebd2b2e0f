"""Chinook in PostgreSQL, jobs that copy it to five other stores, and readers that owe nothing to Dyeline."""

import hashlib
import io
import sqlite3
import uuid
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime

import psycopg
import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import DeltaTable, write_deltalake
from openlineage.client import OpenLineageClient
from openlineage.client.event_v2 import InputDataset, Job, OutputDataset, Run, RunEvent, RunState
from openlineage.client.facet_v2 import column_lineage_dataset as facet
from openlineage.client.transport.http import HttpConfig, HttpTransport
from psycopg.rows import dict_row
from pyiceberg.avro.file import AvroFile
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.io.pyarrow import PyArrowFileIO

from tests.support.api import ADMIN_TOKEN


@dataclass
class Dataset:
    namespace: str
    name: str
    rows: Callable[[], list[dict]]  # what a query gives
    files: Callable[[], list[bytes]]  # all that is stored, history included, decoded
    write: Callable[[pa.Table], None] | None = None


def sha256(text):
    return hashlib.sha256(text.lower().encode()).hexdigest()


def decoded(content):
    if not content.startswith(b"PAR1"):
        return content
    file = pq.ParquetFile(io.BytesIO(content))
    return content + repr((file.read().to_pylist(), file.metadata.to_dict())).encode()


def files_under(folder, pattern="*"):
    def read(path):
        if path.suffix != ".avro":
            return decoded(path.read_bytes())
        with AvroFile(PyArrowFileIO().new_input(str(path))) as records:
            return repr(list(records)).encode()

    return [read(path) for path in folder.rglob(pattern) if path.is_file()]


class Chinook:
    def __init__(self, postgres, dump):
        self.url, self._postgres = postgres.new_database(), postgres
        self.run(dump.read_text(encoding="utf-8-sig").rpartition("\\c chinook;")[2])
        # Its addresses are all in lower case, which would make a lower-cased copy no test.
        self.run("UPDATE customer SET email = initcap(email); ANALYZE")

    def run(self, sql):
        with psycopg.connect(self.url, autocommit=True, row_factory=dict_row) as db:
            cursor = db.execute(sql)
            return cursor.fetchall() if cursor.description else None

    def tables(self):
        names = [it["tablename"] for it in self.run("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")]
        return {name: self._table(name) for name in names}

    def _table(self, name):
        def files():
            self.run("CHECKPOINT")
            paths = self.run(f"""SELECT pg_relation_filepath(oid) AS path FROM pg_class WHERE oid = '{name}'::regclass
                OR oid IN (SELECT indexrelid FROM pg_index WHERE indrelid = '{name}'::regclass)""")
            statistics = self.run(f"SELECT pg_stats::text FROM pg_stats WHERE tablename = '{name}'")
            data = self._postgres.folder / "data"
            return [repr(statistics).encode(), *((data / it["path"]).read_bytes() for it in paths)]

        namespace, full_name = (
            f"postgres://127.0.0.1:{self._postgres.port}",
            f"{self.url.rpartition('/')[2]}.public.{name}",
        )
        return Dataset(namespace, full_name, lambda: self.run(f"SELECT * FROM {name}"), files)


def in_sqlite(path, name):
    def rows():
        with closing(sqlite3.connect(path)) as db:
            db.row_factory = sqlite3.Row
            return [dict(it) for it in db.execute(f"SELECT * FROM {name}")]

    def write(table):
        columns = ", ".join(f"{it.name} {'TEXT' if it.type == pa.string() else 'INTEGER'}" for it in table.schema)
        with closing(sqlite3.connect(path)) as db, db:
            db.executescript(f"PRAGMA journal_mode = WAL; CREATE TABLE {name} ({columns})")
            places = ", ".join(f":{it}" for it in table.column_names)
            db.executemany(f"INSERT INTO {name} VALUES ({places})", table.to_pylist())

    return Dataset(f"sqlite://{path}", name, rows, lambda: files_under(path.parent, f"{path.name}*"), write)


def on_s3(s3, bucket, name):
    def read(key, **version):
        return s3.get_object(Bucket=bucket, Key=key, **version)["Body"].read()

    def rows():
        keys = (it["Key"] for it in s3.list_objects_v2(Bucket=bucket, Prefix=f"{name}/")["Contents"])
        return [row for key in keys for row in pq.ParquetFile(io.BytesIO(read(key))).read().to_pylist()]

    def files():
        versions = s3.list_object_versions(Bucket=bucket, Prefix=f"{name}/")["Versions"]
        return [decoded(read(it["Key"], VersionId=it["VersionId"])) for it in versions]

    def write(table):
        """Twice, as on two nights, so that each object has an old version."""
        for number, part in [*enumerate((table[:30], table[30:]))] * 2:
            pq.write_table(part, content := io.BytesIO(), compression="zstd")
            s3.put_object(Bucket=bucket, Key=f"{name}/part-{number:05}.parquet", Body=content.getvalue())

    return Dataset(f"s3://{bucket}", name, rows, files, write)


def in_delta(folder):
    def write(table):
        for part in (table[:30], table[30:]):
            write_deltalake(folder, part, mode="append")

    def rows():
        return [row for path in DeltaTable(folder).file_uris() for row in pq.read_table(path).to_pylist()]

    return Dataset("file", str(folder), rows, lambda: files_under(folder), write)


def in_iceberg(folder, name):
    def catalog():
        return SqlCatalog("main", uri=f"sqlite:///{folder}/catalog.db", warehouse=f"file://{folder}/tables")

    def rows():
        with catalog() as tables:
            return tables.load_table(name).scan().to_arrow().to_pylist()

    def write(table):
        folder.mkdir()
        with catalog() as tables:
            tables.create_namespace(name.partition(".")[0])
            made = tables.create_table(name, table.schema)
            for part in (table[:30], table[30:]):
                made.append(part)

    return Dataset(f"sqlite://{folder}/catalog.db", name, rows, lambda: files_under(folder), write)


def in_redis(server, prefix):
    def rows():
        hashes = map(server.client.hgetall, server.client.scan_iter(f"{prefix}:*"))
        return [{name.decode(): value.decode() for name, value in it.items()} for it in hashes]

    def write(table):
        for row in table.to_pylist():
            server.client.hset(f"{prefix}:{next(iter(row.values()))}", mapping=row)
        server.client.save()

    return Dataset(server.namespace, f"{prefix}:*", rows, lambda: [server.files()], write)


def copy(server_url, source, target, **columns):
    """A job, which reports through OpenLineage's own client. Each column is a source's, or that and a function."""
    recipes = {name: (it, None) if isinstance(it, str) else it for name, it in columns.items()}
    rows = source.rows()
    target.write(pa.table({to: [how(it[of]) if how else it[of] for it in rows] for to, (of, how) in recipes.items()}))

    def lineage(column, how):
        step = facet.Transformation("DIRECT", "TRANSFORMATION" if how else "IDENTITY", masking=how is sha256)
        return facet.Fields([facet.InputField(source.namespace, source.name, column, [step])])

    facets = {"columnLineage": facet.ColumnLineageDatasetFacet({to: lineage(*it) for to, it in recipes.items()})}
    event = RunEvent(
        eventType=RunState.COMPLETE,
        eventTime=datetime.now(UTC).isoformat(),
        run=Run(str(uuid.uuid4())),
        job=Job("chinook", f"fill {target.name}"),
        inputs=[InputDataset(source.namespace, source.name)],
        outputs=[OutputDataset(target.namespace, target.name, facets=facets)],
    )
    config = HttpConfig.from_dict({"url": server_url, "auth": {"type": "api_key", "apiKey": ADMIN_TOKEN}})
    OpenLineageClient(transport=HttpTransport(config)).emit(event)
    return target
