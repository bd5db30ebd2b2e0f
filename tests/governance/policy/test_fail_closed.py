"""No fault reveals sensitive data, and none stops the rest from being read for longer than it must."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from dyeline.auth.tokens import revoke_token
from dyeline.governance.catalog.tags.tagging import set_tag
from dyeline.governance.policy.cache import backlog, patience
from dyeline.graph.queries.finding import Reference, find
from dyeline.model.viewer import ADMINISTRATOR
from dyeline.server.runtime import Runtime
from dyeline.server.settings import Settings
from tests.support.api import Api, eventually, local_api
from tests.support.decisions import ask, column, decide, effect, evaluation, recorded, runtime_of, table
from tests.support.events import DB, column_lineage, dataset, dataset_event, run, schema, symlink
from tests.support.policies import CONTACTS, USERS, guarded_shop, put_policy
from tests.support.relay import Relay

EMAIL, PLAN = column(USERS, "email"), column(USERS, "plan")


@pytest.fixture
def shop(sqlite_api):
    guarded_shop(sqlite_api)
    assert effect(sqlite_api, "support-eu", EMAIL) == "allow"
    return sqlite_api


def stop_projecting(api):
    runtime_of(api)._followers[0].stop()


def test_fail_closed(shop):
    """Cedar itself skips a forbid that errors, and allows where an entity is missing."""
    put_policy(shop, "open", "@unmask permit (principal, action, resource);")
    for user, resource in [("nobody", EMAIL), ("support-eu", column(USERS, "x")), ("support-eu", column("x", "email"))]:
        assert effect(shop, user, resource) == "deny"
    overflowing = """forbid (principal, action, resource)
        when { resource.tags.contains("pii") && 9223372036854775807 + context.weekday < 0 };"""
    put_policy(shop, "overflowing", overflowing)
    with recorded(shop) as records:
        context = decide(shop, "support-eu", EMAIL)["context"]
    assert (context["effect"], context["policies"]) == ("deny", ["overflowing"])
    assert [read["policies"] for (read,) in records] == [["overflowing"]]
    assert effect(shop, "support-eu", PLAN) == "allow"


def test_a_read_that_cannot_be_recorded_is_denied(shop):
    with closing(sqlite3.connect(runtime_of(shop).settings.data / "accesses.db", isolation_level=None)) as db:
        db.execute("CREATE TRIGGER no_room BEFORE INSERT ON accesses BEGIN SELECT RAISE(ABORT, 'full'); END")
        batch = evaluation("support-eu", EMAIL) | {"evaluations": [{}, {"resource": PLAN}, {"resource": table(USERS)}]}
        answers = ask(shop, "/access/v1/evaluations", batch).json()["evaluations"]
        assert [it["decision"] for it in answers] == [False, True, False]
        assert "audit record" in answers[0]["context"]["reason"]
        assert effect(shop, "analyst-eu", EMAIL) == "deny"
        db.execute("DROP TRIGGER no_room")
    assert effect(shop, "support-eu", EMAIL) == "allow"


def token_revoked_elsewhere(api):
    made = api.call("POST", "tokens", {"name": "former", "scopes": ["decide"]})
    holder = Api(api.http, made["token"])
    assert effect(holder, "support-eu", PLAN) == "allow"
    with runtime_of(api).store.records.write() as tx:
        revoke_token(tx, ADMINISTRATOR, made["id"])
    eventually(lambda: holder.raw("GET", "status").status_code == 401)
    return holder


@pytest.mark.parametrize("fault", ["cut", "freeze"])
def test_a_replica_out_of_touch(postgres, postgres_tables, tmp_path, monkeypatch, fault):
    url = postgres.new_database(like=postgres_tables)
    with (
        Relay(postgres.port) as relay,
        local_api(tmp_path / "data", url.replace(str(postgres.port), str(relay.port), 1)) as api,
    ):
        guarded_shop(api)
        engine = api.with_token("decide", "read")
        revoked = token_revoked_elsewhere(api)
        assert effect(engine, "support-eu", EMAIL) == "allow"
        with monkeypatch.context() as patch, getattr(relay, fault)():
            patch.setattr(patience, "OUT_OF_TOUCH_SECONDS", 0.3)
            patch.setattr("dyeline.auth.tokens._TRUST_SECONDS", 0)
            for caller in (engine, api):
                assert effect(caller, "support-eu", EMAIL) == "deny"
                answer = decide(caller, "support-eu", PLAN)
                assert (answer["decision"], answer["context"]["stale"]) == (True, True)
                assert effect(caller, "nobody", PLAN) == "deny"
                assert effect(caller, "support-eu", column(CONTACTS, "id")) == "deny"  # it is not in the last state
            assert engine.raw("GET", "assets").status_code == 503
            assert ask(revoked, "/access/v1/evaluation", evaluation("support-eu", PLAN)).status_code == 503
            patch.setattr(patience, "LAST_STATE_SECONDS", 0)
            for caller in (engine, api):
                assert ask(caller, "/access/v1/evaluation", evaluation("support-eu", PLAN)).status_code == 503
        eventually(lambda: effect(engine, "support-eu", EMAIL) == "allow")
    postgres.drop_database(url)


def test_another_replica_follows_unasked(shop):
    def allows():
        snapshot = replica.decider.snapshot()
        return snapshot.decide("support-eu", snapshot.table(Reference(None, DB, USERS))).of("email").effect == "allow"

    with closing(Runtime(Settings(data=runtime_of(shop).settings.data), alone=False)) as replica:
        assert allows()
        shop.call("PUT", "users/support-eu", {})
        eventually(lambda: not allows())


def denied(api, names):
    return [name for name in names if effect(api, "support-eu", column(name, "id")) == "deny"]


def test_what_a_tag_has_yet_to_reach_is_denied(api):
    guarded_shop(api)
    names = ["above", "origin", "former", "further", "beside"]
    api.send(*(dataset_event(1, dataset(name, schema=schema("id"))) for name in names))
    api.send(
        run("a", 1, ["above"], ["origin"]), run("b", 1, ["origin"], ["former"]), run("c", 1, ["former"], ["further"])
    )
    api.send(run("b", 2, ["beside"], ["former"]))
    assert denied(api, names) == []
    stop_projecting(api)
    runtime = runtime_of(api)
    with runtime.catalog(ADMINISTRATOR) as catalog:
        edit = set_tag(catalog, find(catalog, Reference(None, DB, "origin")), "pii", "id")
    runtime.store.log.append_edit(edit.statement, "steward", edit.time)
    assert denied(api, [*names, USERS]) == ["origin", "former", "further"]
    runtime.rebuild()
    assert denied(api, names) == []
    assert effect(api, "analyst-eu", column("further", "id")) == "mask"


def tags(*keys, **more):
    return {"tags": [{"key": key, "value": "true", **more} for key in keys]}


REMAPPED = dataset(CONTACTS, columnLineage=column_lineage(id=f"{USERS}.email"))


@pytest.mark.parametrize(
    ("events", "grace", "expected"),
    [
        ([dataset_event(2, dataset(USERS, tags=tags("phi")))], 0, [USERS, CONTACTS]),
        ([dataset_event(2, dataset(USERS, tags=tags("gold")))], 0, []),
        ([dataset_event(2, dataset(USERS, tags=tags("pii.email", field="email")))], 0, []),
        ([run("j", 2, [USERS], ["plain"])], 10**9, ["plain"]),
        ([run("j", 2, ["new"], ["plain"]), run("k", 2, [USERS], ["new"])], 10**9, ["plain"]),
        ([run("j", 2, ["plain"], [CONTACTS])], 0, []),
        ([dataset_event(2, dataset("plain", symlinks=symlink(CONTACTS)))], 0, [CONTACTS, "plain"]),
        ([run("copy_contacts", 2, [USERS], [REMAPPED])], 10**9, []),
        ([run("copy_contacts", 2, [USERS], [REMAPPED])], 0, [CONTACTS]),
        ([run("nightly", 2, [USERS], [CONTACTS])], 0, []),
    ],
)
def test_a_dead_projector_holds_up_only_what_a_tag_may_reach(shop, monkeypatch, events, grace, expected):
    monkeypatch.setattr(backlog, "_GRACE_FOR_KNOWN_EDGES", grace)
    shop.send(dataset_event(1, dataset("plain", schema=schema("id"))), run("nightly", 1, [USERS], [CONTACTS]))
    stop_projecting(shop)
    for event in events:
        shop.call("POST", "lineage", event)
        denied(shop, [USERS])
    assert denied(shop, [USERS, CONTACTS, "plain"]) == expected


def test_decisions_go_on_without_search(shop):
    search = runtime_of(shop).settings.data / "search"
    shutil.rmtree(search, ignore_errors=True)
    search.write_text("not a folder")
    shop.call("PUT", "users/support-eu", {"roles": ["analyst"], "region": "eu"})
    assert effect(shop, "support-eu", EMAIL) == "mask"
    assert effect(shop, "support-eu", column(CONTACTS, "address")) == "mask"


def test_machines_cannot_unprotect(shop):
    opening = """@unmask permit (principal, action, resource) when { resource.tags.contains("public")
        || context.is_owner || resource.owners.contains("analyst-eu") };
        forbid (principal, action, resource) when { resource.tags.contains("embargo") };"""
    for tag in ("public", "embargo"):
        shop.raw("PUT", f"tags/{tag}", {"description": "For a test"})
    put_policy(shop, "opening", opening)
    shop.send(dataset_event(2, dataset(USERS, tags=tags("public"), ownership={"owners": [{"name": "analyst-eu"}]})))
    assert (shop.asset(USERS)["tags"], shop.asset(USERS)["owners"]) == (["public"], ["analyst-eu"])
    assert effect(shop, "analyst-eu", EMAIL) == "mask"
    shop.call("PUT", f"assets/{shop.asset(USERS)['id']}/tags/public")
    assert effect(shop, "analyst-eu", EMAIL) == "allow"
    shop.send(dataset_event(3, dataset(USERS, tags=tags("embargo"))))
    assert effect(shop, "analyst-eu", PLAN) == "deny"
