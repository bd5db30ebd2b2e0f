"""Backups keep an erased person for a while, and a restore brings them back."""

import json

import pytest

from dyeline.cli.session import Session
from dyeline.client.connection import Connection
from dyeline.model.times import DAY, format_time, now
from tests.governance.stewardship.estate import command_in
from tests.support.privacy import BEN, scanned_shop
from tests.support.sagas import Clock, carry_on, erase


def register(api, days, **more):
    (source,) = api.get("sources")["items"]
    backup = {"source": source["name"], "expires_at": format_time(now() + days * DAY)}
    return api.raw("POST", "privacy/backups", backup | more)


def not_examined(api, request):
    datasets = api.get(f"privacy/requests/{request.id}/certificate")["datasets"]
    return [it for it in datasets[-1]["not_examined"] if "backups" in it]


def test_secrets_outlive_the_lookback_for_as_long_as_a_backup_does(api, tmp_path, monkeypatch):
    shop, clock = scanned_shop(api, tmp_path), Clock(monkeypatch)
    copy, backup = shop.path.read_bytes(), register(api, 90).json()
    request = erase(api)
    register(api, 400)  # taken afterwards, so it holds nothing of hers
    assert not_examined(api, request) == [f"registered backups of its source, until {backup['expires_at']}"]
    clock.advance(days=80)
    carry_on(api)
    shop.path.write_bytes(copy)
    assert api.call("POST", "privacy/replays", {"backup": backup["id"]}) == {
        "requests": [request.id],
        "unreplayable": [],
    }
    assert (shop.ids("customers"), shop.ids("order_lines"), request.case.stage) == ([2, 3], [103], "complete")
    clock.advance(days=400)
    carry_on(api)
    assert (request.secrets, not_examined(api, request)) == (None, [])
    assert api.call("POST", "privacy/replays", {"since": "2020-01-01"}) == {
        "requests": [],
        "unreplayable": [request.id],
    }


def test_the_commands_replay_only_what_was_erased_since(sqlite_api, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(Session, "server", Connection(sqlite_api.http))
    dyeline, shop = command_in(tmp_path, capsys), scanned_shop(sqlite_api, tmp_path)
    (source,), ben = sqlite_api.get("sources")["items"], erase(sqlite_api, BEN)
    added = json.loads(dyeline("privacy", "backup", "add", source["name"], "--expires", "35d", "--json").out)
    shop.run("UPDATE customers SET phone = NULL")
    older = shop.path.read_bytes()
    shop.run("UPDATE customers SET phone = '1'")
    ada = erase(sqlite_api)
    shop.path.write_bytes(older)  # in which her row is not quite the one that was erased
    result = dyeline("privacy", "replay", "--since", added["taken_at"], "--source", source["name"])
    assert (result.status, ada.id in result.out, ben.id in result.out, shop.ids("customers")) == (0, True, False, [3])
    assert added["id"] in dyeline("privacy", "backup", "list").out.replace("\n", "")
    assert dyeline("privacy", "backup", "remove", added["id"]).status == 0
    assert (dyeline("privacy", "resume", ada.id).status, dyeline("privacy", "replay").status) == (0, 2)
    assert dyeline("privacy", "step", "attest", ada.id, "orders").status == 2


@pytest.mark.parametrize(
    ("fields", "status"),
    [({"taken_at": "2999-01-01"}, 422), ({"expires_at": "2001-01-01"}, 422), ({"source": "x"}, 404)],
)
def test_a_backup_that_cannot_be_is_refused(sqlite_api, tmp_path, fields, status):
    scanned_shop(sqlite_api, tmp_path)
    assert register(sqlite_api, 1, **fields).status_code == status
    assert sqlite_api.get("privacy/backups")["items"] == []
