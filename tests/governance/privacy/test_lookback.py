"""It stays erased, and nobody else is."""

import pytest

from tests.governance.privacy.desk import audited, notices, stored
from tests.support.events import day
from tests.support.privacy import ADA, BEN, CLEO, Shop, scanned_shop
from tests.support.sagas import (
    Clock,
    Spy,
    approve_only,
    carry_on,
    contacts_run,
    copy_event,
    erase,
    mart_beside,
    newsletter_run,
)

DAN = "dan.ito@example.org"
SIGN_UP = "INSERT INTO customers (first_name, email) VALUES ('{}', '{}')"


@pytest.fixture
def shop(sqlite_api, tmp_path):
    return scanned_shop(sqlite_api, tmp_path)


@pytest.fixture
def mart(sqlite_api, shop):
    return mart_beside(sqlite_api, shop)


def contacts(mart):
    return mart.rows("SELECT customer_id, email FROM contacts ORDER BY 1, 2")


def test_a_backfill_reopens_the_work_until_the_lookback_ends(api, tmp_path, monkeypatch):
    shop, clock = scanned_shop(api, tmp_path), Clock(monkeypatch)
    mart, request = mart_beside(api, shop), erase(api)
    clock.advance(days=20)
    mart.run(f"INSERT INTO contacts VALUES (1, '{ADA}', 7)")
    api.send(contacts_run(shop, mart, when=day(1)))
    carry_on(api)
    assert (contacts(mart), request.case.stage, request.case.reopenings) == ([(2, BEN), (3, CLEO)], "complete", 1)
    assert audited(api)[-3:] == ["privacy.reopen", "privacy.erase", "privacy.complete"]
    clock.advance(days=20)
    carry_on(api)
    assert request.secrets is not None
    clock.advance(days=11)
    carry_on(api)
    assert (request.secrets, stored(api, "SELECT count(memory) FROM erasure_steps")) == (None, [0])
    assert (audited(api)[-1], request.run()["next_at"]) == ("privacy.destroy_secrets", None)
    assert api.raw("POST", f"privacy/requests/{request.id}/run", {}).status_code == 409


def test_a_run_that_brings_nobody_back_changes_nothing(sqlite_api, shop, mart, monkeypatch):
    request, spy = erase(sqlite_api), Spy(monkeypatch)
    sqlite_api.send(contacts_run(shop, mart))
    carry_on(sqlite_api)
    assert [spy.tables(it) for it in ("delete", "purge", "examine")] == [[], [], ["contacts"]]
    assert sqlite_api.get(f"privacy/requests/{request.id}/certificate")["revision"] == 1


def test_a_scan_finds_a_late_order_and_its_lines(sqlite_api, shop):
    request = erase(sqlite_api)
    shop.run("INSERT INTO orders VALUES (13, 1, 5); INSERT INTO order_lines VALUES (104, 13, 1)")
    shop.scanned_by(sqlite_api)
    carry_on(sqlite_api)
    assert (shop.ids("orders"), shop.ids("order_lines"), request.case.stage) == ([12], [103], "complete")


def test_a_new_copy_is_not_covered_until_it_is_scanned_and_then_erased(sqlite_api, shop, tmp_path):
    request = erase(sqlite_api)
    late = Shop(tmp_path / "late.db", "CREATE TABLE extract (who INTEGER); INSERT INTO extract VALUES (1), (2)")
    sqlite_api.send(copy_event(shop, late, "extract", when=day(1), who="id"))
    carry_on(sqlite_api)
    assert (request.states()["extract"], request.case.stage) == ("not_covered", "incomplete")
    late.scanned_by(sqlite_api)
    carry_on(sqlite_api)
    assert (late.rows("SELECT who FROM extract"), request.case.stage) == ([(2,)], "complete")


def test_a_table_that_no_approval_saw_and_only_the_address_leads_to_waits(sqlite_api, shop):
    request = erase(sqlite_api)
    shop.run(f"CREATE TABLE mail_log (email TEXT, sent TEXT); INSERT INTO mail_log VALUES ('{ADA}', 'today')")
    shop.scanned_by(sqlite_api)
    carry_on(sqlite_api)
    assert (request.steps()["mail_log"]["rows_to_approve"], shop.rows("SELECT email FROM mail_log")) == (1, [(ADA,)])
    sqlite_api.call("POST", f"{request.step_path('mail_log')}/approval", {"rows": 1})
    assert (shop.rows("SELECT email FROM mail_log"), request.case.stage) == ([], "complete")


def test_a_person_who_signs_up_again_is_not_erased_again(sqlite_api, shop, mart):
    request = erase(sqlite_api)
    shop.run(f"{SIGN_UP.format('Ada', ADA)}; INSERT INTO orders VALUES (13, 4, 5)")
    mart.run(f"INSERT INTO contacts VALUES (4, '{ADA}', 0), (1, '{ADA}', 7); INSERT INTO newsletter VALUES ('{ADA}')")
    sqlite_api.send(contacts_run(shop, mart), newsletter_run(shop, mart))
    carry_on(sqlite_api)
    request.resume()
    assert (shop.ids("customers"), shop.ids("orders")) == ([2, 3, 4], [12, 13])
    assert contacts(mart) == [(2, BEN), (3, CLEO), (4, ADA)]  # but the old account's row has gone again
    assert (ADA,) in mart.rows("SELECT address FROM newsletter")
    assert request.case.stage == "complete"
    assert any("in use" in it or "into use" in it for it in request.outcomes[-1].unexamined)
    assert any("left alone" in it.summary for it in notices(sqlite_api, "privacy.attention"))


def test_whoever_is_given_the_old_key_keeps_their_rows(sqlite_api, shop, mart):
    request = erase(sqlite_api, CLEO)
    shop.run(f"{SIGN_UP.format('Dan', DAN)}; INSERT INTO orders VALUES (13, 3, 5)")
    shop.run("INSERT INTO order_lines VALUES (104, 13, 1)")
    mart.run(f"INSERT INTO contacts VALUES (3, '{DAN}', 0), (3, '{CLEO}', 9)")
    assert shop.rows("SELECT id FROM customers WHERE email = ?", DAN) == [(3,)]
    request.resume()
    assert (shop.ids("customers"), 13 in shop.ids("orders"), 104 in shop.ids("order_lines")) == ([1, 2, 3], True, True)
    assert contacts(mart) == [(1, ADA), (2, BEN), (3, DAN)]
    shop.run("DELETE FROM customers WHERE id = 3")  # the key stays suspect when its new holder has left
    request.resume()
    assert (13 in shop.ids("orders"), (3, DAN) in contacts(mart)) == (True, True)


def test_a_reused_order_number_is_not_the_persons_order(sqlite_api, shop):
    request = erase(sqlite_api, BEN)
    shop.run("INSERT INTO orders (customer_id) VALUES (3); INSERT INTO order_lines (order_id) VALUES (12)")
    request.resume()
    assert (shop.ids("orders"), shop.ids("order_lines")) == ([10, 11, 12], [100, 101, 102, 103])
    assert request.case.stage == "complete"


def test_the_same_address_under_the_same_key_is_left_to_a_person_unless_the_row_is_the_same(sqlite_api, shop):
    (row,) = shop.rows("SELECT * FROM customers WHERE id = 3")
    request = erase(sqlite_api, CLEO)
    shop.run(f"INSERT INTO customers VALUES {row}")
    request.resume()
    assert (shop.ids("customers"), request.case.reopenings) == ([1, 2], 1)
    shop.run(f"{SIGN_UP.format('Cleopatra', CLEO)}; INSERT INTO orders VALUES (13, 3, 5)")
    for _ in range(2):
        request.resume()
        assert (shop.ids("customers"), 13 in shop.ids("orders")) == ([1, 2, 3], True)
        assert request.states()["customers"] == "manual"


def test_a_copy_that_was_down_while_the_key_changed_hands(sqlite_api, shop, tmp_path):
    late = Shop(tmp_path / "late.db", "CREATE TABLE visits (who INTEGER); INSERT INTO visits VALUES (3)")
    sqlite_api.send(copy_event(shop, late.scanned_by(sqlite_api), "visits", who="id"))
    request = approve_only(sqlite_api, CLEO)
    away = late.path.rename(tmp_path / "away")
    carry_on(sqlite_api)
    away.rename(late.path)
    shop.run(SIGN_UP.format("Dan", DAN))
    late.run("INSERT INTO visits VALUES (3)")
    request.resume()
    assert (request.states()["visits"], late.rows("SELECT who FROM visits")) == ("manual", [(3,), (3,)])


def test_a_copy_is_left_alone_while_the_table_of_its_keys_cannot_be_read(sqlite_api, shop, mart):
    erase(sqlite_api, CLEO)
    shop.run(SIGN_UP.format("Cleo", CLEO))
    mart.run(f"INSERT INTO newsletter VALUES ('{CLEO}')")
    shop.path.unlink()
    sqlite_api.send(newsletter_run(shop, mart))
    carry_on(sqlite_api)
    assert (CLEO,) in mart.rows("SELECT address FROM newsletter")
