"""A shop whose rows have times, and short ways to put rules and holds on it."""

from datetime import UTC, datetime, timedelta

from tests.support.privacy import ADA, BEN, CLEO, Shop, runtime_of

OLD, NEW = (f"{datetime.now(UTC) - timedelta(days=days):%Y-%m-%d %H:%M:%S}" for days in (400, 2))

# Visits 1 and 2 are old, 3 is new, and 4 has no time. Ada's order and one of Ben's are old.
TIMED_SHOP = f"""
CREATE TABLE customers (id INTEGER PRIMARY KEY, email TEXT, plan TEXT, created_at TIMESTAMP);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER NOT NULL REFERENCES customers, created_at TIMESTAMP);
CREATE TABLE visits (id INTEGER PRIMARY KEY, email TEXT, page TEXT, created_at TIMESTAMP);
INSERT INTO customers VALUES (1, '{ADA}', 'gold', '{OLD}'), (2, '{BEN}', 'free', '{OLD}'),
    (3, '{CLEO}', 'free', '{NEW}');
INSERT INTO orders VALUES (10, 1, '{OLD}'), (11, 2, '{OLD}'), (12, 3, '{NEW}');
INSERT INTO visits VALUES (1, '{ADA.upper()}', '/a', '{OLD}'), (2, '{BEN}', '/old-page-of-ben', '{OLD}'),
    (3, '{BEN}', '/c', '{NEW}'), (4, '{CLEO}', '/d', NULL);
"""


class Company(Shop):
    def __init__(self, api, folder, more=""):
        super().__init__(folder / "shop.db", TIMED_SHOP + more)
        self.api = api
        self.scanned_by(api)

    def id_of(self, table):
        return self.api.get("assets/named", name=table)["id"]

    def tag(self, tag, *tables, **column):
        for table in tables:
            self.api.call("PUT", f"assets/{self.id_of(table)}/tags/{tag}", **column)

    def rule(self, table=None, *, enabled=True, **terms):
        usual = {
            "asset": table and self.id_of(table),
            "action": "delete",
            "after_days": 30,
            "time_column": "created_at",
        }
        rule = self.api.call("PUT", "privacy/retention/rules/old", usual | terms)
        return self.api.call("PUT", "privacy/retention/rules/old/enabled") if enabled else rule

    def sweep(self, **options):
        """Each dataset's result, by the last part of its name."""
        run = self.api.call("POST", "privacy/retention/rules/old/runs", **options)
        return {it["asset"]["name"].rpartition(".")[2]: it for it in run["datasets"]}

    def hold(self, person=None, *tables, **more):
        return place_hold(self.api, person, assets=[self.id_of(it) for it in tables], **more)


def emails(*addresses):
    return [{"kind": "email", "value": it} for it in addresses if it]


def place_hold(api, person=None, **more):
    return api.call("POST", "privacy/holds", {"reason": "Matter 42", "identifiers": emails(person), **more})


def release(api, hold):
    return api.call("POST", f"privacy/holds/{hold['id']}/release", {"note": "settled"})


def recorded(api, sql):
    with runtime_of(api).store.records.read() as tx:
        return tx.values(sql)


def files_holding(folder, text):
    return [it.name for it in folder.rglob("*") if it.is_file() and text.lower().encode() in it.read_bytes().lower()]
