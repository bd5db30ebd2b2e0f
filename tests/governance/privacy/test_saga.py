"""From an approved plan to the true state of each dataset."""

import pytest
from msgspec.structs import replace

from dyeline.governance.privacy.identifiers import identifier
from dyeline.governance.privacy.planning.rules import Treatment
from dyeline.model.errors import UnavailableError
from dyeline.model.times import DAY, now
from tests.governance.privacy.desk import audited, notices
from tests.support.privacy import ADA, AGENT, BEN, CLEO, scanned_shop
from tests.support.sagas import (
    Clock,
    Spy,
    approve_only,
    carry_on,
    erase,
    hold,
    mart_beside,
    release,
    set_rules,
)

SHOP = ("order_lines", "orders", "customers")


@pytest.fixture
def shop(sqlite_api, tmp_path):
    return scanned_shop(sqlite_api, tmp_path)


@pytest.fixture
def spy(monkeypatch):
    return Spy(monkeypatch)


@pytest.fixture
def clock(monkeypatch):
    return Clock(monkeypatch)


def finding(**remains):
    return lambda examine, sought: replace(examine(sought), **remains)


def down(*_, **__):
    raise UnavailableError("it is down")


def test_children_go_first_then_parents_then_copies_and_only_then_purges(api, tmp_path, spy):
    shop = scanned_shop(api, tmp_path)
    mart = mart_beside(api, shop)
    request = erase(api)
    assert request.states() == dict.fromkeys((*SHOP, "contacts", "newsletter"), "purged")
    assert spy.tables("delete")[:3] == list(SHOP)
    methods = [method for table, method in spy.calls if table in SHOP and method in ("delete", "purge", "examine")]
    assert methods == ["delete"] * 3 + ["purge"] * 3 + ["examine"] * 3
    assert [shop.ids(it) for it in SHOP] == [[103], [12], [2, 3]]
    assert mart.rows("SELECT address FROM newsletter") == [(BEN,), (CLEO,)]
    assert (request.case.stage, request.case.lookback_until // DAY) == ("complete", now() // DAY + 30)
    assert audited(api)[-3:] == ["privacy.start", "privacy.erase", "privacy.complete"]
    assert api.get(f"privacy/requests/{request.id}/certificate")["complete"]


def test_due_requests_share_each_rewrite(sqlite_api, shop, spy):
    requests = [approve_only(sqlite_api, it) for it in (ADA, BEN)]
    carry_on(sqlite_api)
    assert [spy.tables(it) for it in ("delete", "purge", "examine")] == [list(SHOP)] * 3
    assert ([it.case.stage for it in requests], shop.ids("customers")) == (["complete"] * 2, [3])


def test_one_persons_remains_are_not_anothers(sqlite_api, shop):
    shop.run(f"UPDATE customers SET last_name = 'ask {BEN}' WHERE id = 3")
    ada, ben = (approve_only(sqlite_api, it) for it in (ADA, BEN))
    carry_on(sqlite_api)
    assert (ada.states()["customers"], ben.states()["customers"]) == ("purged", "manual")


def test_an_agent_is_blanked_out_of_their_customers_rows(sqlite_api, shop):
    assert erase(sqlite_api, AGENT).case.stage == "complete"
    assert shop.rows("SELECT id, agent_id FROM customers") == [(1, None), (2, None), (3, 2)]
    assert shop.ids("agents") == [2]


@pytest.mark.parametrize(
    ("remains", "state", "words"),
    [
        ({"live": 1}, "waiting", "can still be read"),
        ({"strays": 2}, "manual", "2 other rows"),
        ({"doubt": "a file is encrypted"}, "not_covered", "encrypted"),
        ({"history": ("2 old files",)}, "manual", "--purge-now"),
        ({"history": ("2 old files",), "expires_at": now() + DAY}, "hidden", "2 old files"),
        ({"history": ("2 old files",), "expires_at": now() - DAY}, "waiting", "should have expired"),
    ],
)
def test_the_state_is_what_examining_finds(sqlite_api, shop, spy, remains, state, words):
    spy.instead["customers", "examine"] = finding(**remains)
    request = erase(sqlite_api)
    step = request.steps()["customers"]
    assert (step["state"], request.case.stage, words in step["reason"]) == (state, "incomplete", True)
    assert not sqlite_api.get(f"privacy/requests/{request.id}/certificate")["complete"]


def test_an_eraser_that_only_says_that_it_deleted_is_not_believed(sqlite_api, shop, spy):
    spy.instead["customers", "delete"] = lambda *_: 1
    assert erase(sqlite_api).states()["customers"] == "waiting"


def test_a_purged_dataset_is_known_to_be_so_through_an_outage(sqlite_api, shop, spy):
    request, asked = erase(sqlite_api), []
    spy.instead["customers", "examine"] = down
    for state in ("purged", "purged", "purged", "not_covered"):
        request.resume()
        assert request.states()["customers"] == state
    spy.instead["customers", "examine"] = lambda examine, sought: asked.append(sought.was_purged) or examine(sought)
    assert (request.resume()["stage"], asked) == ("complete", [True])


def test_history_is_forced_out_once_when_its_time_has_come(sqlite_api, shop, spy, clock, monkeypatch):
    set_rules(monkeypatch, purge_after="7d")
    forces = []
    spy.instead["customers", "purge"] = lambda purge, sought, force: forces.append(force) or purge(sought, force=force)
    spy.instead["customers", "examine"] = lambda real, it: replace(real(it), history=() if any(forces) else ("a file",))
    request = erase(sqlite_api)
    hidden = request.outcomes[-1]
    assert (hidden.state, hidden.until) == ("hidden", hidden.erased_at + 7 * DAY)
    for days, state in ((6, "hidden"), (2, "purged")):
        clock.advance(days=days)
        carry_on(sqlite_api)
        assert request.states()["customers"] == state
    request.resume()
    assert (forces, request.case.stage) == ([False, True], "complete")


def test_an_officer_can_force_the_purge(sqlite_api, shop, spy):
    spy.instead["customers", "examine"] = finding(history=("a file",))
    spy.instead["customers", "purge"] = lambda _, __, force: force and spy.instead.pop(("customers", "examine"))
    request = erase(sqlite_api)
    task = request.steps()["customers"]["task"]
    refused = sqlite_api.with_token("privacy").raw("POST", f"privacy/requests/{request.id}/run", {"purge_now": True})
    assert (refused.status_code, request.resume()["stage"]) == (403, "incomplete")
    assert request.resume(purge_now=True)["stage"] == "complete"
    assert sqlite_api.get(f"tasks/{task}")["state"] == "done"


def test_a_store_that_goes_down_is_tried_again_and_holds_up_no_other(sqlite_api, shop, clock):
    mart, request = mart_beside(sqlite_api, shop), approve_only(sqlite_api)
    away = shop.path.rename(shop.path.with_name("away"))
    carry_on(sqlite_api)
    assert request.states() == dict.fromkeys(SHOP, "not_covered") | {"contacts": "purged", "newsletter": "purged"}
    assert (request.case.stage, len(notices(sqlite_api, "privacy.attention"))) == ("incomplete", 1)
    away.rename(shop.path)
    mart.run(f"INSERT INTO newsletter VALUES ('{ADA}')")  # refilled from the source meanwhile
    clock.advance(minutes=1)
    carry_on(sqlite_api)
    assert (request.case.stage, shop.ids("customers")) == ("complete", [2, 3])
    assert mart.rows("SELECT address FROM newsletter") == [(BEN,), (CLEO,)]


@pytest.mark.parametrize("address", [ADA, "nobody@example.org"])
def test_a_store_that_was_down_for_the_plan_is_planned_when_it_is_back(sqlite_api, shop, clock, address):
    away = shop.path.rename(shop.path.with_name("away"))
    request = erase(sqlite_api, address)
    assert request.case.stage == "incomplete"
    away.rename(shop.path)
    clock.advance(minutes=1)
    carry_on(sqlite_api)
    assert (set(request.states().values()), request.case.stage) == ({"purged"}, "complete")
    assert shop.ids("orders") == ([12] if address == ADA else [10, 11, 12])


def test_a_parent_waits_for_its_children_and_no_drivers_words_are_kept(sqlite_api, shop, spy, clock):
    def refuse(*_):
        raise RuntimeError(f"cannot delete {ADA}")

    spy.instead["orders", "delete"] = refuse
    request = erase(sqlite_api)
    assert request.states() == {"order_lines": "purged", "orders": "not_covered", "customers": "waiting"}
    assert ADA not in str(request.run())
    spy.instead.clear()
    clock.advance(minutes=1)
    carry_on(sqlite_api)
    assert request.case.stage == "complete"


def test_a_hold_that_comes_between_two_deletes_stops_the_second(sqlite_api, shop, spy):
    orders, placed = sqlite_api.asset("orders", shop.namespace)["id"], []
    spy.instead["order_lines", "delete"] = lambda delete, rows: (
        placed.append(hold(sqlite_api, assets=[orders])) or delete(rows)
    )
    request = erase(sqlite_api)
    assert request.states() == {"order_lines": "purged", "orders": "held", "customers": "held"}
    assert (shop.ids("orders"), shop.ids("customers")) == ([10, 11, 12], [1, 2, 3])
    release(sqlite_api, *placed)
    assert (set(request.states().values()), shop.ids("customers")) == ({"purged"}, [2, 3])


def test_a_plan_that_was_all_held_runs_when_the_hold_expires(sqlite_api, shop, clock):
    hold(sqlite_api, person=[identifier("email", ADA)], until=now() + 90 * DAY)
    request = erase(sqlite_api)
    for days, state in ((60, "held"), (40, "purged")):
        clock.advance(days=days)
        carry_on(sqlite_api)
        assert set(request.states().values()) == {state}
    assert shop.ids("order_lines") == [103]


def test_an_order_made_after_the_approval_goes_with_its_lines(sqlite_api, shop):
    request = approve_only(sqlite_api)
    shop.run("INSERT INTO orders VALUES (13, 1, 5); INSERT INTO order_lines VALUES (104, 13, 1)")
    carry_on(sqlite_api)
    assert (request.case.stage, shop.ids("orders"), shop.ids("order_lines")) == ("complete", [12], [103])


def test_a_match_that_has_grown_implausibly_stops_until_it_is_approved(sqlite_api, shop):
    request = approve_only(sqlite_api)
    shop.run(f"INSERT INTO order_lines (order_id, quantity) VALUES {', '.join(['(10, 1)'] * 500)}")
    carry_on(sqlite_api)
    assert request.states() == {"order_lines": "manual", "orders": "waiting", "customers": "waiting"}
    assert (request.steps()["order_lines"]["rows_to_approve"], len(shop.ids("order_lines"))) == (503, 504)
    approval = f"{request.step_path('order_lines')}/approval"
    assert sqlite_api.raw("POST", approval, {"rows": 3}).status_code == 409
    assert sqlite_api.with_token("privacy").raw("POST", approval, {"rows": 503}).status_code == 403
    assert sqlite_api.call("POST", approval, {"rows": 503})["stage"] == "complete"
    assert "privacy.step.approve" in audited(sqlite_api)
    assert shop.ids("order_lines") == [103]


def test_what_is_done_by_hand_is_attested_and_never_purged(sqlite_api, shop, monkeypatch, clock):
    set_rules(monkeypatch, Treatment("*order_lines", action="manual", reason="it is on tape"))
    request = erase(sqlite_api)
    task = sqlite_api.get(f"tasks/{request.steps()['order_lines']['task']}")
    assert (task["state"], task["asset"]["name"], ADA in str(task)) == ("open", "order_lines", False)
    assert sqlite_api.raw("POST", f"{request.step_path('orders')}/attestation").status_code == 409
    shop.run("DELETE FROM order_lines WHERE order_id < 12")
    sqlite_api.call("POST", f"{request.step_path('order_lines')}/attestation")
    assert "privacy.step.attest" in audited(sqlite_api)
    assert request.states() == {"order_lines": "manual", "orders": "purged", "customers": "purged"}
    assert (request.case.stage, "attests" in request.steps()["order_lines"]["reason"]) == ("incomplete", True)
    assert sqlite_api.get(f"tasks/{task['id']}")["state"] == "done"
    clock.advance(days=31)
    carry_on(sqlite_api)
    assert request.secrets is None


def test_a_materialised_view_is_refreshed_after_its_source(sqlite_api, postgres):
    import psycopg

    with psycopg.connect(url := postgres.new_database(), autocommit=True) as db:
        db.execute(f"""CREATE TABLE customers (id int PRIMARY KEY, email text);
            INSERT INTO customers VALUES (1, '{ADA}'), (2, '{BEN}');
            CREATE MATERIALIZED VIEW contacts AS SELECT id, email FROM customers""")
        sqlite_api.call("POST", "sources", {"url": url})
        request = erase(sqlite_api, purge_now=True)
        assert (request.steps()["contacts"]["action"], set(request.states().values())) == ("recompute", {"purged"})
        assert db.execute("SELECT email FROM contacts").fetchall() == [(BEN,)]


def test_a_hidden_dataset_is_erased_but_not_shown(sqlite_api, shop):
    orders = sqlite_api.asset("orders", shop.namespace)["id"]
    sqlite_api.call("PUT", f"assets/{orders}/visibility", {"users": ["someone"]})
    request, officer = erase(sqlite_api), sqlite_api.with_token("privacy")
    run_seen = officer.get(f"privacy/requests/{request.id}/run")
    assert (run_seen["stage"], [it["name"] for it in run_seen["steps"]]) == ("complete", ["order_lines", "customers"])
    assert officer.raw("POST", f"{request.step_path('orders')}/attestation").status_code == 404


def test_a_row_that_a_trigger_copies_is_never_taken_for_a_new_account(sqlite_api, shop):
    shop.run("""CREATE TABLE leavers (id INTEGER PRIMARY KEY, email TEXT);
        INSERT INTO leavers (email) VALUES ('gone@example.org');
        CREATE TRIGGER keep AFTER DELETE ON customers BEGIN INSERT INTO leavers (email) VALUES (old.email); END""")
    shop.scanned_by(sqlite_api)
    request = erase(sqlite_api)
    for _ in range(3):
        request.resume()
        assert (request.states()["leavers"], request.case.stage) == ("manual", "incomplete")
    assert shop.ids("leavers") == [1, 2]
