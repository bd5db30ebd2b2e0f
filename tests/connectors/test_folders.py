"""Each test runs on the local disk and on S3, unless it is about one of them."""

import gzip
import os
import shutil
from datetime import date

import pyarrow as pa
import pytest
from deltalake import DeltaTable, write_deltalake
from pyarrow import orc, parquet

from dyeline import BadInputError, UnavailableError, asset_name
from dyeline.connectors.lakes.storage import Storage
from tests.connectors.scanning import Scan
from tests.support.listening import free_port

ANN = {"id": 1, "email": "ann@example.org"}
BOB = {"id": 2, "email": "bob@example.org"}


@pytest.fixture
def lake(tmp_path):
    (tmp_path / "lake").mkdir()
    return tmp_path / "lake"


@pytest.fixture(params=["local", pytest.param("s3", marks=pytest.mark.slow)])
def scanned(request, lake):
    def scan(options=""):
        if request.param == "local":
            return Scan(f"{lake.as_uri()}?{options}", f"{lake}/")
        aws = request.getfixturevalue("aws")
        bucket = aws.new_bucket()
        aws.upload(lake, bucket, "raw")
        found = Scan(f"s3://testing:te/st+ing@{bucket}/raw?endpoint={aws.endpoint}&{options}", "raw/")
        assert {it.name.namespace for it in found.datasets.values()} <= {f"s3://{bucket}"}
        return found

    return scan


def put(lake, files):
    for name, content in files.items():
        path = lake / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, bytes):
            path.write_bytes(content)
        else:
            table = content if isinstance(content, pa.Table) else pa.Table.from_pylist([content])
            (orc if name.endswith(".orc") else parquet).write_table(table, path)


def test_which_files_make_a_dataset(lake, scanned):
    text = b"id,email\n1,ann@example.org\n"
    datasets = {
        "exports/People 50%.CSV": {"": text},
        "exports/orders_2025-01-01.parquet": {"": ANN},
        "exports/old.tsv.gz": {"": gzip.compress(text.replace(b",", b"\t"))},
        "exports/one.orc": {"": ANN},
        "spark": {"/part-00000-1a2b.c000.snappy.parquet": ANN, "/part-00001.parquet": b"", "/.part-0.crc": b"x"},
        "hive": {"/000000_0": ANN},
        "duckdb": {"/data_0.csv": text},
        "marked": {"/any.parquet": ANN, "/_SUCCESS": b""},
    }
    put(lake, {name + leaf: content for name, files in datasets.items() for leaf, content in files.items()})
    put(lake, {"README": b"x", "logs/part-0.json": b"{}", "spark/_temporary/part-0.parquet": BOB, "~$a.csv": b"x"})
    scan = scanned()
    assert (set(scan.datasets), scan.unreadable) == (set(datasets), {})
    for name in datasets:
        assert (scan.columns(name), scan.sample(name)["email"]) == (["id", "email"], ["ann@example.org"])
        assert abs(scan[name].modified_at / 1e6 - lake.stat().st_mtime) < 600


def test_partitions_are_one_dataset_with_every_column_of_any_file(lake, scanned):
    narrow = pa.table({"id": pa.array([1], pa.int32()), "zip": [1234], "note": [None]})
    files = {
        "t/day=1/region=a%20b/x.parquet": narrow,
        "t/day=2/region=__HIVE_DEFAULT_PARTITION__/y.orc": {
            "id": 2,
            "zip": "N1",
            "note": "x",
            "born": date(2000, 1, 2),
        },
        "t/day=2/_temporary/z.parquet": BOB,
    }
    put(lake, files)
    scan = scanned()
    assert [*scan.datasets] == ["t"]
    strings = dict.fromkeys(("zip", "note", "day", "region"), "string")
    assert scan.types("t") == {"id": "bigint", "born": "date", **strings}
    sample = scan.sample("t")
    assert (sample["day"], sample["region"], sample["born"]) == (["2", "1"], [None, "a b"], [date(2000, 1, 2)])
    assert len(scan.sample("t", rows=1)["id"]) == 1


def test_nested_fields(lake, scanned):
    put(lake, {"t.parquet": {"user": {"email": "a@example.org", "homes": [{"city": "Oslo"}]}, "tags": ["x", "y"]}})
    scan = scanned()
    assert scan.types("t.parquet") == {
        "user": "struct",
        "user.email": "string",
        "user.homes": "array",
        "user.homes.city": "string",
        "tags": "array",
    }
    assert scan.sample("t.parquet") == {
        "user.email": ["a@example.org"],
        "user.homes.city": ["Oslo"],
        "tags": ["x", "y"],
    }


def test_a_corrupt_file_is_reported_without_the_values_in_its_path(lake, scanned):
    broken = {"a.parquet": b"PAR1 cut short", "b.orc": b"ORC", "c.csv": b"", "d.csv.gz": b"x", "e.csv": b"PK\3\4"}
    put(lake, {**broken, "t/owner=Ann Lee/part-0.parquet": b"x", "t/owner=Bob/part-0.parquet": BOB})
    scan = scanned()
    assert set(scan.unreadable) == {*broken, "t"}
    assert "t/owner=***/part-0.parquet" in scan.unreadable["t"]
    assert "Lee" not in scan.unreadable["t"]
    assert [*scan.datasets] == ["t"]
    assert scan.sample("t") == {"owner": ["Bob"], "id": [2], "email": ["bob@example.org"]}


def test_it_covers_only_what_it_would_have_listed(lake, scanned):
    put(lake, {"t/part-0.parquet": ANN, "json/part-0.json": b"{}", "emptied/_SUCCESS": b""})
    scan = scanned()
    assert [it for it in ("t", "dropped", "a/b.csv", "emptied") if not scan.covers(it)] == []
    assert [it for it in ("json", "t/part-0.parquet", "_staging/t", "t/*.parquet") if scan.covers(it)] == []
    here = scan["t"].name
    assert not scan.connector.covers(asset_name(here.namespace, here.name.replace("/t", "2/t")))
    assert not scan.connector.covers(asset_name("s3://another", here.name))


def test_the_header_option(lake, scanned):
    put(lake, {"t.csv": b"foo,bar\nx,y\n"})
    assert scanned().columns("t.csv") == ["_c0", "_c1"]
    assert scanned("header=true").columns("t.csv") == ["foo", "bar"]


def test_a_delta_table_is_read_from_its_log(lake, scanned):
    email = pa.field("email", pa.string(), metadata={"comment": "Login"})
    schema = pa.schema([("id", pa.int64()), email, ("home", pa.struct([("city", pa.string())]))])
    people = pa.Table.from_pylist([ANN | {"home": {"city": "Oslo"}}, BOB], schema)
    write_deltalake(lake / "a/people", people, partition_by=["id"], description="Everyone")
    table = DeltaTable(lake / "a/people")
    table.delete("id = 2")
    deleted_at = next(iter(table.history(1)))["timestamp"] * 1000
    table.alter.set_table_properties({"delta.appendOnly": "true"})
    put(lake, {"broken/_delta_log/00000000000000000000.json": b'{"add": "ann@example.org"'})
    scan = scanned()
    assert [*scan.datasets] == ["a/people"]
    found = scan["a/people"]
    assert (found.kind, found.description, found.modified_at) == ("table", "Everyone", deleted_at)
    assert {it.name: it.description for it in found.columns} == dict.fromkeys(("id", "home", "home.city")) | {
        "email": "Login"
    }
    assert scan.sample("a/people") == {"id": [1], "email": ["ann@example.org"], "home.city": ["Oslo"]}
    assert [*scan.unreadable] == ["broken"]
    assert "ann" not in scan.unreadable["broken"]


def test_a_bare_path_may_be_relative_or_one_file(lake, monkeypatch):
    put(lake, {"t.parquet": ANN, "shop.db": b"SQLite"})
    monkeypatch.chdir(lake)
    assert [*Scan(".").datasets] == [*Scan("t.parquet").datasets] == [f"{lake}/t.parquet"]
    with pytest.raises(BadInputError, match="sqlite:////"):
        Scan("shop.db")
    with pytest.raises(BadInputError, match="there is nothing at"):
        Scan("absent")


def test_only_the_newest_files_are_read_if_asked(lake):
    put(lake, {"t/part-0.parquet": {"new": 1}, "t/part-1.parquet": {"old": 1}})
    os.utime(lake / "t/part-1.parquet", (0, 0))
    assert Scan(f"{lake.as_uri()}?newest=1", f"{lake}/").columns("t") == ["new"]


def test_a_value_that_python_cannot_hold_costs_only_its_column(lake):
    put(lake, {"t.parquet": pa.table({"never": pa.array([2**31 - 1], pa.date32()), "id": [1]})})
    assert Scan(lake, f"{lake}/").sample("t.parquet") == {"id": [1]}


def test_links_in_a_circle_end_and_a_broken_one_makes_the_listing_partial(lake):
    put(lake, {"t/day=1/part-0.parquet": ANN})
    (lake / "again").symlink_to(lake)
    (lake / "t/day=1/again").symlink_to(lake / "t")
    scan = Scan(lake, f"{lake}/")
    assert ([*scan.datasets], scan.unreadable, scan.sample("t")["id"]) == (["t"], {}, [1])
    (lake / "mounted").symlink_to(lake / "away")
    scan = Scan(lake, f"{lake}/")
    assert "leads nowhere" in scan.unreadable[None]
    assert not scan.covers("mounted/t")


def test_a_folder_that_fails_midway_makes_the_listing_partial(lake, monkeypatch):
    put(lake, {"a/part-0.parquet": ANN, "b/day=1/part-0.parquet": ANN, "c/part-0.parquet": ANN})
    entries = Storage.entries

    def removing(storage, folder, **options):
        if folder.leaf == "day=1":
            shutil.rmtree(folder.path)
        return entries(storage, folder, **options)

    monkeypatch.setattr(Storage, "entries", removing)
    scan = Scan(lake, f"{lake}/")
    assert ([*scan.datasets], [*scan.unreadable]) == (["a", "c"], [None])
    assert not scan.covers("dropped")


@pytest.mark.slow
def test_an_absent_bucket_and_a_store_that_is_down(aws, monkeypatch):
    with pytest.raises(BadInputError, match="there is nothing at s3://absent"):
        Scan(f"s3://absent?endpoint={aws.endpoint}")
    with pytest.raises(UnavailableError, match="could not read s3://bucket/raw") as raised:
        Scan(f"s3://bucket/raw?endpoint=http://127.0.0.1:{free_port()}&access_key=a&secret_key=hunter2")
    assert "hunter2" not in str(raised.value)
