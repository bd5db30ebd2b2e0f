"""Drive mode, judged by logging in to a real PostgreSQL as the restricted roles."""

import re

import psycopg
import pytest
from psycopg import sql

from dyeline.connectors.grants.postgres.names import quoted, view_of
from dyeline.model.segments import segment
from tests.support.policies import put_policy
from tests.support.warehouses import BY_REGION, DENIED, PEOPLE, Shop, database_on

VIEW = "dyeline_masked.core__users"
OURS = """SELECT (SELECT count(*) FROM pg_namespace WHERE nspname = 'dyeline_masked'), (SELECT count(*) FROM pg_policy),
    (SELECT count(*) FROM pg_class WHERE relrowsecurity)"""


@pytest.fixture
def database(postgres):
    with database_on(postgres) as found:
        yield found


def ids(shop, role, table="core.users"):
    found = shop.run(f"SELECT id FROM {table} ORDER BY id", role)
    return found if found == DENIED else [it for (it,) in found]


def test_each_role_reads_what_its_user_may(sqlite_api, database):
    shop = Shop(sqlite_api, database, "GRANT USAGE ON SCHEMA core TO sid; GRANT SELECT ON core.users TO sid")
    applied = shop.drive()

    assert shop.run("SELECT email FROM core.users WHERE id = 1", "sam") == [("a@example.org",)]
    for role in ("ana", "sid"):
        assert ids(shop, role) == [1, 2, 3]
        assert shop.run("SELECT id FROM core.users WHERE email LIKE 'a%'", role) == DENIED
    first, second, third = (it for (it,) in shop.run(f"SELECT email FROM {VIEW} ORDER BY id", "ana"))
    assert re.fullmatch("[0-9a-f]{16}", first)
    assert (first != second, third) == (True, None)
    assert shop.run(f"SELECT id FROM {VIEW} WHERE email = 'a@example.org'", "ana") == []
    assert ids(shop, "sid", VIEW) == ids(shop, "etl") == DENIED
    assert (applied["probe"]["passed"], applied["probe"]["failed"], applied["probe"]["untested"]) == (7, 0, 0)
    assert shop.drift() == []
    answers = {it: shop.queryable("core.users", it)["answer"] for it in PEOPLE}
    assert answers == {"ana": "through_view", "sam": "yes", "sid": "some_columns"}
    assert (
        sqlite_api.call("POST", "sources/shop/grants/apply", {"digest": applied["plan"]["digest"]})["plan"]["steps"]
        == []
    )

    query = {
        "user": "ana",
        "namespace": shop.namespace,
        "dialect": "postgres",
        "sql": "SELECT email FROM users WHERE id = 1",
    }
    assert shop.run(sqlite_api.call("POST", "sql/authorize", query)["sql"]) == [(first,)]

    shop.run("ALTER TABLE core.users ADD COLUMN note text")
    assert shop.run("SELECT note FROM core.users", "sam") == DENIED
    sqlite_api.call("POST", "sources/shop/scans")
    shop.sync()
    assert (
        shop.run("SELECT count(note) FROM core.users", "sam")
        == shop.run(f"SELECT count(note) FROM {VIEW}", "ana")
        == [(0,)]
    )


def test_the_mask_key_cannot_be_read(sqlite_api, database):
    database.add_role("backup", "LOGIN IN ROLE pg_read_all_data")
    shop = Shop(sqlite_api, database, "ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO ana, etl")
    applied = shop.drive()
    ((secret,),) = shop.run("SELECT secret FROM dyeline_masked.keys")
    texts = (
        "definition FROM pg_views",
        "prosrc FROM pg_proc",
        "description FROM pg_description",
        "s::text FROM pg_stats s",
    )
    seen = [shop.run(f"SELECT {it}", "ana") for it in texts]
    seen.append(shop.run(f"EXPLAIN (ANALYZE, VERBOSE) SELECT * FROM {VIEW}", "ana"))

    assert DENIED not in seen
    assert secret not in str([seen, applied, sqlite_api.get("audit")])
    assert shop.run("SELECT * FROM dyeline_masked.keys", "ana") == shop.run(f"DELETE FROM {VIEW}", "ana") == DENIED
    assert shop.run("SELECT * FROM dyeline_masked.keys", "backup") == shop.run(f"SELECT * FROM {VIEW}", "backup") == []
    shop.run("DELETE FROM dyeline_masked.keys")
    assert shop.run(f"SELECT count(email) FROM {VIEW}", "ana") == [(0,)]


def test_row_filters_hold_and_leave_nothing_behind(sqlite_api, database):
    shop = Shop(sqlite_api, database, "GRANT USAGE ON SCHEMA core TO etl; GRANT SELECT, UPDATE ON core.users TO etl")
    shop.run("ALTER ROLE sam BYPASSRLS")
    put_policy(sqlite_api, "regions", BY_REGION)
    assert shop.drive()["probe"]["failed"] == 0

    assert (ids(shop, "ana"), ids(shop, "ana", VIEW), ids(shop, "sid")) == ([1, 3], [1, 3], [2])
    assert (ids(shop, "sam"), ids(shop, "sam", VIEW)) == (DENIED, [1, 3])
    assert len(shop.run("UPDATE core.users SET id = id RETURNING id", "etl")) == 3
    assert shop.run(f"SELECT count(*) FROM {VIEW} WHERE 1 / (id - 2) <> 7", "ana") == [(2,)]
    shop.run("CREATE POLICY generous ON core.users USING (true)")
    assert ids(shop, "sid") == [2]
    shop.run("DROP POLICY generous ON core.users")

    shop.set(roles={"sid": None})
    shop.sync()
    assert ids(shop, "sid") == DENIED
    shop.set(mode="mirror")
    assert shop.run(OURS) == [(0, 0, 0)]
    assert (ids(shop, "ana"), ids(shop, "etl")) == (DENIED, [1, 2, 3])


def test_a_pipeline_that_loads_the_table_can_still_copy(sqlite_api, database):
    shop = Shop(sqlite_api, database, "GRANT USAGE ON SCHEMA core TO etl; GRANT INSERT ON core.users TO etl")
    put_policy(sqlite_api, "regions", BY_REGION)
    assert "COPY FROM to etl" in " ".join(shop.drive()["plan"]["notes"])
    with (
        psycopg.connect(database.url, user="etl") as loader,
        loader.cursor().copy("COPY core.users FROM STDIN") as copy,
    ):
        copy.write_row((4, "d@example.org", "us"))
    assert (ids(shop, "sid"), ids(shop, "sid", VIEW)) == (DENIED, [2, 4])
    assert shop.run(f"SELECT email FROM {VIEW}", "sid") == DENIED
    assert shop.run(f"SELECT email FROM {VIEW} WHERE id = 1", "sam") == [("a@example.org",)]


def test_the_tables_own_row_security_holds_in_the_view(sqlite_api, database):
    script = "ALTER TABLE core.users ENABLE ROW LEVEL SECURITY; CREATE POLICY early ON core.users USING (id < 3)"
    shop = Shop(sqlite_api, database, script)
    put_policy(sqlite_api, "regions", BY_REGION)
    shop.drive()
    assert ids(shop, "ana") == ids(shop, "ana", VIEW) == [1]
    shop.set(mode="off")
    assert shop.run(OURS) == [(0, 1, 1)]


def test_shared_grants_wait_for_a_person(sqlite_api, database):
    database.add_role("readers", "NOLOGIN")
    database.add_role("lender")
    script = """GRANT USAGE ON SCHEMA core TO PUBLIC; GRANT SELECT ON core.users TO PUBLIC, readers;
        GRANT readers TO sid, etl; GRANT SELECT ON core.users TO lender WITH GRANT OPTION;
        SET ROLE lender; GRANT SELECT (email) ON core.users TO ana; RESET ROLE"""
    shop = Shop(sqlite_api, database, script)
    shop.set(mode="drive")
    assert shop.sync()["probe"]["failed"] == 2
    assert shop.run("SELECT count(email) FROM core.users", "sid") == [(2,)]
    assert all("a person must apply it" in it["reason"] for it in shop.drift(kind="wider"))
    assert sorted(it["affects"][0] for it in shop.plan()["steps"]) == ["PUBLIC", "readers"]

    assert shop.drive()["probe"]["failed"] == 0
    assert [shop.run("SELECT count(email) FROM core.users", it) for it in ("sid", "ana", "etl")] == [
        DENIED,
        DENIED,
        [(2,)],
    ]
    assert shop.drift(kind="wider") == []


def test_a_filter_stays_while_a_revocation_waits(sqlite_api, database):
    shop = Shop(sqlite_api, database)
    put_policy(sqlite_api, "regions", BY_REGION)
    shop.drive()
    shop.run("GRANT SELECT ON core.users TO PUBLIC")
    shop.set(roles={"sid": None})
    shop.sync()
    assert ids(shop, "sid") == [2]
    shop.drive()
    assert ids(shop, "sid") == DENIED


def test_what_no_grant_can_limit_is_named_and_found_by_the_probe(sqlite_api, database):
    shop = Shop(sqlite_api, database, "GRANT pg_read_all_data TO sid; GRANT sam TO ana")
    applied = shop.drive()
    assert {it["sql"] for it in applied["plan"]["obstacles"]} == {
        'REVOKE "pg_read_all_data" FROM "sid"',
        'REVOKE "sam" FROM "ana"',
    }
    failed = {it["role"]: it["detail"] for it in applied["probe"]["findings"] if it["outcome"] == "failed"}
    assert failed == dict.fromkeys(("ana", "sid"), "it can select email")


def test_partitions_children_and_views_are_no_way_round(sqlite_api, database):
    script = """CREATE TABLE core.visits (id int, email text) PARTITION BY RANGE (id); CREATE SCHEMA side;
        CREATE TABLE side.early PARTITION OF core.visits FOR VALUES FROM (0) TO (9);
        CREATE TABLE core.staff () INHERITS (core.users);
        CREATE VIEW core.numbers AS SELECT id FROM core.users;
        CREATE VIEW core.polite WITH (security_invoker) AS SELECT id FROM core.users;
        CREATE VIEW side.whole AS SELECT v::text FROM core.visits v; CREATE TABLE side.apart (id int);
        GRANT USAGE ON SCHEMA core, side TO sid; GRANT SELECT ON ALL TABLES IN SCHEMA core, side TO sid"""
    shop = Shop(sqlite_api, database, script, options="?schemas=core")
    shop.tag("core.visits", "email", "pii.email")
    put_policy(sqlite_api, "regions", BY_REGION)
    assert shop.drive()["probe"]["failed"] == 0

    for closed in ("email FROM side.early", "id FROM core.staff", "id FROM core.numbers", "* FROM side.whole"):
        assert shop.run(f"SELECT {closed}", "sid") == DENIED
    assert [ids(shop, "sid", it) for it in ("side.early", "side.apart", "core.polite")] == [[], [], [2]]
    reasons = {it["name"].rpartition(".")[2]: it["reason"] for it in shop.drift() if it["role"] == "sid"}
    assert reasons.keys() == {"numbers", "staff"}
    assert "without their row filter" in reasons["numbers"]


def test_a_view_of_a_masked_column_is_masked_too(sqlite_api, database):
    script = """CREATE VIEW core.contacts AS SELECT id, email AS x FROM core.users;
        CREATE MATERIALIZED VIEW core.kept AS TABLE core.contacts;
        GRANT USAGE ON SCHEMA core TO ana; GRANT SELECT ON core.contacts, core.kept TO ana"""
    shop = Shop(sqlite_api, database, script)
    assert shop.drive()["probe"]["failed"] == 0
    hashed = shop.run(f"SELECT email FROM {VIEW} ORDER BY id", "ana")
    for name in ("contacts", "kept"):
        assert shop.run(f"SELECT x FROM core.{name}", "ana") == DENIED
        assert shop.run(f"SELECT x FROM dyeline_masked.core__{name} ORDER BY id", "ana") == hashed


def test_hostile_names_and_odd_types(sqlite_api, database):
    role, column = "o'\"; DROP TABLE core.users; -- $$ \\ %s", 'e"$1 %s\n'
    tables = [f"\"; $$ '\\{'é' * 27}{it}" for it in "ab"]
    database.add_role(role)
    create = r"""CREATE TABLE core.{} (country text, {} address COLLATE "C");
        INSERT INTO core.{} VALUES ('e''\u', 'a@b.c'), ('x', 'd@e.f');"""
    script = "CREATE DOMAIN address AS varchar(12) NOT NULL CHECK (VALUE LIKE '%@%');" + "".join(
        sql.SQL(create).format(*map(sql.Identifier, (it, "mail", it))).as_string()
        + f"ALTER TABLE {quoted('core', it)} ADD COLUMN {quoted(column)} int;"
        for it in tables
    )
    shop = Shop(sqlite_api, database, script)
    sqlite_api.call("PUT", f"users/{segment('odd')}", {"roles": ["analyst"], "region": "e'\\u"})
    for table in tables:
        shop.tag(f"core.{table}", "mail", "pii.email")
    put_policy(sqlite_api, "regions", BY_REGION.replace("*.core.users", "*"))
    shop.set(roles={role: "odd"})
    probe = shop.drive()["probe"]

    assert (probe["failed"], probe["untested"]) == (0, 0)
    for table in tables:
        ((country, mail, _),) = shop.run(f"SELECT * FROM {quoted(*view_of(('core', table)))}", role)
        assert (country, len(mail)) == ("e'\\u", 12)
        assert shop.run(f"SELECT count({quoted(column)}), count(*) FROM {quoted('core', table)}", role) == [(0, 1)]


def test_edits_in_the_warehouse_are_undone(sqlite_api, database):
    shop = Shop(sqlite_api, database)
    put_policy(sqlite_api, "regions", BY_REGION)
    shop.drive()
    policies = shop.run("SELECT policyname FROM pg_policies WHERE permissive = 'RESTRICTIVE'")
    edits = [
        f"CREATE OR REPLACE VIEW {VIEW} WITH (security_barrier) AS SELECT * FROM core.users",
        f"ALTER VIEW {VIEW} RESET (security_barrier)",
        "".join(f"ALTER POLICY {it} ON core.users USING (id > 0);" for (it,) in policies),
        "ALTER TABLE core.users DISABLE ROW LEVEL SECURITY",
        "ALTER TABLE core.users RENAME TO old; CREATE TABLE core.users AS SELECT * FROM core.old WHERE id < 3",
    ]
    for edit in edits:
        shop.run(edit)
        assert shop.plan()["steps"], edit
        assert shop.sync()["probe"]["failed"] == 0
        assert (ids(shop, "sid"), shop.plan()["steps"]) == ([2], [])
    assert (ids(shop, "ana", VIEW), ids(shop, "ana", "core.old")) == ([1], DENIED)


def test_a_changed_plan_or_a_lock_changes_nothing_but_revocations_go_on(sqlite_api, database, monkeypatch):
    monkeypatch.setattr("dyeline.connectors.grants.postgres.warehouse.LOCK_TIMEOUT", "50ms")
    shop = Shop(sqlite_api, database, "GRANT USAGE ON SCHEMA core TO sid; GRANT SELECT ON core.users TO sid")
    old = {"digest": shop.plan()["digest"]}
    assert "does not drive" in sqlite_api.raw("POST", "sources/shop/grants/apply", old).text
    shop.set(mode="drive")
    put_policy(sqlite_api, "regions", BY_REGION)
    assert "has changed" in sqlite_api.raw("POST", "sources/shop/grants/apply", old).text

    with psycopg.connect(database.url) as reader:
        reader.execute("SELECT FROM core.users")
        refused = sqlite_api.raw("POST", "sources/shop/grants/apply", {"digest": shop.plan()["digest"]})
        assert (refused.status_code, "stayed locked" in refused.text) == (503, True)
        assert (shop.run(OURS), shop.run("SELECT count(email) FROM core.users", "sid")) == ([(0, 0, 0)], [(2,)])
        assert sqlite_api.raw("POST", "sources/shop/grants/sync").status_code == 503
        assert shop.run("SELECT email FROM core.users", "sid") == DENIED
    assert shop.sync()["error"] is None


def test_a_second_login_that_is_no_superuser(sqlite_api, database, monkeypatch):
    for role in ("scanner", "keeper"):
        database.add_role(role)
    script = f"""ALTER SCHEMA core OWNER TO keeper; ALTER TABLE core.users OWNER TO keeper; GRANT ana TO keeper;
        GRANT CREATE ON DATABASE {database.name} TO keeper; CREATE TABLE core.theirs (id int, country int)"""
    shop = Shop(sqlite_api, database, script, login="scanner")
    put_policy(sqlite_api, "regions", BY_REGION.replace("*.core.users", "*"))
    monkeypatch.setenv("KEEPER_PASSWORD", "hunter2-secret")
    shop.set(login=database.url_for("keeper:${KEEPER_PASSWORD}"))
    applied = shop.drive()

    assert ids(shop, "ana", VIEW) == [1, 3]
    assert any("refuses its row filter" in it["reason"] for it in applied["plan"]["obstacles"])
    outcomes = {(it["role"], it["outcome"]) for it in applied["probe"]["findings"] if "users" in it["name"]}
    assert outcomes == {("ana", "passed"), ("sam", "untested"), ("sid", "untested")}
    sqlite_api.call("DELETE", "policies/regions")
    shop.sync()
    assert all("lacks the rights of the table's owner" in it["reason"] for it in shop.drift(kind="narrower"))
    assert (len(shop.drift(kind="narrower")), ids(shop, "sid")) == (3, [1, 2, 3])


def test_a_schema_of_our_name_is_not_taken_over(sqlite_api, database):
    shop = Shop(sqlite_api, database, "CREATE SCHEMA dyeline_masked AUTHORIZATION ana")
    shop.set(mode="drive")
    assert "was not made by this installation" in sqlite_api.raw("POST", "sources/shop/grants/sync").text
    assert "is still driven" in sqlite_api.raw("PATCH", "sources/shop/grants", {"mode": "off"}).text
    assert shop.set(mode="off", keep_objects=True)["mode"] == "off"


def test_a_scan_leaves_out_our_views_and_the_key_of_the_masks(sqlite_api, database):
    shop = Shop(sqlite_api, database)
    shop.drive()
    sqlite_api.call("POST", "sources/shop/scans")
    assert [it["name"] for it in sqlite_api.get("assets")["items"]] == [f"{database.name}.core.users"]
