"""The tests that every eraser passes.

A store's module subclasses `EraserSuite` as `TestSomething`, with a fixture `store` that gives a `StoreUnderTest`.
"""

import threading
import traceback
from abc import ABC, abstractmethod
from collections import Counter
from contextlib import closing
from datetime import UTC, date, datetime

import pytest

from dyeline.connectors.erasers.registry import eraser_for
from dyeline.model.erasure import Sought, is_blank
from dyeline.model.errors import DyelineError
from dyeline.model.rows import Match, Older, Selection, as_text, match
from dyeline.model.times import now, parse_time

ABILITIES = {
    "anonymise",
    "odd_names",  # columns named with quotes, spaces and SQL
    "schema",  # knows its columns, so that a missing one is an error
    "other_writers",
    "purge",  # a forced purge removes history at once
    "decoding",  # `everything` can be read
}


class StoreUnderTest(ABC):
    """One dataset, handled by the store's own means and never by the eraser."""

    url: str
    name = None  # an AssetName, once the dataset is created
    lacks = frozenset()  # some of ABILITIES

    @abstractmethod
    def create(self, columns, rows):
        """`columns` maps names to int, str, date or datetime (in UTC). Rows are dicts, with a unique `id` first."""

    @abstractmethod
    def rows(self):
        """The live rows as dicts, in any order."""

    @abstractmethod
    def append(self, row):
        """Adds a row as another program would. It is called from another thread, and retries if it must."""

    @abstractmethod
    def everything(self):
        """Bytes: all that the store keeps, history included, decoded wherever it is compressed."""


ANN, JO, ZOE = "ann.quill@example.org", "jo@example.org", "zoë.ångström@example.org"
SQL = "x'); DROP TABLE people; --"
COLUMNS = {"id": int, "email": str, "shop": int, "code": str, "note": str, "born": date, "seen": datetime}


def _at(month, day, hour=0):
    return datetime(2024, month, day, hour, tzinfo=UTC)


PEOPLE = [
    dict(zip(COLUMNS, values, strict=True))
    for values in [
        (1, ANN, 1, "a", "first", date(1990, 1, 1), _at(1, 1)),
        (2, "  Ann.Quill@Example.ORG\t", 2, "b", None, date(1990, 1, 2), _at(3, 1, 11)),
        (3, "bob@example.org", 1, "b", "it's 100%", date(2001, 5, 5), _at(3, 1, 12)),
        (4, None, None, None, None, None, None),
        (5, ZOE, 2, "a", 'say "hi", twice', date(1985, 7, 7), _at(6, 1)),
        (6, "ZOË.ÅNGSTRÖM@example.org", 3, "A", "back\\slash", date(1985, 7, 8), _at(6, 2)),
        (7, "zoe.angstrom@example.org", 3, "a_c", SQL, date(1970, 2, 2), _at(7, 1)),
        (8, JO, 0, "abc", "%", date(1999, 9, 9), _at(8, 1)),
        (9, "bjo@example.org", 10, "007", "_", date(1999, 9, 10), _at(9, 1)),
        (10, "cy@example.org", 7, "7", "last", date(2010, 1, 1), _at(10, 1)),
    ]
]


def where(column, *values, is_loose=False):
    return Selection((match(column, values, is_loose=is_loose),))


def older(column, time):
    return Older(column, parse_time(time, "time"))


ANNS = where("email", ANN, is_loose=True)
# Each with the ids that it takes.
SELECTIONS = {
    "exact": (where("email", ANN), [1]),
    "exact keeps case": (where("code", "a"), [1, 5]),
    "exact keeps spaces": (where("code", "a ", " b"), []),
    "exact keeps accents": (where("email", ZOE), [5]),
    "loose": (where("email", " ANN.quill@example.org", is_loose=True), [1, 2]),
    "loose beyond ASCII": (where("email", ZOE, is_loose=True), [5, 6]),
    "loose adds no accents": (where("email", "ZOE.angstrom@example.org", is_loose=True), [7]),
    "not a suffix": (where("email", JO, is_loose=True), [8]),
    "numbers as text": (where("shop", "1", "10"), [1, 3, 9]),
    "loose numbers": (where("shop", " 7 ", is_loose=True), [10]),
    "keys that cannot be cast": (where("shop", "abc", "1x", "07", "2.5", "9" * 30, "3"), [6, 7]),
    "digits in text": (where("code", "7"), [10]),
    "dates as text": (where("born", "1990-01-02", "never", "1990-13-45"), [2]),
    "composite": (Selection((Match(("shop", "code"), (("1", "a"), ("2", "b"), ("x", "a"))),)), [1, 2]),
    "loose composite": (Selection((Match(("shop", "code"), (("3", "a"),), is_loose=True),)), [6]),
    "no patterns": (where("note", "%", "_", "f%", "l_st", ".*", "*"), [8, 9]),
    "quotes": (where("note", "it's 100%", 'say "hi", twice', "back\\slash", SQL, "' OR ''='"), [3, 5, 6, 7]),
    "NULL is no word": (where("email", "None", "null", "NULL", is_loose=True), []),
    "no keys": (where("email"), []),
    "nothing": (Selection(()), []),
    "older times": (Selection((older("seen", "2024-03-01T13:00:00+01:00"),)), [1, 2]),
    "older days": (Selection((older("born", "1990-01-01T00:00:01Z"),)), [1, 5, 6, 7]),
    "a day is its start": (Selection((older("born", "1985-07-08"),)), [5, 7]),
    "any of": (Selection((match("id", ["4"]), match("code", ["b"]), older("seen", "2024-02-01"))), [1, 2, 3, 4]),
    "unless": (Selection((older("seen", "2024-06-02"),), (match("email", [ANN], is_loose=True),)), [3, 5]),
    "unless spares no NULL": (Selection((match("id", ["1", "2", "4"]),), (match("note", ["first"]),)), [2, 4]),
}
ODD_NAMES = ['say "hi"', "it's", "100% ?", "a`b :c", "x); DROP TABLE people; --", "select"]


def texts(rows):
    """Comparable between stores. A time is the same whether its zone is given or not."""

    def text(value):
        is_time = isinstance(value, datetime) or (isinstance(value, str) and value.startswith("2024-"))
        return parse_time(as_text(value), "time") if is_time else as_text(value) or None

    return Counter(frozenset((name, text(it)) for name, it in row.items() if text(it) is not None) for row in rows)


def ids(rows):
    return sorted(int(row["id"]) for row in rows)


def without(*gone):
    return [row for row in PEOPLE if row["id"] not in gone]


def holds(store, value):
    return value.encode() in store.everything().lower()


def needs(store, *abilities):
    assert {*abilities, *store.lacks} <= ABILITIES
    if lacking := set(abilities) & set(store.lacks):
        pytest.skip(f"this store has no {', '.join(sorted(lacking))}")


class EraserSuite:
    @pytest.fixture
    def opened(self, store):
        """Creates the dataset, and opens it with the eraser that its URL names."""
        erasers = []

        def create(columns=COLUMNS, rows=PEOPLE):
            store.create(columns, rows)
            erasers.append(eraser_for(store.url))
            return erasers[-1].open(store.name)

        yield create
        for eraser in erasers:
            eraser.close()

    def test_count_and_read_take_what_the_selection_takes(self, store, opened):
        dataset = opened()
        for case, (rows, expected) in SELECTIONS.items():
            assert ids(filter(rows.takes, PEOPLE)) == expected, case
            assert (dataset.count(rows), ids(dataset.read(rows))) == (len(expected), expected), case
        assert texts(dataset.read(None)) == texts(store.rows()) == texts(PEOPLE)
        assert texts(dataset.read(ANNS, ["code", "id"])) == texts([{"id": 1, "code": "a"}, {"id": 2, "code": "b"}])

    def test_delete_takes_exactly_those_rows_and_can_be_repeated(self, store, opened):
        dataset, left = opened(), PEOPLE
        for case in ("nothing", "exact keeps spaces", "exact keeps accents", "unless", "composite", "no patterns"):
            rows = SELECTIONS[case][0]
            before, left = len(left), [row for row in left if not rows.takes(row)]
            assert dataset.delete(rows) == before - len(left), case
            assert texts(store.rows()) == texts(left), case
        assert dataset.delete(rows) == 0
        assert ids(store.rows()) == [4, 6, 7, 10]

    def test_every_row_can_go(self, store, opened):
        dataset, rows = opened(rows=PEOPLE[:2]), ANNS
        assert dataset.delete(rows) == 2
        assert (list(store.rows()), dataset.count(rows), dataset.delete(rows)) == ([], 0, 0)

    def test_tens_of_thousands_of_keys(self, store, opened):
        dataset = opened()
        numbers = match("id", map(str, range(9, 40_000)))
        addresses = match("email", [ANN, *(f"p{it}@example.org" for it in range(20_000))], is_loose=True)
        assert dataset.delete(Selection((numbers, addresses))) == 4
        assert texts(store.rows()) == texts(without(1, 2, 9, 10))

    def test_a_column_may_have_any_name(self, store, opened):
        needs(store, "odd_names")
        rows = [{"id": at, **dict.fromkeys(ODD_NAMES, f"v{at}")} for at in range(len(ODD_NAMES) + 1)]
        dataset = opened({"id": int, **dict.fromkeys(ODD_NAMES, str)}, rows)
        for at, name in enumerate(ODD_NAMES):
            assert list(dataset.read(where(name, f"v{at}"), [name])) == [{name: f"v{at}"}]
            assert dataset.delete(where(name, f"V{at}", is_loose=True)) == 1
        assert texts(store.rows()) == texts(rows[-1:])

    def test_a_missing_column_is_an_error_that_quotes_no_value(self, store, opened):
        needs(store, "schema")
        dataset, absent = opened(), where("absent", ANN)
        calls = [
            lambda: dataset.count(absent),
            lambda: list(dataset.read(absent)),
            lambda: list(dataset.read(ANNS, ["absent"])),
            lambda: dataset.delete(absent),
            lambda: dataset.delete(Selection(ANNS.any_of, absent.any_of)),
            lambda: dataset.delete(Selection((older("absent", "2030-01-01"),))),
            lambda: dataset.examine(Sought(absent, traces=(ANN,))),
            *([] if "anonymise" in store.lacks else [lambda: dataset.anonymise(ANNS, ["email", "absent"])]),
        ]
        for call in calls:
            with pytest.raises(DyelineError, match="absent") as raised:
                call()
            assert ANN not in f"{traceback.format_exception(raised.value)} {raised.value.details}".lower()
        assert texts(store.rows()) == texts(PEOPLE)

    def test_anonymise_blanks_exactly_those_cells_and_can_be_repeated(self, store, opened):
        needs(store, "anonymise")
        dataset, rows, columns = opened(), where("id", "1", "2"), ("email", "born", "shop")
        sought = Sought(rows, columns, (ANN,))
        assert dataset.examine(sought).live == 2
        assert dataset.anonymise(rows, columns) == 2
        once = list(store.rows())
        assert all(is_blank(row.get(it)) for row in once if rows.takes(row) for it in columns)

        def rest(found):
            return texts({**row, **dict.fromkeys(columns if rows.takes(row) else ())} for row in found)

        assert rest(once) == rest(PEOPLE)
        dataset.anonymise(rows, columns)
        assert texts(store.rows()) == texts(once)
        self._check_purging(store, dataset, Sought(rows, columns, (ANN,), now()))

    def test_a_concurrent_writer_loses_nothing(self, store, opened):
        needs(store, "other_writers")
        dataset, failures = opened(), []
        added = [{**PEOPLE[9], "id": at, "email": f"new{at}@example.org"} for at in range(100, 106)]

        def write():
            try:
                for row in added:
                    store.append(row)
            except Exception as error:  # noqa: BLE001 (shown by the assertion below)
                failures.append(error)

        writer = threading.Thread(target=write)
        writer.start()
        try:
            for gone in ("1", "3", "5"):
                _until_it_works(dataset.delete, where("id", gone))
            _until_it_works(dataset.purge, Sought(where("id", "1", "3", "5"), erased_at=now()), force=False)
        finally:
            writer.join()
        assert not failures
        assert texts(store.rows()) == texts([*without(1, 3, 5), *added])

    def test_examine_tells_the_truth_before_and_after_each_step(self, store, opened):
        dataset = opened()
        before = dataset.examine(Sought(ANNS, traces=(ANN,)))
        assert (before.live, before.strays) == (2, 0)
        assert "decoding" in store.lacks or holds(store, ANN)
        assert texts(store.rows()) == texts(PEOPLE)
        dataset.delete(ANNS)
        self._check_purging(store, dataset, Sought(ANNS, traces=(ANN,), erased_at=now()))
        assert texts(store.rows()) == texts(without(1, 2))

    def test_a_trace_in_anothers_row_is_a_stray_but_a_longer_address_is_not(self, store, opened):
        notes = ["Write to <JO@example.org>.", "ask b.jo@example.org or jo@example.org.uk"]
        others = [{**PEOPLE[9], "id": 20 + at, "note": note} for at, note in enumerate(notes)]
        dataset, rows = opened(rows=[*PEOPLE, *others]), where("email", JO)
        found = dataset.examine(Sought(rows, traces=(JO,)))
        assert (found.live, found.strays) == (1, 1)
        dataset.delete(rows)
        found = dataset.examine(Sought(rows, traces=(JO,), erased_at=now()))
        assert (found.live, found.strays) == (0, 1)
        dataset.delete(where("id", "20"))
        dataset.purge(sought := Sought(rows, traces=(JO,), erased_at=now()), force=True)
        found = dataset.examine(sought)
        assert (found.live, found.strays) == (0, 0)
        assert "purge" in store.lacks or not found.history
        assert texts(store.rows()) == texts([*without(8), others[1]])

    def _check_purging(self, store, dataset, sought):
        def examined():
            # By another eraser, which knows nothing of what the first has done.
            with closing(eraser_for(store.url)) as eraser:
                found = eraser.open(store.name).examine(sought)
            assert (found.live, found.strays) == (0, 0)
            assert found.examined
            assert ANN not in repr(found).lower()
            assert found.history or found.doubt or "decoding" in store.lacks or not holds(store, ANN)
            return found

        examined()
        dataset.purge(sought, force=False)
        examined()
        dataset.purge(sought, force=True)
        dataset.purge(sought, force=True)
        found = examined()
        if "purge" in store.lacks:
            assert found.history or found.doubt
        else:
            assert (found.history, found.doubt) == ((), None)


def _until_it_works(call, *arguments, **options):
    """An eraser may give way to a writer, for its step is tried again."""
    for _ in range(20):
        try:
            return call(*arguments, **options)
        except DyelineError:
            threading.Event().wait(0.05)
    return call(*arguments, **options)
