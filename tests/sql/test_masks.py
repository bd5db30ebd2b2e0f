import hashlib
import hmac

import pytest
import sqlglot
from sqlglot import exp

from dyeline.model.access import MASKS
from dyeline.model.errors import BadInputError
from dyeline.sql.masking.engines import ENGINES as DIALECTS
from dyeline.sql.masks import mask_applied, masked, row_condition
from tests.support.sql_engines import ENGINES, KEY, engine_for

UUID = "123e4567-e89b-12d3-a456-426614174000"
SAMPLES = {
    "text": "zoë@example.org",
    "varchar(60)": "ann@example.org",
    "varchar(12)": "a@example.eu",
    "varchar(6)": "a@b.eu",
    "char(2)": "de",
    "smallint": 1984,
    "integer": 123456789,
    "bigint": 4111111111111111,
    "decimal(10,2)": 12.5,
    "boolean": True,
    "date": "1984-06-15",
    "timestamp": "1984-06-15 10:11:12",
}
OWN_SAMPLES = {
    "duckdb": {"UUID": UUID, "INTEGER[]": [1], "STRUCT(a INTEGER)": {"a": 1}, "JSON": "[1]", "UINTEGER": 123456},
    "postgres": {"uuid": UUID, "json": "[1]", "integer[]": [1], "timestamp(3) with time zone": "1984-06-15 10:11:12Z"},
    "mysql": {"datetime": "1984-06-15 10:11:12", "int(10) unsigned": 123456, "enum('a','b')": "a"},
    "sqlite": {"": "anything"},
}


@pytest.fixture(scope="module", params=ENGINES)
def engine(request):
    with engine_for(request.param, request) as found:
        yield found


def sql_of(engine, type_name, mask, column="v", key=KEY):
    return masked(exp.column(column), type_name, mask, engine.dialect, key).sql(engine.dialect)


def through(engine, type_name, mask, values, key=KEY):
    engine.load("t", {"n": "integer", "v": type_name}, list(enumerate(values)))
    return [it for (it,) in engine.rows(f"SELECT {sql_of(engine, type_name, mask, key=key)} FROM t ORDER BY n")]


def digest(mask, value):
    secret = hmac.digest(KEY, mask.encode(), "sha256").hex()[:32]
    return hashlib.sha256(f"{secret}{value}".encode()).hexdigest()


def types_of(engine, query):
    if engine.dialect == "duckdb":
        return [it[1] for it in engine.rows(f"DESCRIBE {query}")]
    return [(it.type_code, it.display_size, it.precision, it.scale) for it in engine.run(query).description]


@pytest.mark.parametrize("mask", MASKS)
def test_a_mask_hides_the_value_and_keeps_its_type_and_null(engine, mask):
    samples = SAMPLES | OWN_SAMPLES[engine.dialect]
    columns = {f"c{number}": it for number, it in enumerate(samples)}
    engine.load("t", {"n": "integer"} | columns, [(1, *samples.values()), (2, *[None] * len(samples))])
    plain = f"SELECT {', '.join(columns)} FROM t ORDER BY n"
    query = (
        f"SELECT {', '.join(sql_of(engine, type_, mask, name) for name, type_ in columns.items())} FROM t ORDER BY n"
    )
    shown, nulls = engine.rows(query)
    assert set(nulls) == {None}
    for type_name, value, original in zip(samples, shown, engine.rows(plain)[0], strict=True):
        assert value != original, type_name
        assert value is None or type(value) is type(original), type_name
        assert value is None or mask_applied(type_name, mask, engine.dialect) != "null", type_name
    if engine.dialect != "duckdb":  # which has no bounded text
        assert all(len(value or "") <= size for value, size in zip(shown[1:5], (60, 12, 6, 2), strict=True))
    if engine.dialect in ("duckdb", "postgres"):
        assert types_of(engine, query) == types_of(engine, plain)


SHOWN = {
    "redact": {"ann": "****", "": "****"},
    "domain": {
        "ann.lee+x@mail.example.org": "*@mail.example.org",
        "zoë@Example.ORG": "*@Example.ORG",
        **dict.fromkeys(("", "ann", "@ann.lee", "ann@", "p@ssword", "a@b@example.org", "@"), "****"),
        **dict.fromkeys(("ann@example.org, 555 0100", "Ann <ann@example.org>", "ann@example.org\nLee"), "****"),
    },
    "last4": {"4111111111111234": "****1234", "äöüßé": "****öüßé", **dict.fromkeys(("", "1", "1234", "äöüß"), "****")},
    "year": {
        **dict.fromkeys(("1984-06-15", "1984-06-15T10:11:12Z", "1984-06-15 10:11"), "1984-01-01"),
        **dict.fromkeys(("", "15/06/1984", "4111-11-111111", "078-05-1120"), "****"),
    },
}


@pytest.mark.parametrize("mask", SHOWN)
def test_odd_text_neither_leaks_nor_raises(engine, mask):
    assert dict(zip(SHOWN[mask], through(engine, "text", mask, SHOWN[mask]), strict=True)) == SHOWN[mask]


def test_numbers_dates_and_padding(engine):
    assert through(engine, "bigint", "last4", [4111111111111234, 9999, -(2**63)]) == [1234, None, None]
    assert str(through(engine, "date", "year", ["1984-12-31"])[0]) == "1984-01-01"
    assert str(through(engine, "timestamp", "year", ["1984-06-15 10:11:12"])[0]) == "1984-01-01 00:00:00"
    assert through(engine, "char(8)", "last4", ["1234"])[0].strip() == "****"


def test_hashes_and_tokens_are_keyed_and_the_same_in_every_engine(engine):
    text, number = "zoë@example.org", -42
    if engine.dialect == "sqlite":
        assert through(engine, "text", "hash", [text]) == through(engine, "text", "token", [text]) == ["****"]
        return
    for type_name in ("text", "varchar(20)"):
        assert through(engine, type_name, "hash", [text]) == [digest("hash", text)[:16]]
        assert through(engine, type_name, "token", [text]) == [f"tok_{digest('token', text)[:16]}"]
    assert through(engine, "bigint", "hash", [number]) == [int(digest("hash", number)[:15], 16)]
    assert through(engine, "integer", "hash", [number]) == [int(digest("hash", number)[:8], 16) % 2**31]
    assert through(engine, "text", "hash", [text], b"another key") != [digest("hash", text)[:16]]
    if engine.dialect == "mysql":
        assert through(engine, "text CHARACTER SET latin1", "hash", [text]) == [digest("hash", text)[:16]]


@pytest.mark.parametrize(
    ("type_name", "mask", "dialect", "applied"),
    [
        ("varchar(11)", "token", "postgres", "hash"),
        ("varchar(5)", "hash", "trino", "redact"),
        ("date", "hash", "duckdb", "null"),
        ("integer", "domain", "duckdb", "null"),
        ("NUMBER(38,0)", "hash", "snowflake", "hash"),
        ("string", "token", "postgres", "token"),
        ("text", "last4", "tsql", "redact"),
        (None, "hash", "postgres", "null"),
    ],
)
def test_a_mask_gives_way_to_a_stricter_one(type_name, mask, dialect, applied):
    assert mask_applied(type_name, mask, dialect) == applied


@pytest.mark.parametrize("type_name", ["text) FROM other --", "varchar(other)", '"other"', "enum('other')"])
def test_the_text_of_a_type_never_reaches_the_sql(type_name):
    assert "other" not in masked(exp.column("v"), type_name, "hash", "postgres", KEY).sql("postgres").lower()


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_mask_is_sql_of_its_dialect_and_never_weaker(dialect):
    for type_name in SAMPLES:
        for mask in MASKS:
            sql = masked(exp.column("v"), type_name, mask, dialect, KEY).sql(dialect)
            assert {it.name for it in sqlglot.parse_one(sql, dialect).find_all(exp.Column)} == {"v"}
            assert MASKS.index(mask_applied(type_name, mask, dialect)) <= MASKS.index(mask)


def test_a_row_filter_takes_the_tables_own_spellings():
    filters = ["country = 'd\\e' OR id = 1", "ID IN (1, 2) /* why */"]
    expected = "(`Country` = 'd\\\\e' OR `id` = 1) AND `id` IN (1, 2)"
    assert row_condition(filters, ["Country", "id"], "mysql").sql("mysql") == expected
    assert row_condition(["id = 1"], ["id"], "snowflake").sql("snowflake") == '"ID" = 1'
    for columns in (["id"], ["Country", "COUNTRY", "id"]):
        with pytest.raises(BadInputError, match="country"):
            row_condition(filters, columns, "postgres")
