"""Plans within one database: roots, foreign keys, and whose row is whose."""

import sqlite3
from contextlib import closing

import pytest

from dyeline.governance.privacy import stores
from dyeline.governance.privacy.planning.ordering import in_order
from tests.support.privacy import ADA, AGENT, BEN, CLEO, SHOP, Shop, carry_out, outline, plan_for, scanned_shop, step_on

ADAS = {"customers": ("delete", 1), "orders": ("delete", 2), "order_lines": ("delete", 3)}


def shop_with(api, tmp_path, more):
    return Shop(tmp_path / "shop.db", SHOP + more).scanned_by(api)


def test_a_scan_is_enough(api, tmp_path):
    shop = scanned_shop(api, tmp_path)
    before = shop.path.read_bytes()
    plan = plan_for(api, ADA.upper())
    assert list(outline(plan).items()) == list(ADAS.items())[::-1]
    assert (plan.gaps, plan.traces, shop.path.read_bytes()) == ((), (ADA,), before)
    lines, orders, customers = plan.steps
    assert (orders.comes_from, orders.after) == ((customers.asset,), (lines.asset,))
    assert ADA not in f"{plan!r} {[(it.found_by, repr(it.rows)) for it in plan.steps]}".lower()

    assert plan_for(api).digest == plan.digest != plan_for(api, BEN).digest
    shop.run("INSERT INTO orders VALUES (13, 2, 1)")
    assert plan_for(api).digest == plan.digest != plan_for(api, purge_now=True).digest
    shop.run("INSERT INTO orders VALUES (14, 1, 1)")
    assert plan_for(api).digest != plan.digest


def test_someone_who_is_nowhere_is_looked_for_in_the_history_of_each_root(sqlite_api, tmp_path):
    scanned_shop(sqlite_api, tmp_path)
    assert outline(plan_for(sqlite_api, "no.one@example.org")) == {"agents": ("delete", 0), "customers": ("delete", 0)}
    assert outline(plan_for(sqlite_api, CLEO)) == {"customers": ("delete", 1), "orders": ("delete", 0)}
    assert "no column is known" in plan_for(sqlite_api, "X123", "passport").gaps[0]


# What is added to the shop, who is erased, and then what queries should give.
CASES = {
    "an agent leaves their customers, and those they managed": (
        """ALTER TABLE agents ADD reports_to INTEGER REFERENCES agents; UPDATE agents SET reports_to = 1 WHERE id = 2;
        CREATE TABLE payslips (id INTEGER PRIMARY KEY, agent_id INTEGER REFERENCES agents);
        CREATE TABLE tickets (id INTEGER PRIMARY KEY, customer_id REFERENCES customers, agent_id REFERENCES agents);
        CREATE TABLE sales (id INTEGER PRIMARY KEY, agent_id INTEGER REFERENCES agents);
        CREATE TABLE stores (id INTEGER PRIMARY KEY, manager_id INTEGER REFERENCES agents);
        INSERT INTO payslips VALUES (1, 1), (2, 2); INSERT INTO tickets VALUES (1, 1, 1), (2, 3, 2);
        INSERT INTO sales VALUES (1, 1); INSERT INTO stores VALUES (1, 1);""",
        AGENT,
        {
            "id, reports_to FROM agents": [(2, None)],
            "id, agent_id FROM customers": [(1, None), (2, None), (3, 2)],
            "count(*) FROM order_lines": [(4,)],
            "* FROM payslips": [(2, 2)],
            "* FROM tickets": [(1, 1, None), (2, 3, 2)],
            "* FROM sales": [(1, None)],
            "* FROM stores": [(1, None)],
        },
    ),
    "an address in another's row goes from that column alone": (
        f"""ALTER TABLE customers ADD referred_by_email TEXT; ALTER TABLE customers ADD email2 TEXT;
        UPDATE customers SET referred_by_email = '{ADA}', email2 = 'b@example.org' WHERE id = 2;
        UPDATE customers SET referred_by_email = '{BEN}', email2 = '{ADA}' WHERE id = 3;
        CREATE TABLE messages (id INTEGER PRIMARY KEY, sender_email TEXT, recipient_email TEXT);
        INSERT INTO messages VALUES (1, '{ADA}', '{BEN}'), (2, '{CLEO}', '{ADA}');
        CREATE TABLE suppliers (id INTEGER PRIMARY KEY, contact_email TEXT);
        INSERT INTO suppliers VALUES (1, '{ADA}');""",
        ADA,
        {
            "id, referred_by_email, email2 FROM customers": [(2, None, "b@example.org"), (3, BEN, None)],
            "id FROM orders": [(12,)],
            "* FROM messages": [(1, None, BEN), (2, CLEO, None)],
            "* FROM suppliers": [(1, None)],
        },
    ),
    "another's order that was sent to them stays, and a guest's order goes": (
        f"""CREATE TABLE bookings (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers, email TEXT);
        CREATE TABLE seats (id INTEGER PRIMARY KEY, booking_id INTEGER REFERENCES bookings);
        INSERT INTO bookings VALUES (1, 1, '{ADA}'), (2, 2, '{ADA}'), (3, NULL, '{ADA}'), (4, 2, '{BEN}');
        INSERT INTO seats VALUES (1, 1), (2, 2), (3, 3), (4, 4);""",
        ADA,
        {"* FROM bookings": [(2, 2, None), (4, 2, BEN)], "id FROM seats": [(2,), (4,)]},
    ),
    "another's reply to their review stays": (
        """CREATE TABLE reviews (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers);
        CREATE TABLE comments (id INTEGER PRIMARY KEY, review_id INTEGER REFERENCES reviews,
            customer_id INTEGER REFERENCES customers);
        INSERT INTO reviews VALUES (1, 1), (2, 2); INSERT INTO comments VALUES (1, 1, 1), (2, 1, 2), (3, 2, 1);""",
        ADA,
        {"* FROM reviews": [(2, 2)], "* FROM comments": [(2, None, 2)]},
    ),
    "composite keys, a profile, and a shared home": (
        """CREATE TABLE homes (id INTEGER PRIMARY KEY, street TEXT); INSERT INTO homes VALUES (1, '1 High Street');
        ALTER TABLE customers ADD home_id INTEGER REFERENCES homes; UPDATE customers SET home_id = 1;
        CREATE TABLE customer_profiles (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers, birth_date);
        CREATE TABLE carts (region TEXT, number INTEGER, customer_id REFERENCES customers,
            PRIMARY KEY (region, number));
        CREATE TABLE picks (region TEXT, number INTEGER, FOREIGN KEY (region, number) REFERENCES carts);
        INSERT INTO customer_profiles VALUES (1, 2, NULL), (2, 1, NULL);
        INSERT INTO carts VALUES ('eu', 1, 1), ('us', 2, 1), ('eu', 2, 2);
        INSERT INTO picks VALUES ('eu', 1), ('us', 2), ('eu', 2);""",
        ADA,
        {"id FROM homes": [(1,)], "id FROM customer_profiles": [(1,)], "* FROM picks": [("eu", 2)]},
    ),
    "a tiny table in another language": (
        f"""CREATE TABLE kunden (nr INTEGER, EMailAdresse TEXT);
        INSERT INTO kunden VALUES (1, ' {ADA.upper()}'), (2, '');""",
        ADA,
        {"nr FROM kunden": [(2,)], "id FROM customers": [(2,), (3,)]},
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_no_one_else_loses_a_row(sqlite_api, tmp_path, case):
    more, person, expected = CASES[case]
    shop = shop_with(sqlite_api, tmp_path, more)
    plan = plan_for(sqlite_api, person)
    assert [(it.name, it.obstacle, it.review) for it in plan.steps if it.obstacle or it.review] == []
    carry_out(sqlite_api, plan)
    assert {query: shop.rows(f"SELECT {query} ORDER BY 1") for query in expected} == expected
    assert shop.rows("PRAGMA foreign_key_check") == []


def test_large_and_shared_matches_stop_for_review(sqlite_api, tmp_path):
    shop = shop_with(sqlite_api, tmp_path, "CREATE TABLE logins (email TEXT);")
    with closing(sqlite3.connect(shop.path)) as db, db:
        db.executemany("INSERT INTO customers (email) VALUES (?)", [("none@example.org",)] * 11)
        db.executemany("INSERT INTO logins VALUES (?)", [(BEN,)] * 400 + [(ADA,)] * 60)
    assert "11 rows of a table of people" in step_on(plan_for(sqlite_api, "none@example.org"), "customers").review
    assert "400 of its 460 rows" in step_on(plan_for(sqlite_api, BEN), "logins").review
    assert [it.review for it in plan_for(sqlite_api).steps] == [None] * 4
    assert "share this identifier" in step_on(plan_for(sqlite_api, "+442079460001", "phone"), "customers").review
    assert outline(plan_for(sqlite_api, "+442079460003", "phone"))["customers"] == ("delete", 1)


def test_an_address_inside_text_is_a_manual_step(sqlite_api, tmp_path):
    shop = shop_with(sqlite_api, tmp_path, f"CREATE TABLE memos (body TEXT); INSERT INTO memos VALUES ('Ask {ADA}!');")
    sqlite_api.call("PUT", f"assets/{shop.asset(sqlite_api, 'memos')['id']}/tags/pii.embedded", column="body")
    assert outline(plan_for(sqlite_api)) == ADAS | {"memos": ("manual", 1)}
    assert "memos" not in outline(plan_for(sqlite_api, BEN))


def test_a_store_that_is_down_is_tried_once_and_taken_up_later(sqlite_api, tmp_path, monkeypatch):
    shop, opened, real = scanned_shop(sqlite_api, tmp_path), [], stores.Stores.open
    monkeypatch.setattr(stores.Stores, "open", lambda *given: opened.append(given) or real(*given))
    away = shop.path.rename(tmp_path / "away")
    down = plan_for(sqlite_api)
    assert len(opened) == 1
    assert outline(down) == dict.fromkeys(("agents", *ADAS), ("not covered", None))
    assert "keys that lead on from there are missing" in down.gaps[0]
    away.rename(shop.path)
    assert outline(plan_for(sqlite_api, earlier=down)) == ADAS


def test_planning_again_remembers_keys_but_never_takes_a_newcomers(sqlite_api, tmp_path):
    shop = scanned_shop(sqlite_api, tmp_path)
    carry_out(sqlite_api, first := plan_for(sqlite_api))
    shop.run("INSERT INTO orders VALUES (20, 1, 1); INSERT INTO order_lines VALUES (200, 20, 1), (201, 10, 1)")
    late = plan_for(sqlite_api, earlier=first)
    assert outline(late) == {"customers": ("delete", 0), "orders": ("delete", 1), "order_lines": ("delete", 2)}

    # She signs up again, and Ben's next order gets a number that was hers.
    shop.run(f"""INSERT INTO customers (id, email) VALUES (4, '{ADA}');
        INSERT INTO orders VALUES (21, 4, 1), (11, 2, 1); INSERT INTO order_lines VALUES (202, 21, 1), (203, 11, 1)""")
    carry_out(sqlite_api, plan_for(sqlite_api, earlier=late))
    assert [shop.ids(it) for it in ADAS] == [[2, 3, 4], [11, 12, 21], [103, 202, 203]]


def test_in_a_cycle_a_source_gives_way_before_a_child():
    children = {0: set(), 1: {2}, 2: set(), 3: set()}
    sources = {0: {1}, 1: set(), 2: {1}, 3: set()}
    assert list(in_order(children, sources).items()) == [(3, []), (2, []), (1, [2]), (0, [1])]


def test_rows_that_others_must_refer_to_stay(sqlite_api, tmp_path):
    more = """CREATE TABLE posts (id INTEGER PRIMARY KEY, customer_id INTEGER NOT NULL REFERENCES customers);
        CREATE TABLE comments (post_id INTEGER NOT NULL REFERENCES posts, customer_id INTEGER REFERENCES customers);
        CREATE TABLE stores (id INTEGER PRIMARY KEY, manager_id INTEGER NOT NULL REFERENCES agents);
        INSERT INTO posts VALUES (1, 1), (2, 2); INSERT INTO comments VALUES (1, 2), (2, 1);
        INSERT INTO stores VALUES (1, 1);"""
    shop = shop_with(sqlite_api, tmp_path, more)
    carry_out(sqlite_api, plan := plan_for(sqlite_api))
    assert outline(plan) == ADAS | {"customers": ("anonymise", 1), "posts": ("manual", 1), "comments": ("delete", 1)}
    carry_out(sqlite_api, plan_for(sqlite_api, AGENT))
    assert shop.rows("SELECT * FROM comments, stores") == [(1, 2, 1, 1)]
    assert shop.rows("SELECT c.email, a.email FROM customers c, agents a WHERE c.id = 1 AND a.id = 1") == [(None, None)]


def test_an_index_of_a_table_has_no_step_of_its_own(sqlite_api, tmp_path):
    index = """CREATE VIRTUAL TABLE words USING fts5(email, content=customers);
        INSERT INTO words (words) VALUES ('rebuild');"""
    shop_with(sqlite_api, tmp_path, index)
    assert outline(plan_for(sqlite_api)) == ADAS


def test_an_address_that_the_sample_missed_is_not_passed_over(sqlite_api, tmp_path):
    more = "CREATE TABLE logins (who TEXT); CREATE TABLE visits (who TEXT);"
    shop = shop_with(sqlite_api, tmp_path, more)
    shop.run(f"INSERT INTO logins VALUES ('guest'), ('{ADA}'); INSERT INTO visits VALUES ('n{ADA}')")
    assert outline(plan_for(sqlite_api)) == ADAS | {"logins": ("manual", 1)}
