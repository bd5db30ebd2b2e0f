"""Erasures that are driven through the API, in the shop of `privacy.py`."""

import time
import uuid
from datetime import timedelta
from types import SimpleNamespace
from unittest.mock import patch

from dyeline.governance.privacy import holding
from dyeline.governance.privacy.cases import case_with_id, outcomes_of, secrets_of
from dyeline.governance.privacy.planning import planner
from dyeline.governance.privacy.planning.rules import Rules
from dyeline.governance.privacy.stores import Stores
from dyeline.model import times
from dyeline.model.times import format_time, now
from dyeline.model.viewer import ADMINISTRATOR
from tests.support.events import column_lineage, dataset, field, run
from tests.support.privacy import ADA, BEN, CLEO, Shop, runtime_of


class Request:
    def __init__(self, api, request_id):
        self.api, self.id = api, request_id

    def run(self):
        return self.api.get(f"privacy/requests/{self.id}/run")

    def steps(self):
        return {it["name"].rpartition(".")[2]: it for it in self.run()["steps"]}

    def states(self):
        return {name: it["state"] for name, it in self.steps().items()}

    def resume(self, **options):
        return self.api.call("POST", f"privacy/requests/{self.id}/run", options)

    def step_path(self, table):
        return f"privacy/requests/{self.id}/steps/{self.steps()[table]['asset']}"

    def _stored(self, read):
        with runtime_of(self.api).store.records.read() as tx:
            return read(tx, self.id)

    case = property(lambda self: self._stored(case_with_id))
    outcomes = property(lambda self: self._stored(outcomes_of))
    secrets = property(lambda self: self._stored(secrets_of))


def erase(api, address=ADA, **options):
    body = {"identifiers": [{"kind": "email", "value": address}], **options}
    return Request(api, api.call("POST", "privacy/erasures", body)["id"])


def approve_only(api, address=ADA):
    """As on a server whose worker has yet to take it up."""
    with patch.object(runtime_of(api).privacy, "get_going"):
        return erase(api, address)


def copy_event(source, target, table, when=None, **columns):
    """A run that wrote `table` of one database from the customers of another. `when` is a time; by default, now."""
    lineage = column_lineage(**{to: field(f"customers.{of}", namespace=source.namespace) for to, of in columns.items()})
    written = dataset(table, target.namespace, columnLineage=lineage)
    event = run(f"copy.{table}", 1, [dataset("customers", source.namespace)], [written], run_id=str(uuid.uuid4()))
    return event | {"eventTime": when or format_time(now())}


def mart_beside(api, shop):
    """A second database, with a copy that has the customers' keys and one that has only their addresses."""
    script = f"""
        CREATE TABLE contacts (customer_id INTEGER, email TEXT, score INTEGER);
        CREATE TABLE newsletter (address TEXT);
        INSERT INTO contacts VALUES (1, '{ADA}', 7), (2, '{BEN}', 8), (3, '{CLEO}', 9);
        INSERT INTO newsletter VALUES ('{ADA}'), ('{BEN}'), ('{CLEO}');"""
    mart = Shop(shop.path.with_name("mart.db"), script).scanned_by(api)
    api.send(contacts_run(shop, mart), newsletter_run(shop, mart))
    return mart


def contacts_run(shop, mart, when=None):
    return copy_event(shop, mart, "contacts", when, customer_id="id", email="email")


def newsletter_run(shop, mart):
    return copy_event(shop, mart, "newsletter", address="email")


def carry_on(api):
    """What a server's workers do unasked."""
    runtime_of(api).privacy.get_going()


def hold(api, **scope):
    with runtime_of(api).store.records.write() as tx:
        return holding.place(tx, ADMINISTRATOR, holding.Order("Case 17", **scope))


def release(api, placed):
    with runtime_of(api).store.records.write() as tx:
        holding.release(tx, ADMINISTRATOR, placed.id, "")
    carry_on(api)


def set_rules(monkeypatch, *treatments, **more):
    monkeypatch.setattr(planner, "rules_in_force", lambda _: Rules(datasets=treatments, **more))


class Clock:
    """Dyeline's time, which can be moved on."""

    def __init__(self, monkeypatch):
        self._ahead = 0
        monkeypatch.setattr(times, "time", SimpleNamespace(time_ns=lambda: time.time_ns() + self._ahead))

    def advance(self, **span):
        self._ahead += int(timedelta(**span).total_seconds() * 1e9)


class Spy:
    """Stands between the saga and the real erasers. `instead[table, method]` is called with the real method first."""

    def __init__(self, monkeypatch):
        self.calls, self.instead = [], {}
        real_open = Stores.open
        monkeypatch.setattr(Stores, "open", lambda *args: _Watched(self, real_open(*args), args[2].name))

    def tables(self, method):
        return [table for table, called in self.calls if called == method]


class _Watched:
    def __init__(self, spy, real, table):
        self._spy, self._real, self._table = spy, real, table

    def __getattr__(self, method):
        real = getattr(self._real, method)

        def call(*arguments, **options):
            self._spy.calls.append((self._table, method))
            stand_in = self._spy.instead.get((self._table, method))
            return stand_in(real, *arguments, **options) if stand_in else real(*arguments, **options)

        return call if callable(real) else real
