"""Rewritten queries are proved by running them."""

import random
from pathlib import Path

import pytest
import sqlglot
from sqlglot import exp

from dyeline.sql.rewriting.results import RefusedError
from dyeline.sql.rewriting.rewrite import rewrite
from tests.sql.query_generator import random_queries
from tests.support.sql_engines import DATABASE_ERRORS, ENGINES, KEY, engine_for, warehouse_of

TABLES = {
    "users": {
        "id": "integer",
        "name": "varchar(40)",
        "email": "varchar(60)",
        "country": "varchar(2)",
        "born": "date",
        "salary": "integer",
    },
    "orders": {"id": "integer", "user_id": "integer", "email": "varchar(60)", "total": "integer", "placed": "date"},
    "items": {"order_id": "integer", "quantity": "integer", "discount": "decimal(4,2)"},
}
NULLED = dict.fromkeys(("users.email", "users.born", "users.salary", "orders.email"), "null")
FILTERS = {"users": ["COUNTRY = 'de' OR country = 'fr'", "id < 100"], "orders": ["total < 70"]}
GENERATED = {"duckdb": 60, "postgres": 60, "mysql": 20, "sqlite": 20}


def cases(name):
    lines = (Path(__file__).parent / "rewriting_cases" / name).read_text().splitlines()
    return [it for it in lines if not it.startswith("--")]


def rows_of(secrets):
    """Only the values of NULLED depend on the seed."""
    draw = random.Random(secrets)

    def email():
        return draw.choice([None, *(f"user{it}@example.org" for it in range(5))])

    countries = ["de", "us", "fr", None]
    salaries = draw.sample(range(500, 6000, 500), 8)
    return {
        "users": [
            (it, f"name {it % 5}", email(), countries[it % 4], f"{draw.randint(1970, 2000)}-03-04", salaries[it])
            for it in range(8)
        ],
        "orders": [(it, it % 7, email(), it * 9, f"2024-0{1 + it % 9}-01") for it in range(12)],
        "items": [(it % 10, 1 + it % 4, it % 3 / 4) for it in range(15)],
    }


def load(engine, rows):
    for table, columns in TABLES.items():
        engine.load(table, columns, rows[table])


@pytest.fixture(scope="module", params=ENGINES)
def engine(request):
    with engine_for(request.param, request) as found:
        yield found


@pytest.fixture(scope="module")
def queries(engine):
    found = []
    for line in cases("allowed.sql"):
        names, _, rest = line.partition(": ")
        is_limited = set(names.split()) <= set(ENGINES)
        if not is_limited or engine.dialect in names.split():
            found.append((rest if is_limited else line).format(prefix=engine.prefix))
    return found + random_queries(GENERATED[engine.dialect], seed=engine.dialect)


def rewritten(engine, sql, rules=None, filters=None):
    try:
        return rewrite(sql, engine.dialect, warehouse_of(TABLES, rules, filters, engine.prefix), KEY).sql
    except RefusedError as error:
        pytest.fail(f"{error}: {sql}")


def results(engine, rows, queries):
    """`queries` has what to run, by the query that it stands for."""
    load(engine, rows)
    return {original: engine.result(sql) for original, sql in queries.items()}


def as_written(queries):
    return {it: it for it in queries}


def test_with_everything_allowed_the_result_is_the_originals(engine, queries):
    guarded = {it: rewritten(engine, it) for it in queries}
    assert results(engine, rows_of(1), guarded) == results(engine, rows_of(1), as_written(queries))


def test_masked_values_never_change_a_result(engine, queries):
    guarded = {it: rewritten(engine, it, NULLED) for it in queries}
    assert results(engine, rows_of(1), guarded) == results(engine, rows_of(2), guarded)
    one, other = (results(engine, rows_of(seed), as_written(queries)) for seed in (1, 2))
    assert sum(one[it] != other[it] for it in queries) > len(queries) / 2, "unmasked, they would"


def test_masks_and_filters_hold_together(engine, queries):
    guarded = {it: rewritten(engine, it, NULLED, FILTERS) for it in queries[::3]}
    assert results(engine, rows_of(1), guarded) == results(engine, rows_of(2), guarded)


def test_filtered_rows_never_matter(engine, queries):
    rows = rows_of(1)
    kept = rows | {
        "users": [it for it in rows["users"] if it[3] in ("de", "fr")],
        "orders": [it for it in rows["orders"] if it[3] < 70],
    }
    guarded = {it: rewritten(engine, it, filters=FILTERS) for it in queries}
    assert results(engine, rows, guarded) == results(engine, kept, as_written(queries))


RAISES_ON_A_HIDDEN_ROW = {
    "duckdb": "CAST(name AS INTEGER) = 1",
    "postgres": "1 / (id - 2) < 0",
    "mysql": "exp(id * 500) > 0",
    "sqlite": "id > 0 AND id < 9 AND abs(-9223372036854775806 - id) > 0",
}


def test_a_condition_that_raises_never_meets_a_hidden_row(engine):
    users = [(1, "1", None, "de", None, 1), (2, "hidden", None, "us", None, 2)]
    load(engine, rows_of(1) | {"users": users})
    engine.run("CREATE INDEX by_id ON users (id)")
    # Costly and of two columns, so that an optimiser would rather try it last.
    filters = {"users": ["lower(upper(lower(upper(coalesce(email, country))))) LIKE '%d%e%'"]}
    query = f"SELECT id FROM users WHERE {RAISES_ON_A_HIDDEN_ROW[engine.dialect]}"
    with pytest.raises(Exception, match=r"(?i)convert|zero|range|overflow"):
        engine.rows(query)
    assert engine.rows(rewritten(engine, query, filters=filters)) == [(1,)]


def test_a_column_that_the_catalog_lacks_is_never_read(engine):
    load(engine, rows_of(1))
    engine.run("ALTER TABLE items ADD COLUMN added text")
    assert engine.result(rewritten(engine, "SELECT * FROM items"))[0] == list(TABLES["items"])


@pytest.mark.parametrize("invented", ["to_jsonb", "dyeline_table", "rowid", "_rowid", "a\\", "USERS"])
def test_a_column_that_only_the_catalog_has_reveals_nothing(engine, invented):
    engine.load("users", {"id": "integer PRIMARY KEY"}, [(4111,)])
    warehouse = warehouse_of({"users": {"id": "integer", invented: "text"}}, {"users.id": "null"}, None, engine.prefix)
    try:
        shown = engine.rows(rewrite("SELECT * FROM users", engine.dialect, warehouse, KEY).sql)
    except (RefusedError, *DATABASE_ERRORS):
        shown = []
    assert "4111" not in str(shown)


def test_the_columns_beside_a_denied_one_can_be_read(engine):
    load(engine, rows_of(1))
    queries = ["SELECT count(*) FROM users", "SELECT id AS salary FROM users ORDER BY salary"]
    queries += ["SELECT * EXCLUDE (salary) FROM users"] * (engine.dialect == "duckdb")
    for query in queries:
        assert engine.result(rewritten(engine, query, {"users.salary": "deny"})) == engine.result(query)


def test_only_a_comparison_of_an_unmasked_column_passes_the_barrier():
    query = "SELECT 1 FROM users WHERE id = 5 AND email = 'a' AND 1 / salary > 0 AND (name = 'a' OR name = 'b')"
    warehouse = warehouse_of(TABLES, NULLED, {"users": ["country = 'de'"]})
    assert """"country" = 'de' AND "id" = 5 OFFSET 0)""" in rewrite(query, "postgres", warehouse, KEY).sql
    assert """"country" = 'de' LIMIT""" in rewrite(query, "duckdb", warehouse, KEY).sql


def test_a_filter_judges_the_unmasked_value(engine):
    load(engine, rows_of(1))
    sql = rewritten(engine, "SELECT id, country FROM users", {"users.country": "null"}, {"users": ["country = 'de'"]})
    assert sorted(engine.rows(sql)) == [(0, None), (4, None)]


@pytest.mark.parametrize("case", cases("denied.sql"))
def test_denied(case):
    dialect, expected, sql = case.split(" | ", 2)
    tables = TABLES | {"secrets": {"code": "text"}, "undescribed": {}, "pg_stats": {"tablename": "text"}}
    try:
        found = rewrite(sql, dialect, warehouse_of(tables, {"users.salary": "deny", "secrets.code": "deny"}), KEY)
    except RefusedError as error:
        reason = error.reason
    else:
        assert found.sql is None
        reason = " ".join(f"{it.decision.table.id}.{column}" for it in found.uses for column in it.denied)
    assert expected in reason


@pytest.mark.parametrize(
    ("dialect", "sql"),
    [
        ("trino", "SELECT approx_distinct(email), date_diff('day', min(born), current_date) FROM core.users"),
        ("trino", "SELECT p FROM users CROSS JOIN UNNEST(split(email, '@')) AS t (p) WHERE try(1 / id) > 0"),
        (
            "snowflake",
            'SELECT dateadd(day, 1, born), iff(id > 1, "EMAIL", name) FROM users QUALIFY rank() OVER (ORDER BY id) = 1',
        ),
        ("snowflake", "SELECT f.value::string FROM users, LATERAL FLATTEN(input => split(email, '@')) f"),
        (
            "bigquery",
            "SELECT date_trunc(born, MONTH), p, SAFE_CAST(id AS STRING) FROM `shop.core.users`, UNNEST(split(email)) p",
        ),
        (
            "bigquery",
            "SELECT * EXCEPT (name), STRUCT(id AS n) AS s FROM shop.core.users WHERE regexp_contains(email, r'\\d')",
        ),
        ("spark", "SELECT /*+ BROADCAST(users) */ p FROM users LATERAL VIEW explode(split(email, '@')) e AS p"),
        ("databricks", "SELECT first(email) IGNORE NULLS FROM users GROUP BY ALL"),
    ],
)
def test_other_dialects_read_only_through_the_guard(dialect, sql):
    found = rewrite(sql, dialect, warehouse_of(TABLES, {"users.email": "hash"}, {"users": ["country = 'de'"]}), KEY)
    (table,) = sqlglot.parse_one(found.sql, dialect).find_all(exp.Table)
    assert ".".join(it.name for it in table.parts).lower() == "shop.core.users"
    assert all(isinstance(it.this, exp.Case) for it in table.parent_select.expressions)
    assert found.uses[0].masks == {"email": "hash"}
    assert "BROADCAST" not in found.sql


def test_defaults_settle_a_name_that_two_schemas_have():
    tables = {"raw.users": {"id": "int"}, "core.users": {"id": "int"}}
    with pytest.raises(RefusedError, match="exactly one"):
        rewrite("SELECT id FROM users", "postgres", warehouse_of(tables, prefix="shop."), KEY)
    warehouse = warehouse_of(tables, prefix="shop.", default_db="shop", default_schema="raw")
    assert '"shop"."raw"."users"' in rewrite("SELECT id FROM users", "postgres", warehouse, KEY).sql
    both = rewrite("SELECT raw.users.id, core.users.id FROM raw.users, core.users", "postgres", warehouse, KEY)
    assert both.sql.startswith("SELECT users.id, dyeline_1.id FROM")


def test_a_struct_is_as_strict_as_its_fields():
    tables = {"people": {"id": "int", "home": "STRUCT(city TEXT, zip TEXT)", "home.city": "TEXT", "home.zip": "TEXT"}}
    query = "SELECT home.city FROM people"
    assert rewrite(query, "duckdb", warehouse_of(tables, {"people.home.zip": "deny"}), KEY).sql is None
    masked = rewrite(query, "duckdb", warehouse_of(tables, {"people.home.zip": "hash"}), KEY)
    assert masked.uses[0].masks == {"home": "null"}


@pytest.mark.parametrize(
    "sql", ["SELECT " + "(" * 5_000 + "1" + ")" * 5_000, "SELECT 1" + " UNION SELECT 1" * 3_000, "SELECT '\0'"], ids=len
)
def test_a_query_beyond_the_limits_is_refused(sql):
    with pytest.raises(RefusedError):
        rewrite(sql, "postgres", warehouse_of(TABLES), KEY)
