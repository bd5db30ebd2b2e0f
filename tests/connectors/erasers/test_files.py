import fcntl
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pyarrow as pa
import pytest
from pyarrow import parquet

from dyeline.connectors.erasers.lakes import disk, rewriting
from dyeline.connectors.erasers.registry import eraser_for
from dyeline.connectors.registry import connector_for
from dyeline.model.erasure import Sought
from dyeline.model.errors import BadInputError, DyelineError, NotFoundError, UnavailableError
from dyeline.model.names import asset_name
from tests.connectors.erasers.files import GrowingCsv, LocalParts, opened
from tests.connectors.erasers.suite import ANN, EraserSuite, where

HERS = where("email", ANN)
SOUGHT = Sought(HERS, traces=(ANN,))
BOB = "bob@example.org"
BEFORE, AFTER = f"id,email\n1,{ANN}\n2,{BOB}\n", f"id,email\n2,{BOB}\n"


class TestFiles(EraserSuite):
    @pytest.fixture(params=["parquet", "orc", "csv.gz", "one csv"])
    def store(self, request, tmp_path):
        return GrowingCsv(tmp_path) if request.param == "one csv" else LocalParts(tmp_path, request.param)


@pytest.fixture
def people(tmp_path):
    (tmp_path / "lake").mkdir()
    (tmp_path / "lake/people.csv").write_text(BEFORE)
    return tmp_path / "lake/people.csv"


def write(path, **columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    parquet.write_table(pa.table(columns), path)


def names_under(folder):
    return sorted(str(it.relative_to(folder)) for it in folder.rglob("*"))


def test_each_dataset_of_a_scan_has_its_own_files_and_no_others(tmp_path):
    paths = ["a/part-0", "a/d=1/x", "a/alone", "a/inner/part-0", "b/x", "b/y", "top"]
    for path in paths:
        write(tmp_path / f"{path}.parquet", source=[path])
    (tmp_path / "b/_SUCCESS").touch()
    eraser = eraser_for(f"file://{tmp_path}")
    found = [
        sorted(row["source"] for row in eraser.open(it.name).read(None))
        for it in connector_for(f"file://{tmp_path}").scan()
    ]
    assert sorted(found) == [["a/alone"], ["a/d=1/x", "a/part-0"], ["a/inner/part-0"], ["b/x", "b/y"], ["top"]]


def test_only_what_is_certainly_gone_is_not_found(tmp_path, people):
    lake = people.parent
    (lake / "disk").symlink_to(tmp_path / "unmounted")
    for root, path, error in [
        (lake, lake / "dropped/people.csv", NotFoundError),
        (lake, lake / "disk/people.csv", UnavailableError),
        (tmp_path / "unmounted", tmp_path / "unmounted/people.csv", UnavailableError),
        (lake / "inner", people, BadInputError),
        (lake / "inner", lake / "inner/../people.csv", BadInputError),
    ]:
        with pytest.raises(error):
            eraser_for(f"file://{root}").open(asset_name("file", str(path)))


def test_only_files_with_the_rows_are_rewritten_though_schemas_differ(tmp_path):
    folder = tmp_path / "people"
    write(folder / "part-0.parquet", id=[1, 2])
    write(folder / "part-1.parquet", id=["3", "4"], email=[ANN, BOB])
    write(folder / "part-2.parquet", email=[BOB], id=[5.0])
    before = {it.name: it.stat().st_ino for it in folder.iterdir()}
    assert opened(folder).count(where("id", "1", "3", "5")) == 3
    assert opened(folder).delete(HERS) == 1
    assert [it.name for it in folder.iterdir() if it.stat().st_ino != before[it.name]] == ["part-1.parquet"]


@pytest.mark.parametrize("rows", [HERS, where("id", "1", "2")], ids=["by the folder", "by a key"])
def test_a_folder_named_after_the_person_goes(tmp_path, rows):
    folder, sought = tmp_path / "people", Sought(rows, traces=(ANN,))
    write(folder / "email=ann.quill%40example.org/day=1/part-0.parquet", id=[1, 2])
    write(folder / "email=bob/day=1/part-0.parquet", id=[3])
    dataset = opened(folder)
    assert list(dataset.read(rows, ["id", "day"])) == [{"id": 1, "day": "1"}, {"id": 2, "day": "1"}]
    with pytest.raises(BadInputError, match="can only be deleted"):
        dataset.anonymise(rows, ["email"])
    assert dataset.delete(rows) == 2
    assert bool(dataset.examine(sought).history) == ("ann" in str(names_under(folder)))
    dataset.purge(sought, force=False)
    assert names_under(folder) == ["email=bob", "email=bob/day=1", "email=bob/day=1/part-0.parquet"]
    assert dataset.examine(sought).history == ()


def test_the_summary_of_a_dataset_is_renewed(tmp_path):
    folder, footers = tmp_path / "people", []
    table = pa.table({"email": [ANN, BOB, "cy@example.org"], "day": [1, 1, 2]})
    parquet.write_to_dataset(table, folder, ["day"], metadata_collector=footers)
    parquet.write_metadata(table.drop(["day"]).schema, folder / "_metadata", footers)
    stale = (folder / "_metadata").read_bytes()
    assert ANN.encode() in stale
    opened(folder).delete(HERS)
    renewed = (folder / "_metadata").read_bytes()
    assert ANN.encode() not in renewed
    assert parquet.read_metadata(folder / "_metadata").num_rows == 2
    (folder / "_metadata").write_bytes(stale)  # as after a crash between the two
    assert opened(folder).examine(SOUGHT).history == ("1 hidden or temporary file",)
    opened(folder).purge(SOUGHT, force=False)
    assert (folder / "_metadata").read_bytes() == renewed


def test_hidden_copies_are_found_and_only_force_changes_them(people):
    copies = [people.with_name(it) for it in ("people.csv.bak", ".people.csv.tmp")]
    others = [people.with_name(it) for it in ("old_people.csv.bak", "staff.csv")]
    for path in (*copies, *others):
        path.write_text(BEFORE)
    people.with_name(".people.csv.crc").write_bytes(b"crc\0\0\0\2\0")
    dataset = opened(people)
    dataset.delete(HERS)
    dataset.purge(SOUGHT, force=False)
    assert not people.with_name(".people.csv.crc").exists()
    assert dataset.examine(SOUGHT).history == ("2 hidden or temporary files",)
    dataset.purge(SOUGHT, force=True)
    assert dataset.examine(SOUGHT).history == ()
    assert [it.read_text() for it in (*copies, *others)] == [AFTER, AFTER, BEFORE, BEFORE]


def test_force_leaves_another_tables_rows_in_a_hidden_folder(tmp_path):
    folder = tmp_path / "people"
    write(folder / "part-0.parquet", id=[2], email=[BOB])
    write(folder / ".Trash/people.parquet", id=[1, 2], email=[ANN, BOB])
    write(folder / ".Trash/orders.parquet", id=[1, 2], total=[5, 6])
    opened(folder).purge(Sought(where("id", "1")), force=True)
    assert {it.stem: parquet.read_metadata(it).num_rows for it in folder.glob(".Trash/*")} == {"people": 1, "orders": 2}


@pytest.mark.parametrize(
    ("path", "data"),
    [
        ("_temporary/0/part-1.parquet", b"PAR1\0cut short"),
        ("part-1.avro", b"Obj\1\0"),
        ("000001_0", b"7\x01text of Hive's\n"),
        ("part-1.csv", b"7,2024-01-01\n8,2024-01-02\n"),
    ],
)
def test_a_file_that_cannot_be_read_is_a_doubt(tmp_path, path, data):
    folder = tmp_path / "people"
    write(folder / "part-0.parquet", email=[BOB])
    assert opened(folder).examine(SOUGHT).doubt is None
    (folder / path).parent.mkdir(parents=True, exist_ok=True)
    (folder / path).write_bytes(data)
    opened(folder).purge(SOUGHT, force=True)
    assert "could not read" in opened(folder).examine(SOUGHT).doubt
    assert (folder / path).read_bytes() == data


def test_a_damaged_file_is_an_error_once_the_others_are_done(tmp_path):
    folder = tmp_path / "people"
    write(folder / "day=2/part-0.parquet", email=[ANN, BOB])
    write(folder / f"day=1/{ANN}.parquet", email=[ANN])
    os.truncate(folder / f"day=1/{ANN}.parquet", 30)
    for call in (opened(folder).count, opened(folder).delete):
        with pytest.raises(BadInputError, match="damaged") as raised:
            call(HERS)
        assert ANN not in str(raised.value)
    assert parquet.ParquetFile(folder / "day=2/part-0.parquet").read()["email"].to_pylist() == [BOB]


def test_files_that_an_engine_keeps_a_log_of_are_left_alone(tmp_path):
    write(tmp_path / "people/part-0.parquet", email=[ANN])
    (tmp_path / "people/_spark_metadata").mkdir()
    with pytest.raises(BadInputError, match="streaming sink"):
        opened(tmp_path / "people").delete(HERS)
    assert opened(tmp_path / "people").count(HERS) == 1


def test_a_symbolic_link_stays_and_its_target_keeps_its_permissions(tmp_path, people):
    people.chmod(0o440)
    (tmp_path / "link.csv").symlink_to(people)
    assert opened(tmp_path / "link.csv").delete(HERS) == 1
    assert (tmp_path / "link.csv").is_symlink()
    assert (people.read_text(), people.stat().st_mode & 0o777) == (AFTER, 0o440)


@pytest.mark.parametrize("name", ["lake/people.csv", "symbolic.csv"])
def test_a_hard_link_is_history_until_it_is_removed(tmp_path, people, name):
    (tmp_path / "backup").hardlink_to(people)
    (tmp_path / "symbolic.csv").symlink_to(people)
    dataset = opened(tmp_path / name)
    dataset.delete(HERS)
    dataset.purge(SOUGHT, force=True)
    assert (people.read_text(), (tmp_path / "backup").read_text()) == (AFTER, BEFORE)
    assert dataset.examine(SOUGHT).history == ("1 old file with a hard link elsewhere",)
    (tmp_path / "backup").unlink()
    dataset.purge(SOUGHT, force=False)
    assert (dataset.examine(SOUGHT).history, names_under(people.parent)) == ((), ["people.csv"])


def once_before(monkeypatch, owner, name, interference):
    original = getattr(owner, name)

    def interfered(*arguments):
        monkeypatch.setattr(owner, name, original)
        interference()
        return original(*arguments)

    monkeypatch.setattr(owner, name, interfered)


@pytest.mark.parametrize(
    "moment", [(disk, "_finish"), (Path, "replace")], ids=["while rewriting", "after the last look"]
)
@pytest.mark.parametrize("mode", ["a", "w"])
def test_a_write_during_the_rewrite_is_kept(people, monkeypatch, moment, mode):
    def interfere():
        with people.open(mode) as file:
            file.write("3,cy@example.org\n" if mode == "a" else f"id,email\n3,cy@example.org\n1,{ANN}\n")

    once_before(monkeypatch, *moment, interfere)
    assert opened(people).delete(HERS) == 1
    assert people.read_text() == (AFTER if mode == "a" else "id,email\n") + "3,cy@example.org\n"


def test_a_file_that_is_open_for_writing_is_not_replaced(people, monkeypatch):
    monkeypatch.setattr(rewriting, "_PAUSES", ())
    with people.open("rb") as file:
        if disk._has_writer(file) is None:
            pytest.skip("this file system has no leases")
    with people.open("a") as log:
        with pytest.raises(UnavailableError, match="keeps writing"):
            opened(people).delete(HERS)
        log.write("3,cy@example.org\n")
    assert opened(people).delete(HERS) == 1
    assert people.read_text() == f"{AFTER}3,cy@example.org\n"


def test_a_full_disk_leaves_the_file_as_it_was(people, monkeypatch):
    def fail():
        raise OSError(28, ANN)

    once_before(monkeypatch, os, "fsync", fail)
    with pytest.raises(DyelineError, match=r"a file: no space left on device$"):
        opened(people).delete(HERS)
    assert (people.read_text(), names_under(people.parent)) == (BEFORE, ["people.csv"])


def test_what_a_crash_leaves_is_swept_but_not_another_erasures_work(people):
    script = """if True:
        import os, sys
        from dyeline.connectors.erasers.lakes.disk import Disk
        from dyeline.connectors.lakes.locations import location_of
        Disk().replace(location_of(sys.argv[1]), lambda old, new: (new.write(old.read()), new.flush(), os._exit(9)))"""
    assert subprocess.run([sys.executable, "-c", script, people]).returncode == 9
    [left] = people.parent.glob(".*")
    assert people.read_text() == BEFORE
    with ExitStack() as working:
        fcntl.flock(working.enter_context(left.open()), fcntl.LOCK_EX)
        opened(people).delete(HERS)
        assert opened(people).examine(SOUGHT).history == ("1 hidden or temporary file",)
    opened(people).purge(SOUGHT, force=False)
    assert names_under(people.parent) == ["people.csv"]
