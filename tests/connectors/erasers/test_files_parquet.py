import uuid
from datetime import UTC, date, datetime, time
from decimal import Decimal

import duckdb
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import orc, parquet

from dyeline.connectors.erasers.lakes.masks import taken, tally
from dyeline.connectors.erasers.traces import Tally
from dyeline.model.erasure import Sought
from dyeline.model.errors import BadInputError
from dyeline.model.rows import Match, Older, Selection, as_text
from dyeline.model.times import parse_time
from tests.connectors.erasers.files import opened
from tests.connectors.erasers.suite import ANN, where

BOB = "bob@example.org"
FIRST = where("id", "1")
SOUGHT = Sought(FIRST, traces=(ANN,))
CODED = pa.dictionary(pa.int32(), pa.string())
EVERY_KIND = pa.table(
    {
        "id": [1, 2],
        "text": [ANN, BOB],
        "view": pa.array([ANN, BOB], pa.string_view()),
        "bytes": [ANN.encode(), b"\xff"],
        "category": pa.array([ANN, BOB], CODED),
        "categories": pa.array([[ANN], [BOB, None]], pa.list_(CODED)),
        "contact": [{"email": ANN, "since": 1}, {"email": BOB, "since": None}],
        "friends": [[{"email": ANN, "age": 3}], [{"email": BOB, "age": 4}, None]],
        "labels": pa.array([[("to", ANN)], [("to", BOB)]], pa.map_(pa.string(), pa.string())),
        "json": pa.array([f'"{ANN}"', "{}"], pa.json_()),
        "uuid": pa.array([uuid.UUID(int=1).bytes, uuid.UUID(int=2).bytes], pa.uuid()),
        "price": [Decimal("1.50"), Decimal("2.25")],
        "small": pa.array([1, 2**32 - 1], pa.uint32()),
        "moment": pa.array([10**18 + 1, 10**18 + 2], pa.timestamp("ns", "Europe/Paris")),
        "day": [date(2020, 1, 1), date(9999, 12, 31)],
        "pair": pa.array([[1.0, 2.0], [3.0, 4.0]], pa.list_(pa.float32(), 2)),
        "flag": [True, True],
    },
    metadata={"owner": "sales"},
)
MANNERS = {
    "plain": {"compression": "none", "use_dictionary": False, "write_statistics": False},
    "by column": {"compression": {"text": "gzip", "id": "lz4", "friends.list.element.age": "brotli"}},
    "without Arrow's schema": {"compression": "zstd", "store_schema": False, "write_page_index": True},
    "old": {
        "use_compliant_nested_type": False,
        "use_deprecated_int96_timestamps": True,
        "store_decimal_as_integer": True,
    },
    "sorted": {"sorting_columns": [parquet.SortingColumn(0)]},
}


def manner_of(path):
    footer = parquet.read_metadata(path)
    group = footer.row_group(0)
    chunks = map(group.column, range(group.num_columns))
    columns = [(it.path_in_schema, it.compression, it.is_stats_set, it.has_column_index) for it in chunks]
    return str(footer.schema).partition("\n")[2], columns, group.sorting_columns, (footer.metadata or {}).get(b"owner")


@pytest.mark.parametrize("manner", MANNERS)
def test_a_rewritten_file_is_like_the_old_one(tmp_path, manner):
    path = tmp_path / "people.parquet"
    with parquet.ParquetWriter(path, EVERY_KIND.schema, **MANNERS[manner]) as writer:
        writer.write_table(EVERY_KIND)
        writer.add_key_value_metadata({"owner": "sales"})
    before, rows = manner_of(path), parquet.ParquetFile(path).read()
    assert opened(path).delete(FIRST) == 1
    assert manner_of(path) == before
    after = parquet.ParquetFile(path).read()
    assert after.schema == rows.schema
    assert after.drop(["moment"]).to_pylist() == rows.drop(["moment"]).to_pylist()[1:]
    assert after["moment"].cast(pa.int64()).to_pylist() == [10**18 + 2]
    assert ANN.encode() not in path.read_bytes()
    found = opened(path).examine(SOUGHT)
    assert (found.live, found.strays, found.history, found.doubt) == (0, 0, (), None)


@pytest.mark.parametrize("is_nullable", [True, False])
def test_every_kind_of_column_can_be_anonymised(tmp_path, is_nullable):
    path, schema = tmp_path / "people.parquet", pa.schema(it.with_nullable(is_nullable) for it in EVERY_KIND.schema)
    parquet.write_table(pa.table(EVERY_KIND.columns, schema=schema), path, compression="none")
    columns = tuple(schema.names[1:])
    assert opened(path).anonymise(FIRST, columns) == 1
    assert list(opened(path).read(where("id", "2"), ["text", "friends.age"])) == [
        {"text": BOB, "friends.age": [4, None]}
    ]
    assert ANN.encode() not in path.read_bytes()
    found = opened(path).examine(Sought(FIRST, columns, (ANN,)))
    assert (found.live, found.strays, found.history, found.doubt) == (0, 0, (), None)


def test_nested_fields_go_by_their_dotted_paths(tmp_path):
    path = tmp_path / "people.parquet"
    parquet.write_table(EVERY_KIND.select(["contact", "friends"]), path)
    with pytest.raises(BadInputError, match="inside a list"):
        opened(path).delete(where("friends.email", ANN))
    assert opened(path).anonymise(where("contact.email", ANN), ["contact.email", "friends.email"]) == 1
    assert parquet.ParquetFile(path).read().to_pylist() == [
        {"contact": {"email": None, "since": 1}, "friends": [{"email": None, "age": 3}]},
        EVERY_KIND.select(["contact", "friends"]).to_pylist()[1],
    ]


def test_a_dictionary_entry_that_no_row_uses_is_found_and_purged(tmp_path):
    path = tmp_path / "people.parquet"
    parquet.write_table(EVERY_KIND.select(["id", "category"]).slice(1), path, compression="none", store_schema=False)
    assert ANN.encode() in path.read_bytes()
    assert opened(path).examine(SOUGHT).history == ("1 file, outside the rows",)
    opened(path).purge(SOUGHT, force=False)
    assert ANN.encode() not in path.read_bytes()
    assert list(opened(path).read(None)) == [{"id": 2, "category": BOB}]


def test_sparks_far_dates_survive(tmp_path):
    path, times = tmp_path / "people.parquet", [datetime(year, 12, 31, tzinfo=UTC) for year in (2020, 9999, 1)]
    table = pa.table({"id": [1, 2, 3], "valid": [{"until": it} for it in times]})
    parquet.write_table(table, path, use_deprecated_int96_timestamps=True, store_schema=False)
    opened(path).delete(FIRST)
    assert duckdb.execute("SELECT year(valid.until) FROM read_parquet(?)", [str(path)]).fetchall() == [(9999,), (1,)]


def test_duckdb_reads_its_own_file_as_before(tmp_path):
    path = tmp_path / "people.parquet"
    columns = """i AS id, uuid() u, i::DECIMAL(9, 2) d, i::DECIMAL(30, 2) wide, [i] l, MAP {'k': i} m, {'a.b': i} s,
        '{}'::JSON j, TIME '10:00' t, now() z, i::UTINYINT small, 'a'::ENUM('a', 'b') e, i AS "x.y" """
    duckdb.execute(f"COPY (SELECT {columns} FROM range(3) r(i)) TO '{path}' (FIELD_IDS 'auto')")
    query = f"SELECT COLUMNS(*)::TEXT, typeof(COLUMNS(*)) FROM '{path}'"
    before = duckdb.execute(query).fetchall()
    assert opened(path).delete(where("x.y", "1")) == 1
    assert duckdb.execute(query).fetchall() == [before[0], before[2]]
    assert parquet.read_schema(path).field("u").metadata == {b"PARQUET:field_id": b"1"}


def test_orc_keeps_its_compression_and_metadata(tmp_path):
    path, table = tmp_path / "people.orc", EVERY_KIND.select(["id", "text", "friends", "labels", "price", "day"])
    orc.write_table(table, path, compression="zlib")
    metadata = dict(orc.ORCFile(path).metadata)
    assert opened(path).delete(FIRST) == 1
    after = orc.ORCFile(path)
    assert (after.compression, dict(after.metadata), after.read().to_pylist()) == (
        "ZLIB",
        metadata,
        table.to_pylist()[1:],
    )


_TEXTS = st.lists(st.sampled_from([*"aA\u03a3\u03c3\u03c2\u0130\u01311 \t\x1c\xa0@.", "2020-01-02"]), max_size=3).map(
    "".join
)
_TIMES = st.datetimes(datetime(2020, 1, 1), datetime(2020, 1, 3))  # noqa: DTZ001
_KINDS = [
    (pa.string(), _TEXTS),
    (CODED, _TEXTS),
    (pa.binary(), _TEXTS.map(str.encode)),
    (pa.int16(), st.integers(-2, 12)),
    (pa.float64(), st.sampled_from([1.0, 1.5, -0.0, 0.0, 1e20, float("nan")])),
    (pa.decimal128(5, 2), st.decimals(0, 2, places=2)),
    (pa.bool_(), st.booleans()),
    (pa.date32(), _TIMES.map(datetime.date)),
    (pa.time64("us"), st.just(time(1))),
    (pa.timestamp("s"), _TIMES.map(lambda it: it.replace(microsecond=0))),
    (pa.timestamp("us", "Asia/Tokyo"), _TIMES),
    (pa.list_(pa.string()), st.lists(_TEXTS, max_size=2)),
]


@settings(max_examples=120, derandomize=True, deadline=None)
@given(st.data())
def test_masks_equal_what_they_stand_for(data):
    kinds = {name: data.draw(st.sampled_from(_KINDS)) for name in "xy"}
    table = pa.table(
        {
            name: pa.array(data.draw(st.lists(st.none() | values, min_size=5, max_size=5)), kind)
            for name, (kind, values) in kinds.items()
        }
    )
    rows = table.to_pylist()
    words = st.sampled_from(
        [text for row in rows for it in row.values() if (text := as_text(it) or "").strip()] or ["a"]
    )
    matches = st.sampled_from([("x",), ("y",), ("x", "y")]).flatmap(
        lambda names: st.builds(
            Match, st.just(names), st.lists(st.tuples(*[words] * len(names)), max_size=3).map(tuple), st.booleans()
        )
    )
    olders = st.builds(Older, st.sampled_from("xy"), _TIMES.map(lambda it: parse_time(it.isoformat(), "time")))
    selection = Selection(
        tuple(data.draw(st.lists(matches | olders, max_size=2))), tuple(data.draw(st.lists(matches, max_size=1)))
    )
    assert list(taken(table, selection)) == list(map(selection.takes, rows))
    is_plain = not pa.types.is_nested(table["x"].type)
    sought = Sought(
        selection, data.draw(st.sampled_from([(), ("x",) * is_plain])), tuple(data.draw(st.lists(words, max_size=2)))
    )
    expected = Tally(sought, rows)
    assert tally(table, sought) == (expected.live, expected.strays)
