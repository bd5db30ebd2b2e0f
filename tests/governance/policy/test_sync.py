"""Mirroring a warehouse's grants, the schedule, and the commands."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from dyeline.cli.main import main
from dyeline.governance.policy.warehouses.syncer import Syncer
from dyeline.governance.policy.warehouses.watching import Watcher
from dyeline.server.runtime import Runtime
from dyeline.server.settings import Settings
from dyeline.store.notices import posted_after
from tests.support.api import Server, eventually, local_api
from tests.support.policies import put_policy
from tests.support.shortcuts import copy_tables
from tests.support.warehouses import BY_REGION, DENIED, Shop, database_on

LOOSE = "GRANT USAGE ON SCHEMA core TO sid, etl; GRANT SELECT ON core.users TO sid, etl"
RIGHTS = """SELECT relname, relacl::text, relrowsecurity,
    ARRAY(SELECT attacl::text FROM pg_attribute WHERE attrelid = c.oid) FROM pg_class c ORDER BY oid"""


@pytest.fixture
def database(postgres):
    with database_on(postgres) as found:
        yield found


@pytest.fixture
def runtime(sqlite_api, tmp_path):
    """A second process's view of the same installation."""
    found = Runtime(Settings(data=tmp_path / "data"), alone=False)
    yield found
    found.close()


def notices(runtime):
    with runtime.store.records.read() as tx:
        return [it.kind for it in posted_after(tx, 0, 100) if it.kind.startswith("grants.")]


def test_a_mirror_reports_drift_with_sql_that_mends_it(api, database):
    shop = Shop(api, database, LOOSE)
    put_policy(api, "regions", BY_REGION)
    assert shop.queryable("core.users", "sid")["answer"] == "unknown"
    before = shop.run(RIGHTS)
    assert shop.set(mode="mirror")["every_seconds"] == 600
    assert shop.sync()["drift"] == {"wider": 2, "narrower": 2, "unmapped": 1}
    assert shop.run(RIGHTS) == before
    assert [(it["kind"], it["role"], it["columns"]) for it in shop.drift()] == [
        ("wider", "sid", ["email"]),
        ("wider", "sid", []),
        ("unmapped", "etl", ["email"]),
        ("narrower", "ana", ["id", "email", "country"]),
        ("narrower", "sam", ["id", "email", "country"]),
    ]
    assert shop.drift(limit=2, cursor=2) == shop.drift()[2:4]
    assert [shop.queryable("core.users", it)["answer"] for it in ("sid", "sam", "nobody")] == ["yes", "no", "unknown"]

    for role in ("sid", "etl", "sam", "ana"):
        shop.run(";\n".join(next(it["sql"] for it in shop.drift() if it["role"] == role)))
        shop.sync()
    (left,) = shop.drift()
    assert (left["role"], left["columns"], left["sql"]) == ("ana", ["email"], [])
    assert "only drive mode" in left["reason"]
    assert shop.run("SELECT id FROM core.users", "sid") == [(2,)]

    api.call("DELETE", "sources/shop")
    assert (api.get("grants")["items"], shop.queryable("core.users", "sid")["as_of"]) == ([], None)


def test_viewers_learn_only_of_themselves(sqlite_api, database):
    shop = Shop(sqlite_api, database, LOOSE)
    shop.set(mode="mirror", roles={"etl": "sam", "gone": "ana", "postgres": "ana"}, same_names=False)
    put_policy(sqlite_api, "purpose", 'forbid (principal, action, resource) when { context.purpose == "ads" };')
    synced = shop.sync()
    assert synced["mapped"] == {"etl": "sam"}
    assert [it.rpartition(": ")[2] for it in synced["notes"]] == ["purpose.", "gone.", "postgres."]

    path = f"assets/{shop.id_of('core.users')}/queryable"
    sam = sqlite_api.with_token("read", user="sam")
    assert (sam.get(path)["answer"], sam.get(path)["roles"][0]["role"]) == ("yes", "etl")
    assert sam.raw("GET", path, user="ana").status_code == 403
    assert sqlite_api.with_token("read", user="sam", namespaces=["kafka://*"]).raw("GET", path).status_code == 404


def test_a_failure_keeps_the_last_result_and_shows_no_login(sqlite_api, database, runtime, tmp_path):
    database.add_role("keeper")
    shop = Shop(sqlite_api, database, LOOSE)
    shop.set(mode="mirror", login=database.url_for("keeper:hunter2-secret"))
    synced, drift = shop.sync(), shop.drift()
    shop.run("ALTER ROLE keeper NOLOGIN")
    failures = [sqlite_api.raw("POST", "sources/shop/grants/sync") for _ in range(2)]

    status = sqlite_api.get("sources/shop/grants")
    assert [it.status_code for it in failures] == [503, 503]
    assert "not permitted to log in" in status["error"]
    assert (status["synced_at"], shop.drift(), shop.queryable("core.users", "sid")["is_stale"]) == (
        synced["synced_at"],
        drift,
        True,
    )
    assert notices(runtime) == ["grants.drift", "grants.failed"]
    assert "hunter2" not in str([status, failures[0].text, sqlite_api.get("audit")])
    assert not any(b"hunter2" in it.read_bytes() for it in (tmp_path / "data").glob("records.db*"))
    shop.set(login="")
    assert (shop.sync()["error"], notices(runtime)) == (None, ["grants.drift", "grants.failed"])


def test_bad_settings_change_nothing(sqlite_api, database, tmp_path):
    shop = Shop(sqlite_api, database)
    (tmp_path / "lake").mkdir()
    (tmp_path / "lake" / "a.csv").write_text("id\n1\n")
    sqlite_api.call("POST", "sources", {"url": str(tmp_path / "lake"), "name": "lake"})
    sqlite_api.call("POST", "sources", {"url": f"{database.url}?schemas=core", "name": "twin", "sample_rows": 0})
    shop.set(mode="drive")
    cases = [
        ("lake", {"mode": "mirror"}, "cannot read the grants of a file source"),
        ("twin", {"mode": "drive"}, "shop already drives this database"),
        ("twin", {"login": f"{database.url}_other"}, "not a URL of the source's database"),
        ("twin", {"login": database.url_for("absent")}, "does not exist"),
        ("twin", {"login": database.url_for("a:${UNSET_PASSWORD}")}, "UNSET_PASSWORD is not set"),
        ("twin", {"mode": "push"}, "mode"),
    ]
    for source, body, words in cases:
        refused = sqlite_api.raw("PATCH", f"sources/{source}/grants", body)
        assert (refused.is_success, words in refused.text) == (False, True), refused.text
    assert [it["source"] for it in sqlite_api.get("grants")["items"]] == ["shop"]
    assert sqlite_api.raw("POST", "sources/twin/grants/sync").status_code == 409


def test_a_schedule_fires_once_and_only_a_changed_decision_brings_it_forward(
    sqlite_api, database, runtime, monkeypatch
):
    shop = Shop(sqlite_api, database)
    shop.set(mode="drive")
    syncer = Syncer(runtime.store, runtime.decider.snapshot)
    with ThreadPoolExecutor(3) as pool:
        assert sum(pool.map(lambda _: syncer.sync_one_due(), range(3))) == 1

    def follows():
        Watcher(runtime.store, runtime.decider.snapshot).check()
        return syncer.sync_one_due()

    sqlite_api.call("PUT", "users/roleless", {})
    assert not follows()
    changes = [
        ("country", "sid", lambda: shop.tag("core.users", "country", "confidential")),
        ("email", "sam", lambda: sqlite_api.call("PUT", "users/sam", {"roles": []})),
        ("id", "ana", lambda: sqlite_api.call("DELETE", "policies/example")),
    ]
    for column, role, change in changes:
        assert shop.run(f"SELECT {column} FROM core.users", role) != DENIED
        change()
        eventually(follows)
        assert shop.run(f"SELECT {column} FROM core.users", role) == DENIED


@pytest.mark.slow
def test_a_server_drives_by_itself(database, tmp_path):
    with Server(tmp_path / "served") as server:
        shop = Shop(server.api, database)
        shop.set(mode="drive")
        eventually(lambda: shop.run("SELECT email FROM core.users", "sam") != DENIED)
        server.api.call("PUT", "users/sam", {"roles": []})
        eventually(lambda: shop.run("SELECT email FROM core.users", "sam") == DENIED)


def test_commands(database, tmp_path, sqlite_tables, capsys):
    with local_api(folder := copy_tables(sqlite_tables, tmp_path / "data")) as api:
        Shop(api, database, LOOSE)

    def dyeline(*arguments):
        with pytest.raises(SystemExit) as ended:
            main(["--data", str(folder), "grants", *arguments])
        return ended.value.code or 0, capsys.readouterr().out

    assert dyeline("drift", "shop")[0] == 1
    assert dyeline("set", "shop", "--map", "etl")[0] == 2
    assert dyeline("set", "shop", "--mode", "mirror", "--every", "1h", "--exempt", "etl")[0] == 0
    assert "1 wider, 2 narrower" in dyeline("sync", "shop")[1]
    status, text = dyeline("drift", "shop")
    assert (status, 'REVOKE SELECT ON "core"."users" FROM "sid";' in text) == (1, True)
    digest = dyeline("plan", "shop")[1].split()[-1]
    dyeline("set", "shop", "--mode", "drive")
    assert "7 passed, 0 failed" in dyeline("apply", "shop", "--plan", digest)[1]
    assert dyeline("drift", "shop")[0] == 0
    assert json.loads(dyeline("list", "--json")[1])["items"][0]["roles"] == {"etl": None}
