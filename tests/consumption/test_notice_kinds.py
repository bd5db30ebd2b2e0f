"""Kinds of notice are a closed list; and tasks are a viewer's own by the names that notices reach them by."""

import re

import pytest

from dyeline.consumption.notifications import assignments
from dyeline.consumption.notifications.interests import is_of_kind
from tests.support.needs import ROOT


@pytest.mark.parametrize(
    ("kind", "hint"), [("run.faild", "'run.failed'"), ("ru", "'run'"), ("schemas", "'schema'"), ("zzz", "asset, audit")]
)
def test_a_misspelt_kind_is_refused_with_the_nearest(sqlite_api, kind, hint):
    for refused in (
        sqlite_api.raw("POST", "subscriptions", {"watch": "owned", "kinds": ["task", kind]}),
        sqlite_api.raw("GET", "inbox", kind=kind),
    ):
        assert refused.status_code == 422
        assert repr(kind) in refused.json()["detail"]
        assert hint in refused.json()["hint"]
    assert sqlite_api.get("subscriptions")["items"] == []


def test_the_documented_kinds_are_those_that_can_be_subscribed_to(sqlite_api):
    section = (ROOT / "docs" / "notifications.md").read_text().split("## Kinds of notice")[1].split("\n## ")[0]
    documented = set(re.findall(r"`(\w+\.\w+)`", section))
    assert {it["kind"] for it in sqlite_api.get("notice-kinds")["items"]} == documented
    made = sqlite_api.call("POST", "subscriptions", {"watch": "owned", "kinds": [*documented]})
    assert made["kinds"] == sorted(documented)


def test_a_family_is_a_whole_first_part():
    assert [is_of_kind("run.failed", [it]) for it in ("run", "run.failed", "ru")] == [True, True, False]


def test_my_tasks_are_those_of_my_name_groups_and_teams(sqlite_api, monkeypatch):
    monkeypatch.setattr(assignments, "_CHUNK", 2)
    sqlite_api.call("PUT", "users/ada", {"groups": ["analysts"]})
    sqlite_api.call("PUT", "owners/team:sales", {"members": ["group:analysts"]})
    for assignee in ("user:Ada", "bob", "", "adam", "group:analysts", "team:other", "team:sales"):
        last = sqlite_api.call("POST", "tasks", {"title": "Look", "assignee": assignee})
    sqlite_api.call("PATCH", f"tasks/{last['id']}", {"state": "done"})
    ada = sqlite_api.with_token("read", user="ada")

    def mine(**parameters):
        return [task["assignee"] for task in ada.get("tasks", mine=True, **parameters)["items"]]

    assert mine() == ["team:sales", "group:analysts", "user:Ada"]
    assert mine(state="done") == ["team:sales"]
    assert mine(cursor=ada.get("tasks", mine=True, limit=2)["next"]) == ["user:Ada"]
