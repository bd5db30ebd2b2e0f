"""Real HTTP and SMTP receivers, and an installation that sends notices to them."""

import socket
from contextlib import closing

import pytest
from aiosmtpd.controller import Controller

from dyeline.consumption.notifications import courier
from dyeline.consumption.notifications.deliveries import route
from dyeline.consumption.notifications.matching import Matcher
from dyeline.graph.index.index import GraphIndex
from dyeline.model.times import SECOND, now
from dyeline.store.folder import DataFolder
from dyeline.store.notices import Notice, post
from dyeline.store.store import open_store
from tests.support.events import dataset, run
from tests.support.receiver import Receiver


@pytest.fixture
def receiver(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with Receiver() as server:
        yield server
        server.released.set()
        server.shutdown()


@pytest.fixture
def mailbox():
    """The URL of an SMTP server, and the envelopes that reach it."""
    envelopes = []

    class Handler:
        async def handle_DATA(self, server, session, envelope):  # noqa: N802 - aiosmtpd's name
            envelopes.append(envelope)
            return "250 OK"

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = Controller(Handler(), "127.0.0.1", port)
    server.start()
    yield f"mailto://127.0.0.1:{port}?from=dyeline@example.test&to=team@example.test", envelopes
    server.stop()


class Office:
    """The server's background work, step by step, over the chain raw → orders → report and a table apart."""

    def __init__(self, api, store, folder, receiver):
        self.api, self.store, self.receiver = api, store, receiver
        self.matcher = Matcher(store, GraphIndex(store.projections, folder.snapshot))
        self.courier = courier.Courier(store, self.matcher)
        owned = dataset("orders", ownership={"owners": [{"name": "team:Sales"}]})
        api.send(run("a", 1, ["raw"], [owned]), run("b", 1, ["orders"], ["report"]), run("c", 1, [], ["apart"]))
        self.ids = {item["name"]: item["id"] for item in api.get("assets")["items"]}

    def hook(self, name, **more):
        return self.api.call("PUT", f"destinations/{name}", {"url": f"{self.receiver.url}/{name}", **more})

    def reader(self, user, *groups, **limits):
        self.api.call("PUT", f"users/{user}", {"groups": groups})
        return self.api.with_token("read", user=user, **limits)

    def subscribe(self, who, asset=None, **more):
        return who.call("POST", "subscriptions", {"asset": self.ids.get(asset), **more})

    def post(self, summary, asset=None, kind="run.failed", owners=()):
        with self.store.records.write() as tx:
            post(tx, Notice(summary, kind, summary, self.ids.get(asset), owners))

    def route(self):
        while route(self.store.records, self.matcher):
            pass

    def deliver(self):
        self.route()
        for destination in self.api.get("destinations")["items"]:
            while self.courier.deliver_next(destination["name"]):
                pass

    def states(self):
        return [item["state"] for item in self.api.get("deliveries")["items"]]

    def restrict(self, asset, **audience):
        self.api.call("PUT", f"assets/{self.ids[asset]}/visibility", audience)


@pytest.fixture
def office(api, tmp_path, db, receiver):
    with closing(open_store(folder := DataFolder(tmp_path / "data"), db)) as store:
        yield Office(api, store, folder, receiver)


@pytest.fixture
def pass_time(monkeypatch):
    """Moves the courier's clock on by so many seconds."""
    ahead = []
    monkeypatch.setattr(courier, "now", lambda: now() + int(sum(ahead) * SECOND))
    return ahead.append
