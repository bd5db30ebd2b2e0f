import json
import os
import shutil
import threading
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pyarrow as pa
import pytest
from deltalake import write_deltalake
from pyarrow import parquet
from pyiceberg.catalog.glue import GlueCatalog
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.exceptions import CommitFailedException
from pyiceberg.manifest import DataFile, DataFileContent, FileFormat, ManifestContent, ManifestWriterV2
from pyiceberg.table import CommitTableRequest, StaticTable
from pyiceberg.typedef import Record
from pyiceberg.types import StringType

from dyeline import AssetName, BadInputError, UnavailableError
from dyeline.connectors.erasers.lakes.iceberg_state import IcebergState
from dyeline.connectors.erasers.lakes.table_files import TableFiles
from dyeline.connectors.erasers.registry import eraser_for
from dyeline.model.erasure import Sought
from dyeline.model.times import DAY, SECOND, now
from tests.connectors.erasers.suite import (
    ANN,
    ANNS,
    COLUMNS,
    PEOPLE,
    EraserSuite,
    StoreUnderTest,
    texts,
    where,
    without,
)
from tests.connectors.erasers.table_formats import (
    ANN_LEAST,
    NESTED,
    NESTED_ROWS,
    SOUGHT,
    before_first_commit,
    days_later,
    days_until,
    decoded,
    holding,
    holding_in_bucket,
    is_clean,
    schema_of,
)
from tests.connectors.scanning import Scan
from tests.support.aws import ACCOUNT, REGION

ROWS = pa.Table.from_pylist(PEOPLE, schema_of(COLUMNS))


class Iceberg(StoreUnderTest):
    def __init__(self, folder):
        self.path = folder / "lake/shop/people"
        self.catalog = SqlCatalog("main", uri=f"sqlite:///{folder}/catalog.db", warehouse=f"file://{folder}/lake")
        self.url = f"iceberg+sqlite:///{folder}/catalog.db"
        self.name = AssetName(f"sqlite://{folder}/catalog.db", "shop.people")
        self.catalog.create_namespace("shop")
        self._eraser = eraser_for(self.url)

    def close(self):
        self._eraser.close()
        self.catalog.close()

    @property
    def table(self):
        return self.catalog.load_table("shop.people")

    def create(self, columns=COLUMNS, rows=PEOPLE, partitions=(), **settings):
        self.schema = columns if isinstance(columns, pa.Schema) else schema_of(columns)
        table = self.catalog.create_table("shop.people", self.schema, properties=settings)
        for partition in partitions:
            table.update_spec().add_field(*partition).commit()
        if rows:
            table.append(pa.Table.from_pylist(rows, self.schema))
        return self._eraser.open(self.name)

    def rows(self, ref="main"):
        table = self.table
        return table.scan(snapshot_id=table.refs()[ref].snapshot_id).to_arrow().to_pylist()

    def append(self, row):
        while True:
            with suppress(CommitFailedException):
                return self.table.append(pa.Table.from_pylist([row], self.schema))

    def everything(self):
        return b"\n".join(decoded(self.path).values())

    def in_folder(self):
        return eraser_for(f"file://{self.path}").open(AssetName("file", str(self.path)))


@pytest.fixture
def store(tmp_path):
    with closing(Iceberg(tmp_path)) as store:
        yield store


class TestIceberg(EraserSuite):
    pass


def check_purged(store, dataset, rows, sought=SOUGHT):
    assert dataset.examine(sought).history
    dataset.purge(sought, force=True)
    assert holding(store.path) == []
    assert is_clean(dataset.examine(sought))
    store.append(PEOPLE[9])
    assert texts(store.rows()) == texts([*rows, PEOPLE[9]])


@pytest.mark.parametrize(
    ("partitions", "settings"),
    [
        ((), {}),
        ((), {"format-version": "1"}),
        ([("email", "identity")], {"write.summary.partition-limit": "10"}),
        ([("shop", "identity"), ("born", "identity")], {}),
    ],
)
def test_files_bounds_and_partition_values_are_purged_and_null_rows_stay(store, partitions, settings):
    rows = ANN_LEAST
    dataset = store.create(rows=rows, partitions=partitions, **settings)
    assert any(it.endswith("-m0.avro") for it in holding(store.path))
    assert dataset.delete(ANNS) == 1
    assert store.table.current_snapshot().summary["total-records"] == "3"
    assert store.table.scan("id == 3").to_arrow().num_rows == 1
    check_purged(store, dataset, rows[1:])


def test_anothers_delete_and_expiry_leave_the_file_and_a_bound_in_the_current_manifest(store):
    dataset, table = store.create(rows=ANN_LEAST), store.table
    first = table.current_snapshot().snapshot_id
    table.delete("id == 1")
    table.maintenance.expire_snapshots().by_id(first).commit()
    current = {Path(it.manifest_path).name for it in table.current_snapshot().manifests(table.io)}
    assert current & {Path(it).name for it in holding(store.path)}
    dataset.purge(SOUGHT, force=False)
    assert [Path(it).suffix for it in holding(store.path)] == [".avro"]
    check_purged(store, dataset, ANN_LEAST[1:])


def test_a_cut_bound_is_found_when_its_file_is_gone(store):
    dataset, table = store.create(rows=ANN_LEAST), store.table
    (file,) = store.path.glob("data/*")
    table.delete("id == 1")
    table.maintenance.expire_snapshots().by_id(table.snapshots()[0].snapshot_id).commit()
    file.unlink()
    assert (bool(holding(store.path)), holding(store.path, ANN)) == (True, [])
    check_purged(store, dataset, ANN_LEAST[1:])


@pytest.mark.parametrize(("settings", "days"), [({}, 5), ({"history.expire.max-snapshot-age-ms": "172800000"}, 2)])
def test_without_force_snapshots_wait_for_the_tables_retention(store, monkeypatch, settings, days):
    dataset = store.create(rows=without(2), **settings)
    dataset.delete(ANNS)
    days_later(monkeypatch, days - 0.1)
    dataset.purge(SOUGHT, force=False)
    assert store.table.scan(snapshot_id=store.table.snapshots()[0].snapshot_id).to_arrow().num_rows == 9
    assert days_until(dataset.examine(SOUGHT).expires_at) == days
    days_later(monkeypatch, days)
    dataset.purge(SOUGHT, force=False)
    assert holding(store.path) == []
    assert is_clean(dataset.examine(SOUGHT))
    assert texts(store.rows()) == texts(without(1, 2))


@pytest.mark.parametrize("settings", [{"gc.enabled": "false"}, {"history.expire.min-snapshots-to-keep": "2"}])
def test_what_the_table_keeps_for_good_has_no_date(store, monkeypatch, settings):
    dataset = store.create(**settings)
    dataset.delete(ANNS)
    days_later(monkeypatch, 100)
    dataset.purge(SOUGHT, force="gc.enabled" in settings)
    found = dataset.examine(SOUGHT)
    assert (bool(found.history), found.expires_at, len(store.table.snapshots())) == (True, None, 2)


def test_branches_are_erased_and_only_force_moves_a_tag(store, monkeypatch):
    dataset, table = store.create(rows=without(2, 10)), store.table
    first = table.current_snapshot().snapshot_id
    table.manage_snapshots().create_tag(first, "audit").create_branch(first, "trial").commit()
    table.manage_snapshots().create_tag(first, "brief", max_ref_age_ms=1_000).commit()
    store.append(PEOPLE[9])
    assert dataset.delete(ANNS) == 1
    assert texts(store.rows("trial")) == texts(without(1, 2, 10))
    days_later(monkeypatch, 100)
    dataset.purge(SOUGHT, force=False)
    found = dataset.examine(SOUGHT)
    assert ("1 data file that a tag keeps" in found.history, found.expires_at) == (True, None)
    assert texts(store.rows("audit")) == texts(without(2, 10))
    check_purged(store, dataset, without(1, 2))
    assert texts(store.rows("audit")) == texts(store.rows("trial")) == texts(without(1, 2, 10))


def test_renamed_nested_and_dropped_columns(store):
    dataset = store.create(NESTED, NESTED_ROWS)
    before = store.rows()
    store.table.update_schema().rename_column("who.email", "mail").add_column("late", StringType()).commit()
    assert dataset.anonymise(where("who.mail", ANN), ["who.age"]) == 1
    ages = [{"mail": ANN, "age": None}, None, {"mail": None, "age": 4}]
    assert store.rows() == [row | {"who": who, "late": None} for row, who in zip(before, ages, strict=True)]
    store.table.update_schema().delete_column("who.mail").commit()
    sought = Sought(where("id", "1"), ("who.age",), (ANN,))
    assert "dropped columns" in dataset.examine(sought).history[0]
    dataset.purge(sought, force=True)
    assert (holding(store.path), len(store.rows())) == ([], 3)


def test_anonymising_a_partition_column_moves_the_rows(store):
    dataset = store.create(rows=[PEOPLE[0], PEOPLE[2]], partitions=[("email", "identity")])
    dataset.anonymise(where("id", "1"), ["email"])
    assert store.table.scan("email is null").to_arrow()["id"].to_pylist() == [1]
    check_purged(store, dataset, [PEOPLE[0] | {"email": None}, PEOPLE[2]], Sought(where("id", "1"), ("email",), (ANN,)))


def add_delete_file(store, monkeypatch, rows, content, **fields):
    """As Spark or Flink would. PyIceberg writes none, so its manifest is relabelled."""
    parquet.write_table(rows, path := store.path / "data/deletes.parquet")
    sizes = {"record_count": rows.num_rows, "file_size_in_bytes": path.stat().st_size}
    file = DataFile.from_args(
        content=content,
        file_path=f"file://{path}",
        file_format=FileFormat.PARQUET,
        partition=Record(),
        **sizes,
        **fields,
    )
    with monkeypatch.context() as patched, store.table.transaction() as change:
        patched.setattr(ManifestWriterV2, "content", lambda _: ManifestContent.DELETES)
        with change.update_snapshot().fast_append() as append:
            append.append_data_file(file)


def test_a_row_under_a_position_delete_is_rewritten_away_and_none_comes_back(store, monkeypatch):
    dataset = store.create(rows=without(2))
    marks = pa.table({"file_path": [f"file://{next(store.path.glob('data/*'))}"] * 2, "pos": [0, 2]})
    add_delete_file(store, monkeypatch, marks, DataFileContent.POSITION_DELETES)
    assert texts(dataset.read(None)) == texts(store.rows()) == texts(without(1, 2, 4))
    check_purged(store, dataset, without(1, 2, 4))


def test_an_equality_delete_is_obeyed_and_reported_while_it_holds_the_value(store, monkeypatch):
    dataset = store.create(rows=without(2))
    marks = pa.table([[ANN, None]], pa.schema([store.table.schema().as_arrow().field("email")]))
    add_delete_file(store, monkeypatch, marks, DataFileContent.EQUALITY_DELETES, equality_ids=[2])
    assert dataset.delete(where("id", "3")) == 1
    dataset.purge(SOUGHT, force=True)
    assert texts(dataset.read(None)) == texts(without(1, 2, 3, 4))
    assert holding(store.path) == ["data/deletes.parquet"]
    assert dataset.examine(SOUGHT).history == ("1 current delete file, until the table is compacted",)


def test_an_imported_file_is_replaced_but_not_removed(store, tmp_path):
    dataset = store.create(rows=[])
    parquet.write_table(ROWS, theirs := tmp_path / "theirs.parquet")
    store.table.add_files([f"file://{theirs}"])
    assert dataset.delete(ANNS) == 2
    dataset.purge(SOUGHT, force=True)
    assert theirs.exists()
    assert "1 data file outside the table's folder" in dataset.examine(SOUGHT).history
    assert texts(store.rows()) == texts(without(1, 2))


def test_an_orphan_goes_only_if_it_is_old_and_no_other_table_shares_the_folder(store):
    dataset = store.create(rows=without(1, 2))
    for name in ("young", "old"):
        parquet.write_table(ROWS, store.path / f"data/{name}.parquet")
    os.utime(store.path / "data/old.parquet", (0, (now() - 2 * DAY) / SECOND))
    other = store.catalog.create_table("shop.other", store.schema, location=f"file://{store.path}")
    dataset.purge(SOUGHT, force=True)
    assert holding(store.path) == ["data/old.parquet", "data/young.parquet"]
    Path(other.metadata_location.removeprefix("file://")).unlink()
    dataset.purge(SOUGHT, force=True)
    assert holding(store.path) == ["data/young.parquet"]
    assert days_until(dataset.examine(SOUGHT).expires_at) == 3


def test_a_lost_race_is_run_again_on_the_winners_files(store, monkeypatch):
    dataset = store.create()

    def interfere():
        store.table.delete("id == 3")
        store.append(PEOPLE[0] | {"id": 11})

    before_first_commit(monkeypatch, IcebergState, interfere)
    assert dataset.delete(ANNS) == 3
    check_purged(store, dataset, without(1, 2, 3))


def test_a_purge_that_stopped_after_expiring_is_finished_by_the_next(store, monkeypatch):
    dataset = store.create()
    dataset.delete(ANNS)

    def fail(*_):
        raise OSError(f"cannot remove email={ANN}")

    with monkeypatch.context() as patched:
        patched.setattr(TableFiles, "remove", fail)
        with pytest.raises(UnavailableError, match=r"could not purge shop\.people: OSError$"):
            dataset.purge(SOUGHT, force=True)
    assert len(store.table.snapshots()) == 1
    check_purged(store, dataset, without(1, 2))


def test_without_its_catalog_a_table_is_examined_but_not_changed(store, tmp_path):
    dataset, folder = store.create(), store.in_folder()
    with pytest.raises(BadInputError, match="only through its catalog; scan the catalog"):
        folder.delete(ANNS)
    assert folder.examine(SOUGHT).live == 2
    dataset.delete(ANNS)
    dataset.purge(SOUGHT, force=True)
    assert (folder.delete(ANNS), is_clean(folder.examine(SOUGHT))) == (0, True)
    copy = shutil.copytree(store.path, tmp_path / "copy")
    with pytest.raises(BadInputError, match="points at the original"):
        eraser_for(f"file://{copy}").open(AssetName("file", str(copy))).delete(ANNS)
    store.catalog.drop_table("shop.people")
    with closing(eraser_for(store.url)) as eraser, pytest.raises(BadInputError, match="its files may remain"):
        eraser.open(store.name)


def test_a_table_with_a_version_hint_is_committed_to_in_its_folder(store):
    store.create()
    for number, path in enumerate(sorted(store.path.glob("metadata/*.json")), 1):
        path.rename(path.with_name(f"v{number}.metadata.json"))
    (store.path / "metadata/version-hint.text").write_text("2")
    dataset = store.in_folder()
    assert dataset.delete(ANNS) == 2
    dataset.purge(SOUGHT, force=True)
    assert holding(store.path) == []
    assert texts(StaticTable.from_metadata(str(store.path)).scan().to_arrow().to_pylist()) == texts(without(1, 2))


@pytest.fixture
def rest(store):
    """A stand-in for a REST catalog, in front of the SQL one."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            answers = {
                "/v1/config": {"defaults": {}, "overrides": {}},
                "/v1/namespaces": {"namespaces": [["shop"]]},
                "/v1/namespaces?parent=shop": {"namespaces": []},
                "/v1/namespaces/shop/tables": {"identifiers": [{"namespace": ["shop"], "name": "people"}]},
            }
            table = store.table
            loaded = {
                "metadata-location": table.metadata_location,
                "metadata": json.loads(table.metadata.model_dump_json()),
            }
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(answers.get(self.path, loaded)).encode())

        def do_POST(self):
            asked = CommitTableRequest.model_validate_json(self.rfile.read(int(self.headers["Content-Length"])))
            store.catalog.commit_table(store.table, asked.requirements, asked.updates)
            self.do_GET()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_through_a_rest_catalog(store, rest):
    store.create()
    dataset = eraser_for(f"iceberg+{rest}").open(AssetName(rest, "shop.people"))
    assert dataset.delete(ANNS) == 2
    check_purged(store, dataset, without(1, 2))


def test_through_a_catalog_in_postgres(postgres, tmp_path):
    database = postgres.new_database()
    with SqlCatalog("main", uri=database.replace("://", "+psycopg://"), warehouse=f"file://{tmp_path}") as catalog:
        catalog.create_namespace("shop")
        catalog.create_table("shop.people", ROWS.schema).append(ROWS)
        (name,) = (it.name for it in Scan(f"iceberg+{database}").datasets.values())
        with closing(eraser_for(f"iceberg+{database}")) as eraser:
            assert eraser.open(name).delete(ANNS) == 2
        assert texts(catalog.load_table("shop.people").scan().to_arrow().to_pylist()) == texts(without(1, 2))


@pytest.mark.slow
def test_glue_tables_of_each_kind_in_a_versioned_bucket(aws, tmp_path):
    bucket, s3, glue = aws.new_bucket(), aws.client("s3"), aws.client("glue")
    s3.put_bucket_versioning(Bucket=bucket, VersioningConfiguration={"Status": "Enabled"})
    catalog = GlueCatalog(
        "glue", glue, **{"s3.endpoint": aws.endpoint, "s3.region": REGION, "warehouse": f"s3://{bucket}"}
    )
    catalog.create_namespace("erased")
    catalog.create_table("erased.iceberg", ROWS.schema).append(ROWS)
    write_deltalake(tmp_path / "delta", ROWS)
    parquet.write_to_dataset(ROWS, tmp_path / "plain")
    for name, form in {"delta": "Sequence", "plain": "MapredParquet", "text": "Text"}.items():
        aws.upload(tmp_path / name, bucket, name)
        stored = {"Location": f"s3://{bucket}/{name}", "InputFormat": f"{form}InputFormat"}
        glue.create_table(DatabaseName="erased", TableInput={"Name": name, "StorageDescriptor": stored})
    eraser = eraser_for(f"glue://{REGION}?endpoint={aws.endpoint}")

    def opened(table):
        return eraser.open(AssetName(f"arn:aws:glue:{REGION}:{ACCOUNT}", f"table/erased/{table}"))

    try:
        for dataset in map(opened, ("iceberg", "delta", "plain")):
            assert dataset.delete(ANNS) == 2
            dataset.purge(SOUGHT, force=True)
            assert is_clean(dataset.examine(SOUGHT))
        assert holding_in_bucket(s3, bucket) == []
        assert texts(catalog.load_table("erased.iceberg").scan().to_arrow().to_pylist()) == texts(without(1, 2))
        for table, problem in {"text": "cannot be erased through Glue", "absent": "its files may remain"}.items():
            with pytest.raises(BadInputError, match=problem):
                opened(table)
    finally:
        glue.delete_database(Name="erased")


def test_a_partition_named_after_the_person_goes_on_the_stated_date(store, monkeypatch):
    dataset = store.create(rows=ANN_LEAST, partitions=[("email", "identity")], **{"write.summary.partition-limit": "9"})
    dataset.delete(ANNS)
    dataset.purge(SOUGHT, force=False)
    assert days_until(dataset.examine(SOUGHT).expires_at) == 5
    days_later(monkeypatch, 5)
    dataset.purge(SOUGHT, force=False)
    assert holding(store.path) == []
    assert texts(store.rows()) == texts(ANN_LEAST[1:])


def test_nothing_is_removed_while_a_snapshot_cannot_be_decoded(store):
    dataset = store.create(rows=[PEOPLE[2]])
    listing = Path(store.table.current_snapshot().manifest_list.removeprefix("file://"))
    store.append(PEOPLE[0])
    dataset.delete(ANNS)
    listing.write_bytes(b"torn")
    before = set(store.path.glob("data/*"))
    with pytest.raises(UnavailableError, match="cannot be decoded"):
        dataset.purge(SOUGHT, force=True)
    assert set(store.path.glob("data/*")) == before
    assert dataset.examine(SOUGHT).doubt
