import json
import os
import shutil
import struct
import uuid
import zlib
from contextlib import suppress

import pyarrow as pa
import pytest
from deltalake import DeltaTable, QueryBuilder, write_deltalake
from deltalake.exceptions import CommitFailedError
from pyarrow import parquet
from pyroaring import BitMap64

from dyeline import AssetName, BadInputError
from dyeline.connectors.erasers.lakes.delta_state import DeltaState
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


class Delta(StoreUnderTest):
    def __init__(self, folder):
        self.path = folder / "people"
        self.url, self.name = f"file://{folder}", AssetName("file", str(self.path))

    def create(self, columns=COLUMNS, rows=PEOPLE, partition_by=None, **settings):
        self.schema = columns if isinstance(columns, pa.Schema) else schema_of(columns)
        settings = {f"delta.{name}": value for name, value in settings.items()}
        rows = pa.Table.from_pylist(rows, self.schema)
        write_deltalake(self.path, rows, partition_by=partition_by, configuration=settings)
        return eraser_for(self.url).open(self.name)

    def rows(self, version=None):
        query = QueryBuilder().register("t", DeltaTable(self.path, version))
        return pa.table(query.execute("SELECT * FROM t").read_all()).to_pylist()

    def append(self, row):
        while True:
            with suppress(CommitFailedError):
                return write_deltalake(self.path, pa.Table.from_pylist([row], self.schema), mode="append")

    def everything(self):
        return b"\n".join(decoded(self.path).values())

    def commit(self, *actions):
        name = f"_delta_log/{DeltaTable(self.path).version() + 1:020}.json"
        (self.path / name).write_text("\n".join(map(json.dumps, actions)))

    def first_add(self):
        lines = (self.path / f"_delta_log/{0:020}.json").read_text().splitlines()
        return next(it["add"] for it in map(json.loads, lines) if "add" in it)


@pytest.fixture
def store(tmp_path):
    return Delta(tmp_path)


class TestDelta(EraserSuite):
    pass


def check_purged(store, dataset, rows, sought=SOUGHT):
    assert dataset.examine(sought).history
    dataset.purge(sought, force=True)
    assert holding(store.path) == []
    assert is_clean(dataset.examine(sought))
    assert texts(store.rows()) == texts(rows)
    store.append(PEOPLE[9])
    assert texts(store.rows()) == texts([*rows, PEOPLE[9]])


def test_only_affected_files_change_and_the_commit_names_nobody(store):
    dataset = store.create(rows=PEOPLE[:4])
    first = set(DeltaTable(store.path).file_uris())
    store.append(PEOPLE[9])
    second, before = set(DeltaTable(store.path).file_uris()) - first, holding(store.path)
    dataset.delete(ANNS)
    assert second < set(DeltaTable(store.path).file_uris())
    assert holding(store.path) == before
    added = pa.table(DeltaTable(store.path).get_add_actions()).to_pylist()
    assert sorted((it["min"]["id"], it["max"]["id"], it["null_count"]["email"]) for it in added) == [
        (3, 4, 1),
        (10, 10, 0),
    ]


@pytest.mark.parametrize(
    ("partition_by", "mapping"),
    [(None, "none"), ("email", "none"), (["shop", "born", "seen"], "none"), ("email", "name"), (None, "id")],
)
def test_statistics_checkpoints_and_partition_values_are_purged(store, partition_by, mapping):
    rows = ANN_LEAST
    dataset = store.create(rows=rows, partition_by=partition_by, **{"columnMapping.mode": mapping})
    assert texts(dataset.read(None)) == texts(rows)
    DeltaTable(store.path).create_checkpoint()
    dataset.delete(ANNS)
    assert any(".checkpoint." in it for it in holding(store.path))
    check_purged(store, dataset, rows[1:])


def test_anothers_delete_leaves_a_predicate_and_change_data(store):
    dataset = store.create(rows=without(2), enableChangeDataFeed="true")
    DeltaTable(store.path).delete(f"email = '{ANN}'")
    DeltaTable(store.path).vacuum(0, dry_run=False, enforce_retention_duration=False)
    assert {it.partition("/")[0] for it in holding(store.path)} == {"_change_data", "_delta_log"}
    assert "1 file of the change data feed" in dataset.examine(SOUGHT).history[0]
    check_purged(store, dataset, without(1, 2))


@pytest.mark.parametrize(
    ("settings", "data_days", "log_days"),
    [
        ({}, 7, 30),
        ({"deletedFileRetentionDuration": "interval 48 hours", "logRetentionDuration": "interval 2 weeks"}, 2, 14),
    ],
)
def test_without_force_data_and_log_each_wait_for_their_own_retention(
    store, monkeypatch, settings, data_days, log_days
):
    dataset = store.create(rows=ANN_LEAST, **settings)
    dataset.delete(ANNS)
    days_later(monkeypatch, data_days - 0.1)
    dataset.purge(SOUGHT, force=False)
    assert texts(store.rows(version=0)) == texts(ANN_LEAST)
    assert days_until(dataset.examine(SOUGHT).expires_at) == log_days
    for days in (data_days + 0.1, log_days - 0.1):
        days_later(monkeypatch, days)
        dataset.purge(SOUGHT, force=False)
        assert holding(store.path) == [f"_delta_log/{0:020}.json"]
        (left,) = (found := dataset.examine(SOUGHT)).history
        assert left.startswith("1 file of the log, until")
    monkeypatch.setattr("dyeline.connectors.erasers.lakes.table.now", lambda: found.expires_at)
    dataset.purge(SOUGHT, force=False)
    assert holding(store.path) == []
    assert is_clean(dataset.examine(SOUGHT))
    assert texts(store.rows()) == texts(ANN_LEAST[1:])


def test_the_log_is_dated_even_if_it_holds_another_value_than_the_one_sought(store, monkeypatch):
    dataset = store.create()
    dataset.delete(where("code", "7"))
    days_later(monkeypatch, 8)
    dataset.purge(sought := Sought(where("code", "7"), erased_at=now()), force=False)
    assert holding(store.path, "2010-01-01")[0] == f"_delta_log/{0:020}.json"
    assert days_until(dataset.examine(sought).expires_at) == 30


def test_a_log_that_is_never_cleaned_has_no_date(store):
    dataset = store.create(enableExpiredLogCleanup="false")
    dataset.delete(ANNS)
    assert dataset.examine(SOUGHT).expires_at is None


def test_a_row_under_a_deletion_vector_is_rewritten_away_and_none_comes_back(store):
    dataset = store.create(rows=without(2), enableDeletionVectors="true")
    marks = struct.pack("<I", 1681511377) + BitMap64([0, 2]).serialize()
    vectors = store.path / f"deletion_vector_{uuid.uuid4()}.bin"
    vectors.write_bytes(b"\x01" + struct.pack(">I", len(marks)) + marks + struct.pack(">I", zlib.crc32(marks)))
    vector = {"storageType": "p", "pathOrInlineDv": vectors.as_uri(), "offset": 1, "sizeInBytes": len(marks)}
    add = store.first_add()
    removal = {"path": add["path"], "dataChange": True, "deletionTimestamp": now() // 1_000}
    store.commit({"remove": removal}, {"add": add | {"deletionVector": vector | {"cardinality": 2}}})
    assert texts(dataset.read(None)) == texts(store.rows()) == texts(without(1, 2, 4))
    assert dataset.delete(ANNS) == 0
    assert "marked as deleted" in dataset.examine(SOUGHT).history[0]
    check_purged(store, dataset, without(1, 2, 4))


@pytest.mark.parametrize("mapping", ["none", "name"])
def test_nested_columns_survive_a_rewrite(store, mapping):
    dataset = store.create(NESTED, NESTED_ROWS, **{"columnMapping.mode": mapping})
    assert dataset.anonymise(where("who.email", ANN), ["who.email"]) == 1
    assert store.rows() == [NESTED_ROWS[0] | {"who": {"email": None, "age": 3}}, *NESTED_ROWS[1:]]


def test_anonymising_a_partition_column_moves_the_rows(store):
    rows = [PEOPLE[0], PEOPLE[2]]
    dataset = store.create(rows=rows, partition_by="shop")
    dataset.anonymise(where("id", "1"), ["email", "shop"])
    sought = Sought(where("id", "1"), ("email", "shop"), (ANN,))
    check_purged(store, dataset, [rows[0] | {"email": None, "shop": None}, rows[1]], sought)


def test_what_cannot_be_done_is_refused_and_changes_nothing(store):
    dataset = store.create(appendOnly="true")
    before = decoded(store.path)
    with pytest.raises(BadInputError, match="append-only"):
        dataset.delete(ANNS)
    assert decoded(store.path) == before
    DeltaTable(store.path).alter.set_table_properties({"delta.appendOnly": "false"})
    DeltaTable(store.path).alter.add_constraint({"known": "id IS NOT NULL"})
    with pytest.raises(BadInputError, match="constraint"):
        dataset.anonymise(ANNS, ["id"])
    store.commit({"protocol": {"minReaderVersion": 1, "minWriterVersion": 7, "writerFeatures": ["rowTracking"]}})
    with pytest.raises(BadInputError, match="rowTracking"):
        dataset.delete(ANNS)
    assert dataset.examine(SOUGHT).live == 2


def test_an_orphan_goes_only_once_no_writer_can_be_about_to_commit_it(store):
    dataset = store.create(rows=without(1, 2))
    write_deltalake(store.path / "inner", pa.Table.from_pylist(PEOPLE))
    for name in ("young", "old"):
        parquet.write_table(pa.Table.from_pylist(PEOPLE), store.path / f"{name}.parquet")
    for path in (store.path / "old.parquet", *(store.path / "inner").glob("*.parquet")):
        os.utime(path, (0, (now() - 2 * DAY) / SECOND))
    dataset.purge(SOUGHT, force=False)
    assert "old.parquet" in holding(store.path)
    dataset.purge(SOUGHT, force=True)
    assert [it for it in holding(store.path) if not it.startswith("inner")] == ["young.parquet"]
    assert len(list((store.path / "inner").glob("*.parquet"))) == 1
    assert days_until(dataset.examine(SOUGHT).expires_at) == 7
    (store.path / "torn.parquet").write_bytes(b"PAR1 and no more")
    assert dataset.examine(SOUGHT).doubt == "1 file under the table could not be decoded"


def test_a_shallow_clone_leaves_its_sources_files_alone(store, tmp_path):
    dataset, add = store.create(), store.first_add()
    source = shutil.move(store.path / add["path"], tmp_path / "source.parquet")
    store.commit({"remove": {"path": add["path"], "dataChange": False}}, {"add": add | {"path": source.as_uri()}})
    assert dataset.delete(ANNS) == 2
    dataset.purge(SOUGHT, force=True)
    assert source.exists()
    assert "outside the table's folder" in dataset.examine(SOUGHT).history[0]
    assert texts(store.rows()) == texts(without(1, 2))


def test_a_lost_race_is_run_again_on_the_winners_files(store, monkeypatch):
    dataset = store.create()

    def interfere():
        DeltaTable(store.path).delete("id = 3")
        store.append(PEOPLE[0] | {"id": 11})

    before_first_commit(monkeypatch, DeltaState, interfere)
    assert dataset.delete(ANNS) == 3
    assert len(list(store.path.glob("*.parquet"))) == 4
    check_purged(store, dataset, without(1, 2, 3))


def test_a_writer_that_began_before_a_forced_purge_still_learns_of_the_conflict(store):
    dataset = store.create(rows=without(2))
    stale = DeltaTable(store.path)
    dataset.delete(ANNS)
    dataset.delete(where("id", "3"))
    dataset.purge(SOUGHT, force=True)
    assert len(list(store.path.glob("_delta_log/*.json"))) == 3
    with pytest.raises(CommitFailedError, match="concurrent"):
        write_deltalake(stale, pa.Table.from_pylist([PEOPLE[2]], store.schema), mode="append")
    assert texts(store.rows()) == texts(without(1, 2, 3))


@pytest.mark.slow
def test_old_versions_in_a_bucket_are_found_and_purged(store, aws):
    store.create(rows=without(2), partition_by="email")
    bucket, s3 = aws.new_bucket(), aws.client("s3")
    s3.put_bucket_versioning(Bucket=bucket, VersioningConfiguration={"Status": "Enabled"})
    for _ in range(2):
        aws.upload(store.path, bucket, "people")
    dataset = eraser_for(f"s3://{bucket}?endpoint={aws.endpoint}").open(AssetName(f"s3://{bucket}", "people"))
    assert dataset.delete(ANNS) == 1
    found = dataset.examine(SOUGHT)
    assert ("2 old versions in the bucket" in found.history, found.expires_at) == (True, None)
    dataset.purge(SOUGHT, force=True)
    assert holding_in_bucket(s3, bucket) == []
    assert is_clean(dataset.examine(SOUGHT))
    assert texts(dataset.read(None)) == texts(without(1, 2))


def test_links_never_make_a_needed_file_look_like_an_orphan(store, tmp_path, monkeypatch):
    rows = [PEOPLE[2] | {"note": f"ask {ANN}"}]
    dataset, add = store.create(rows=rows), store.first_add()
    (tmp_path / "alias").symlink_to(store.path)
    respelled = add | {"path": (tmp_path / "alias" / add["path"]).as_uri()}
    store.commit({"remove": {"path": add["path"], "dataChange": False}}, {"add": respelled})
    (elsewhere := tmp_path / "elsewhere").mkdir()
    parquet.write_table(pa.Table.from_pylist(PEOPLE), elsewhere / "theirs.parquet")
    (store.path / "link").symlink_to(elsewhere)
    days_later(monkeypatch, 100)
    dataset.purge(SOUGHT, force=True)
    assert (elsewhere / "theirs.parquet").exists()
    assert texts(store.rows()) == texts(rows)


def test_sparks_times_and_a_checkpoint_in_parts(store):
    dataset, add = store.create(), store.first_add()
    file = store.path / add["path"]
    parquet.write_table(parquet.read_table(file), file, use_deprecated_int96_timestamps=True, store_schema=False)
    DeltaTable(store.path).create_checkpoint()
    whole = parquet.read_table(path := store.path / f"_delta_log/{0:020}.checkpoint.parquet")
    for at, part in enumerate((whole[:1], whole[1:]), 1):
        parquet.write_table(part, path.with_suffix(f".{at:010}.{2:010}.parquet"))
    for gone in (path, path.with_name("_last_checkpoint"), path.with_name(f"{0:020}.json")):
        gone.unlink()
    assert dataset.delete(ANNS) == 2
    check_purged(store, dataset, without(1, 2))


def test_a_partition_named_after_the_person_goes_on_the_stated_date(store, monkeypatch):
    dataset = store.create(rows=ANN_LEAST, partition_by="email")
    dataset.delete(ANNS)
    store.append(PEOPLE[9])
    DeltaTable(store.path).create_checkpoint()
    assert days_until(dataset.examine(SOUGHT).expires_at) == 30
    days_later(monkeypatch, 30)
    dataset.purge(SOUGHT, force=False)
    assert holding(store.path) == []
    assert texts(store.rows()) == texts([*ANN_LEAST[1:], PEOPLE[9]])
