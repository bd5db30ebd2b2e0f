from contextlib import closing

import pytest

from dyeline.connectors.erasers.databases import postgres as eraser
from dyeline.connectors.erasers.databases import postgres_history, rewrites
from dyeline.model.erasure import Refreshable, Sought
from dyeline.model.errors import ConflictError, ForbiddenError, UnavailableError
from dyeline.model.rows import Selection
from tests.connectors.erasers.database_suite import CascadeSuite, erased, purged, refusal
from tests.connectors.erasers.databases import Postgres
from tests.connectors.erasers.suite import ANN, ANNS, COLUMNS, PEOPLE, holds, ids, older, texts, where


@pytest.fixture
def store(postgres):
    with closing(Postgres(postgres)) as store:
        yield store


class TestPostgres(CascadeSuite):
    pass


@pytest.fixture
def people(store):
    store.create(COLUMNS, PEOPLE)
    store.run("CREATE INDEX ON people (lower(email))", "ANALYZE people")
    return store.open()


def test_the_value_outlives_vacuum_and_only_force_rewrites_the_table(store, people):
    node = store.column("SELECT pg_relation_filenode('people')")
    sought = erased(people, where("id", "10"), ("cy@example.org",))
    assert people.examine(sought).history == (
        "1 heap file, until VACUUM FULL",
        "1 index file, until VACUUM FULL",
        "the planner's statistics in pg_stats",
    )
    assert purged(people, sought, force=False)[0] == "1 heap file, until VACUUM FULL"
    assert store.column("SELECT pg_relation_filenode('people')") == node
    assert purged(people, sought) == ()
    assert not holds(store, "cy@example.org")


def test_statistics_of_an_emptied_table_are_dropped(store, people):
    assert purged(people, erased(people, where("id", *map(str, range(11))))) == ()
    assert not holds(store, ANN)


def test_a_compressed_value_is_not_taken_for_gone_and_its_absence_needs_no_memory(store, monkeypatch):
    document = f"repeat('ann.quill@ example.org ', 500) || '{ANN}'"
    store.run("CREATE TABLE people (id int, body text)", f"INSERT INTO people VALUES (1, {document}), (2, 'other')")
    sought = erased(dataset := store.open(), where("id", "1"))
    assert not holds(store, ANN)
    assert "possibly" in purged(dataset, sought, force=False)[0]
    dataset.purge(sought, force=True)
    monkeypatch.setattr(rewrites, "_rewrites", {})  # as after a restart
    assert dataset.examine(sought).history == ()


def test_a_role_that_cannot_read_files_says_only_what_it_knows(store, people):
    writer = store.open(url=store.login("GRANT SELECT, DELETE ON people TO {}"))
    sought = erased(writer)
    assert "until its owner runs VACUUM FULL" in purged(writer, sought)[0]
    owner = store.open(url=store.login("ALTER TABLE people OWNER TO {}"))
    assert purged(owner, sought) == ()
    assert "the bytes of its files" in owner.examine(sought).unexamined
    assert not holds(store, ANN)


def test_a_rewrite_gives_way_to_locks_and_to_those_who_still_see_the_rows(store, people, monkeypatch):
    for module in (eraser, postgres_history):
        monkeypatch.setattr(module, "LOCK_TIMEOUT", 0.1)
    with store.connect() as other:
        other.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        sought = erased(people)
        assert "older transaction" in refusal(UnavailableError, people.purge, sought, force=True)
        other.execute("COMMIT; BEGIN; LOCK people IN ACCESS SHARE MODE")
        assert "in the way" in refusal(UnavailableError, people.purge, sought, force=True)
    assert people.examine(sought).history


def test_row_security_is_an_error_and_never_an_empty_answer(store, people):
    url = store.login("GRANT ALL ON people TO {}", "ALTER TABLE people ENABLE ROW LEVEL SECURITY")
    dataset = store.open(url=url)
    for call, argument in ((dataset.count, ANNS), (dataset.delete, ANNS), (dataset.examine, Sought(ANNS))):
        assert "BYPASSRLS" in refusal(ForbiddenError, call, argument)


def test_a_role_that_is_read_only_by_default_stays_so(store, people):
    url = store.login("GRANT ALL ON people TO {}", "ALTER ROLE {} SET default_transaction_read_only = on")
    assert "read-only" in refusal(ForbiddenError, store.open(url=url).delete, ANNS)


def test_a_rule_or_trigger_that_swallows_a_change_is_an_error(store, people):
    store.run(
        "CREATE RULE soft AS ON DELETE TO people DO INSTEAD UPDATE people SET note = 'gone' WHERE id = old.id",
        "CREATE FUNCTION keep() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'",
        "CREATE TRIGGER keep BEFORE UPDATE OF email ON people FOR EACH ROW EXECUTE FUNCTION keep()",
    )
    assert "trigger or rule" in refusal(ConflictError, people.delete, ANNS)
    assert "trigger or rule" in refusal(ConflictError, people.anonymise, ANNS, ["email"])
    assert texts(store.rows()) == texts(PEOPLE)


@pytest.mark.parametrize(
    "tables",
    [
        "PARTITION BY LIST (id); CREATE TABLE part PARTITION OF people DEFAULT",
        "; CREATE TABLE part () INHERITS (people)",
    ],
)
def test_partitions_and_heirs_are_purged_too(store, tables):
    store.run(
        f"CREATE TABLE people (id int, email text) {tables}",
        f"INSERT INTO part VALUES (1, 'bob@example.org'), (2, '{ANN}'), (3, 'cy@example.org')",
        "ANALYZE people, part",
    )
    sought = erased(dataset := store.open())
    assert dataset.examine(sought).history[0] == "1 heap file, until VACUUM FULL"
    assert purged(dataset, sought) == ()
    assert (holds(store, ANN), ids(store.rows())) == (False, [1, 3])


def test_a_materialised_view_is_refreshed(store, people):
    store.run("CREATE MATERIALIZED VIEW contacts AS SELECT email FROM people", "ANALYZE contacts")
    view, sought = store.open("contacts"), erased(people)
    assert (isinstance(view, Refreshable), isinstance(people, Refreshable)) == (True, False)
    assert view.examine(sought).live == 2
    view.refresh()
    assert view.examine(sought).live == 0
    assert purged(view, sought, force=False) == ()


def test_types_of_its_own(store):
    store.run(
        "CREATE EXTENSION citext; CREATE DOMAIN address AS citext",
        "CREATE TABLE people (id int, email address, at timestamp, ip inet, more jsonb, raw bytea, tags text[])",
        "INSERT INTO people VALUES (1, 'a@example.org', '-infinity', '192.0.2.1')",
        "INSERT INTO people VALUES (2, 'A@example.org', '2020-01-01', NULL)",
        f"""INSERT INTO people (id, more, raw, tags)
            VALUES (3, '{{"to": "{ANN}"}}', NULL, NULL), (4, NULL, '{ANN}', NULL), (5, NULL, NULL, '{{{ANN}}}')""",
    )
    dataset = store.open()
    cases = [where("email", "a@example.org"), where("ip", "192.0.2.1"), Selection((older("at", "2021-01-01"),))]
    assert [ids(dataset.read(it)) for it in cases] == [[1], [1], [2]]
    assert dataset.examine(Sought(ANNS, traces=(ANN,))).strays == 3
