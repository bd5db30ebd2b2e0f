from concurrent.futures import ThreadPoolExecutor

import psycopg
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from dyeline.connectors.erasers.databases.datasets import SqlTable
from dyeline.governance.privacy.retention.rules import retention_of
from dyeline.governance.privacy.retention.runner import Runner
from tests.support.api import Server, eventually
from tests.support.dbt import dyeline  # noqa: F401
from tests.support.events import column_lineage, dataset, run
from tests.support.privacy import ADA, BEN, CLEO, Shop, runtime_of
from tests.support.retention import NEW, OLD, TIMED_SHOP, Company, files_holding, place_hold, recorded, release

RULE = "privacy/retention/rules/old"
LINES = f"""CREATE TABLE products (id INTEGER PRIMARY KEY, created_at TIMESTAMP);
CREATE TABLE lines (
    id INTEGER PRIMARY KEY, order_id INTEGER NOT NULL REFERENCES orders ON DELETE CASCADE,
    product_id INTEGER NOT NULL REFERENCES products ON DELETE CASCADE
);
INSERT INTO products VALUES (7, '{OLD}'), (8, '{OLD}'); INSERT INTO lines VALUES (100, 10, 7), (101, 11, 8);"""


@pytest.fixture
def shop(sqlite_api, tmp_path):
    return Company(sqlite_api, tmp_path, LINES)


def states(results):
    return {name: it["state"] for name, it in results.items()}


def test_a_rule_counts_first_and_deletes_only_once_it_is_enabled(api, tmp_path):
    shop = Company(api, tmp_path)
    assert shop.rule("visits", enabled=False)["next_run_at"] is None
    assert api.raw("POST", f"{RULE}/runs").status_code == 409
    counted = shop.sweep(dry_run=True)["visits"]
    assert (counted["state"], counted["rows"], shop.ids("visits")) == ("due", 2, [1, 2, 3, 4])
    assert retention_of(runtime_of(api).store, shop.id_of("visits")) == ()

    api.call("PUT", f"{RULE}/enabled")
    done = shop.sweep()["visits"]
    assert (done["state"], done["rows"], shop.ids("visits")) == ("purged", 2, [3, 4])
    assert files_holding(tmp_path, "/old-page-of-ben") == []
    assert states(shop.sweep()) == {"visits": "clear"}
    assert retention_of(runtime_of(api).store, shop.id_of("visits")) == ("rows are deleted 30 days after created_at",)
    assert retention_of(runtime_of(api).store, shop.id_of("orders")) == ()

    assert shop.rule("visits", enabled=False, every_hours=6)["enabled"]
    assert not shop.rule("visits", enabled=False, after_days=1)["enabled"]
    api.call("DELETE", RULE)
    assert [it["dry_run"] for it in api.get("privacy/retention/runs", rule="old")["items"]] == [False, False, True]
    actions = set(recorded(api, "SELECT action FROM audit"))
    assert {f"retention.{it}" for it in ("set", "enable", "dry_run", "start", "run", "remove")} <= actions


def test_anonymising_blanks_the_tagged_columns_once(shop):
    shop.rule("visits", action="anonymise")
    done = shop.sweep()["visits"]
    assert (done["state"], done["rows"], done["columns"]) == ("purged", 2, ["email"])
    assert shop.rows("SELECT email, page FROM visits WHERE id IN (1, 3)") == [(None, "/a"), (BEN, "/c")]
    assert shop.sweep()["visits"]["rows"] == 0
    shop.rule("visits", action="anonymise", columns=["PAGE"])
    shop.sweep()
    assert shop.rows("SELECT page FROM visits ORDER BY id") == [(None,), (None,), ("/c",), ("/d",)]


def test_what_does_not_fit_is_reported_and_never_guessed(sqlite_api, tmp_path):
    odd = f"""CREATE TABLE untimed (id INTEGER, email TEXT, seen_at TIMESTAMP);
    INSERT INTO untimed VALUES (1, '{ADA}', '{OLD}');
    CREATE TABLE numbered (id INTEGER, email TEXT, created_at INTEGER);
    INSERT INTO numbered VALUES (1, '{ADA}', 20200101);
    CREATE VIEW seen AS SELECT * FROM visits; INSERT INTO visits VALUES (5, '{CLEO}', '/e', 'last week');"""
    shop = Company(sqlite_api, tmp_path, odd)
    shop.tag("short-lived", "untimed", "numbered", "seen", "visits")
    sqlite_api.send(run("job", 1, [], ["elsewhere"]))
    shop.tag("short-lived.very", "elsewhere")
    shop.rule(tag="short-lived")
    results = shop.sweep()
    assert states(results) == dict.fromkeys(("elsewhere", "numbered", "untimed"), "skipped") | {"visits": "purged"}
    expected = {"untimed": "no column", "numbered": "not hold times", "elsewhere": "no source", "visits": "1 of the 4"}
    assert all(words in results[name]["reason"] for name, words in expected.items())
    assert (shop.ids("untimed"), shop.ids("numbered"), shop.ids("visits")) == ([1], [1], [3, 4, 5])
    assert shop.sweep()["visits"]["state"] == "clear"
    (notice,) = recorded(sqlite_api, "SELECT summary FROM notices WHERE kind = 'retention.failed'")
    assert "3 of 4 datasets" in notice
    shop.rule("seen")
    assert states(shop.sweep()) == {"seen": "skipped"}
    assert retention_of(runtime_of(sqlite_api).store, shop.id_of("seen")) == ()


def test_a_parent_fails_clearly_alone_and_goes_after_its_children(shop):
    shop.rule("customers")
    assert "orders" in shop.sweep(dry_run=True)["customers"]["reason"]
    failed = shop.sweep()["customers"]
    assert (failed["state"], shop.ids("customers")) == ("failed", [1, 2, 3])
    assert "would orphan 2 other rows of orders" in failed["reason"]
    shop.tag("short-lived", "customers", "orders")
    shop.rule(tag="short-lived")
    assert list(states(shop.sweep()).items()) == [("orders", "purged"), ("customers", "purged")]
    assert (shop.ids("customers"), shop.ids("orders")) == ([3], [12])


def test_a_held_asset_is_kept_even_from_a_cascade(shop):
    hold = shop.hold(None, "lines")
    shop.rule("orders")
    held = shop.sweep()["orders"]
    assert (held["state"], shop.ids("lines")) == ("held", [100, 101])
    assert "Matter 42" in held["reason"]
    release(shop.api, hold)
    shop.sweep()
    assert shop.ids("orders") == [12]


def test_a_held_persons_rows_are_spared_with_those_that_they_refer_to(shop):
    shop.hold(ADA)
    shop.tag("short-lived", "customers", "orders", "visits", "products")
    shop.rule(tag="short-lived")
    assert {(it["state"], it["rows"], it["spared"]) for it in shop.sweep().values()} == {("purged", 1, 1)}
    left = [shop.ids(it) for it in ("customers", "orders", "visits", "products", "lines")]
    assert left == [[1, 3], [10, 12], [1, 3, 4], [7], [100]]


def test_the_way_to_a_held_persons_rows_is_spared_too(shop):
    shop.hold(ADA, "orders")
    shop.rule(tag="pii.email", action="anonymise")
    shop.sweep()
    assert shop.rows("SELECT email FROM customers ORDER BY id") == [(ADA,), (None,), (CLEO,)]
    assert shop.rows("SELECT email FROM visits WHERE id = 1") == [(None,)]


def test_a_dataset_is_skipped_if_a_held_person_cannot_be_found_in_it(shop, tmp_path):
    script = (
        f"CREATE TABLE spend (id INTEGER, buyer INTEGER, created_at TEXT); INSERT INTO spend VALUES (1, 1, '{OLD}')"
    )
    mart = Shop(tmp_path / "mart.db", script).scanned_by(shop.api)
    customers, spend = (shop.api.get("assets/named", name=it) for it in ("customers", "spend"))
    lineage = column_lineage(buyer={"namespace": customers["namespace"], "name": customers["name"], "field": "id"})
    copy = dataset(spend["name"], spend["namespace"], columnLineage=lineage)
    shop.api.send(run("copy", 1, [dataset(customers["name"], customers["namespace"])], [copy]))
    hold = shop.hold(ADA)
    shop.rule("spend")
    assert shop.sweep()["spend"]["spared"] == 1
    shop.path.rename(tmp_path / "away.db")
    skipped = shop.sweep()["spend"]
    assert (skipped["state"], mart.ids("spend")) == ("skipped", [1])
    assert hold["id"][:8] in skipped["reason"]


@pytest.mark.parametrize(("meanwhile", "left"), [("hold", [1, 3, 4]), ("disable", [1, 2, 3, 4])])
def test_what_happens_while_it_counts_is_heeded(shop, monkeypatch, meanwhile, left):
    shop.rule("visits")
    count = SqlTable.count

    def interrupted(table, rows):
        monkeypatch.setattr(SqlTable, "count", count)
        shop.hold(ADA) if meanwhile == "hold" else shop.api.call("DELETE", f"{RULE}/enabled")
        return count(table, rows)

    monkeypatch.setattr(SqlTable, "count", interrupted)
    shop.sweep()
    assert shop.ids("visits") == left


def test_a_due_rule_fires_once_and_a_run_that_was_cut_short_is_finished(shop, monkeypatch):
    shop.rule("visits")
    runtime, (due_at,) = runtime_of(shop.api), recorded(shop.api, "SELECT due_at FROM retention_rules")
    runner = Runner(runtime.store, runtime.privacy.planner)

    def die(*_, **__):
        raise SystemExit

    with monkeypatch.context() as patch:
        patch.setattr(SqlTable, "purge", die)
        with pytest.raises(SystemExit):
            runner.run_if_due("old", due_at)
    with ThreadPoolExecutor() as pool:
        list(pool.map(runner.run_if_due, ["old"] * 3, [due_at] * 3))
    runs = shop.api.get("privacy/retention/runs")["items"]
    assert [it["outcome"] for it in runs] == ["done", "interrupted"]
    (result,) = shop.api.get(f"privacy/retention/runs/{runs[0]['id']}")["datasets"]
    assert (result["state"], result["rows"]) == ("purged", 0)


def test_a_hidden_asset_is_swept_but_not_named(shop):
    shop.api.call("PUT", f"assets/{shop.id_of('orders')}/visibility", {"groups": ["finance"]})
    shop.rule(tag="pii.email")
    shop.tag("pii.email", "orders")
    officer = shop.api.with_token("privacy")
    shown = officer.raw("POST", f"{RULE}/runs", dry_run=True).text + officer.raw("POST", f"{RULE}/runs").text
    assert "orders" not in shown
    assert '"hidden":true' in shown
    assert shop.ids("orders") == [12]


def test_bad_rules_are_refused(sqlite_api):
    usual = {"tag": "pii", "action": "delete", "after_days": 30, "time_column": "at"}
    cases = [
        ({"tag": None}, "either a tag or an asset"),
        ({"after_days": 0}, "after_days"),
        ({"after_days": True}, "after_days"),
        ({"columns": ["email"]}, "only for a rule that anonymises"),
        ({"action": "anonymise", "columns": ["AT"]}, "time column"),
        ({"enabled": True}, "enabled"),
    ]
    for change, words in cases:
        refusal = sqlite_api.raw("PUT", RULE, usual | change)
        assert (refusal.status_code, words in refusal.text) == (422, True), change


def test_postgres_is_purged_only_by_the_operators_choice(sqlite_api, postgres):
    url = postgres.new_database()
    with psycopg.connect(url) as db:
        db.execute(TIMED_SHOP)
    sqlite_api.call("POST", "sources", {"url": url})
    place_hold(sqlite_api, ADA)
    asset = sqlite_api.get("assets/named", name="visits")["id"]
    found = []
    for force in (False, True):
        terms = {
            "asset": asset,
            "action": "delete",
            "after_days": 30,
            "time_column": "created_at",
            "force_purge": force,
        }
        sqlite_api.call("PUT", RULE, terms)
        sqlite_api.call("PUT", f"{RULE}/enabled")
        found += [(it["state"], it["rows"]) for it in sqlite_api.call("POST", f"{RULE}/runs")["datasets"]]
    assert found == [("waiting", 1), ("purged", 0)]
    with psycopg.connect(url) as db:
        assert db.execute("SELECT id FROM visits ORDER BY id").fetchall() == [(1,), (3,), (4,)]


def test_parquet_files_lose_only_their_old_rows(sqlite_api, tmp_path):
    (folder := tmp_path / "lake" / "clicks").mkdir(parents=True)
    times = pa.array([OLD, OLD, NEW]).cast(pa.timestamp("us"))
    pq.write_table(pa.table({"email": [ADA, BEN, BEN], "created_at": times}), folder / "0.parquet")
    shop = Company(sqlite_api, tmp_path)
    sqlite_api.call("POST", "sources", {"url": str(folder.parent)})
    shop.hold(ADA)
    shop.rule("clicks")
    assert [(it["state"], it["rows"], it["spared"]) for it in shop.sweep().values()] == [("purged", 1, 1)]
    assert pq.read_table(folder)["email"].to_pylist() == [ADA, BEN]


def test_the_commands(dyeline, tmp_path):  # noqa: F811
    shop = Shop(tmp_path / "shop.db", TIMED_SHOP)
    dyeline("scan", shop.url)
    hold = dyeline(
        "hold", "add", f"email={ADA}", "--asset", "visits", "--reason", "M 42", "--until", "9d", "--json"
    ).out
    assert "a person (by email) in" in dyeline("hold", "list").out
    made = dyeline("retention", "set", "old", "delete", "--tag", "pii.email", "--after-days", 30, "--by", "created_at")
    assert "disabled" in made.out
    assert "3 rows" in dyeline("retention", "run", "old", "--dry-run").out
    assert "Released" in dyeline("hold", "release", hold["id"][:8], "--note", "settled").out
    dyeline("retention", "enable", "old")
    done = dyeline("retention", "run", "old", "--json")
    assert (done.status, shop.ids("visits")) == (1, [3, 4])
    assert "would orphan" in dyeline("retention", "show", done.out["id"]).out
    assert "incomplete" in dyeline("retention", "list").out
    assert "done (dry)" in dyeline("retention", "history").out


@pytest.mark.slow
def test_a_server_runs_a_rule_when_it_is_due(tmp_path):
    with Server(tmp_path / "data") as server:
        shop = Company(server.api, tmp_path)
        first = shop.rule("visits")["next_run_at"]
        eventually(lambda: server.api.get("privacy/retention/rules")["items"][0]["next_run_at"] != first)
        (made,) = server.api.get("privacy/retention/runs")["items"]
    assert (made["started_by"], made["outcome"], shop.ids("visits")) == ("dyeline", "done", [3, 4])
