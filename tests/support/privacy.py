"""A small shop in SQLite, whose customers can be erased."""

import sqlite3
from contextlib import closing

from dyeline.governance.privacy.identifiers import identifier

ADA, BEN, CLEO = "ada.lovelace@example.org", "ben.okafor@example.org", "cleo.marsh@example.org"
AGENT = "sam.rivera@example.org"  # supports Ada and Ben

# Ada has two orders of three lines in all, Ben one of one, and Cleo none. Ben shares her telephone.
SHOP = f"""
CREATE TABLE agents (id INTEGER PRIMARY KEY, first_name TEXT, last_name TEXT, email TEXT);
CREATE TABLE customers (
    id INTEGER PRIMARY KEY, first_name TEXT, last_name TEXT, email TEXT, phone TEXT, agent_id INTEGER REFERENCES agents
);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER NOT NULL REFERENCES customers, total REAL);
CREATE TABLE order_lines (id INTEGER PRIMARY KEY, order_id INTEGER NOT NULL REFERENCES orders, quantity INTEGER);
INSERT INTO agents VALUES (1, 'Sam', 'Rivera', '{AGENT}'), (2, 'Tina', 'Vogel', 'tina.vogel@example.org');
INSERT INTO customers VALUES (1, 'Ada', 'Lovelace', 'Ada.Lovelace@example.org', '+44 20 7946 0001', 1),
    (2, 'Ben', 'Okafor', '{BEN}', '+44 20 7946 0001', 1), (3, 'Cleo', 'Marsh', '{CLEO}', '+44 20 7946 0003', 2);
INSERT INTO orders VALUES (10, 1, 25.0), (11, 1, 12.5), (12, 2, 99.0);
INSERT INTO order_lines VALUES (100, 10, 1), (101, 10, 2), (102, 11, 1), (103, 12, 4);
"""


class Shop:
    """A SQLite file. `script` makes any other database in the same way."""

    def __init__(self, path, script=SHOP):
        self.path, self.url = path, f"sqlite:///{path}"
        self.namespace = f"sqlite://{path}"
        self.run(script)

    def run(self, script):
        with closing(sqlite3.connect(self.path)) as db:
            db.executescript(script)

    def rows(self, sql, *values):
        with closing(sqlite3.connect(self.path)) as db:
            return db.execute(sql, values).fetchall()

    def ids(self, table):
        return [row[0] for row in self.rows(f"SELECT id FROM {table} ORDER BY id")]

    def scanned_by(self, api):
        api.call("POST", "sources", {"url": self.url})
        return self


def scanned_shop(api, folder):
    return Shop(folder / "shop.db").scanned_by(api)


def runtime_of(api):
    """Of an API in this process."""
    return api.http._transport._inner.app.state.runtime


def plan_for(api, value=ADA, kind="email", **options):
    return runtime_of(api).privacy.planner.plan([identifier(kind, value)], **options)
