from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal

import msgspec
import pytest

from dyeline.model.erasure import Sought, is_blank
from dyeline.model.errors import BadInputError
from dyeline.model.rows import Match, Older, Selection, as_text, match
from dyeline.model.times import parse_time


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("100", [100, 100.0, Decimal("100.00"), Decimal("1E+2"), "100"]),
        ("0.00001", [1e-5, Decimal("0.000010")]),
        ("true", [True]),
        ("00ff", [b"\0\xff", memoryview(b"\0\xff")]),
        ("2025-03-01T02:00:00+00:00", [datetime(2025, 3, 1, 3, tzinfo=timezone(timedelta(hours=1)))]),
        (None, [None]),
    ],
)
def test_a_value_has_one_spelling_whatever_its_type(text, values):
    assert {as_text(it) for it in values} == {text}


@pytest.mark.parametrize(("columns", "key"), [((), ()), (("a",), ("",)), (("a",), (" \t",)), (("a", "b"), ("1",))])
def test_an_empty_key_is_refused(columns, key):
    with pytest.raises(BadInputError):
        Match(columns, (key,))


@pytest.mark.parametrize(
    ("value", "is_taken"),
    [
        (date(2025, 2, 28), True),
        (date(2025, 3, 1), False),
        (datetime(2025, 2, 28, 23, 59, tzinfo=UTC), True),
        ("2025-03-01T00:30:00+01:00", True),
        ("2025-02-28 23:59:59", True),
        (20250228, True),
        (1701011200012, False),
        ("1701011200012", False),
        ("soon", False),
        (None, False),
    ],
)
def test_only_a_time_can_be_older(value, is_taken):
    assert Older("at", parse_time("2025-03-01", "before")).takes({"at": value}) is is_taken


def test_a_selection_survives_storage_and_shows_no_value():
    rows = Selection((match("email", ["Ann@example.org"], is_loose=True), Older("at", 1)), (match("id", ["2"]),))
    assert rows.takes({"email": " ANN@example.org", "id": None})
    assert not rows.takes({"email": "ann@example.org", "id": 2})
    assert msgspec.json.decode(msgspec.json.encode(rows), type=Selection) == rows
    assert "example.org" not in repr([rows, Sought(rows, traces=("ann@example.org",))])


def test_an_anonymised_row_is_left_until_every_column_is_blank():
    sought = Sought(Selection((match("id", ["1"]),)), ("email", "born"))
    assert sought.is_left_in({"id": 1, "email": None, "born": date(1990, 1, 1)})
    assert not sought.is_left_in({"id": 1, "email": "erased-9f2c1", "born": date(1970, 1, 1)})
    assert not is_blank("erased-ann@example.org")
