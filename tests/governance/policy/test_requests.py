"""Access requests and emergency access, judged by the decisions that follow them."""

import json
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from dyeline.cli.main import main
from dyeline.cli.session import Session
from dyeline.client.connection import Connection
from dyeline.model.times import DAY, SECOND, now, parse_time
from tests.support.decisions import column, decide, effect
from tests.support.events import dataset, run, schema
from tests.support.policies import CONTACTS, USERS, guarded_shop, put_policy

EMAIL = column(USERS, "email")
HOUR = 3_600
ON_CALL = '@unmask permit (principal, action, resource) when { context.emergency && principal.region == "eu" };'


def furnished(api):
    """Olga owns USERS through a team within a team."""
    ids = guarded_shop(api)
    api.call("PUT", "owners/core", {"members": ["accounts"]})
    api.call("PUT", "owners/accounts", {"members": ["olga", "support-eu"]})
    api.call("PATCH", f"assets/{ids[USERS]}", {"owners": ["core"]})
    people = {"analyst": "analyst-eu", "scientist": "scientist-us", "support": "support-eu", "owner": "olga"}
    tokens = {name: api.with_token("read", user=user) for name, user in people.items()}
    return SimpleNamespace(api=api, users=ids[USERS], contacts=ids[CONTACTS], **tokens)


@pytest.fixture
def shop(sqlite_api):
    return furnished(sqlite_api)


@pytest.fixture
def wait(monkeypatch):
    """Moves the clock of requests and of decisions ahead."""

    def move(length):
        for module in ("requests", "decider"):
            monkeypatch.setattr(f"dyeline.governance.policy.{module}.now", lambda: now() + length)

    return move


def asking(who, asset, path="access-requests", **fields):
    return who.raw("POST", path, {"asset": asset, "reason": "ticket 41"} | fields)


def ask(who, asset, path="access-requests", **fields):
    response = asking(who, asset, path, **fields)
    assert response.status_code == 201, response.text
    return response.json()


def act(who, request, action, **body):
    return who.raw("POST", f"access-requests/{request['id']}/{action}", body or None)


def listed(who, **filters):
    return [it["id"] for it in who.get("access-requests", **filters)["items"]]


def told(who):
    return [it["kind"] for it in who.get("inbox", kind="access")["items"]]


def test_an_approval_unmasks_one_asset_for_one_user_until_it_is_revoked(api):
    shop = furnished(api)
    request = ask(shop.analyst, shop.users, columns=["EMAIL", "email"])
    assert (request["state"], request["columns"], request["actions"]) == ("pending", ["email"], ["withdraw"])
    assert [(it["name"], it["effect"]) for it in request["outlook"]] == [("email", "allow")]
    assert effect(api, "analyst-eu", EMAIL) == "mask"
    assert listed(shop.owner, view="awaiting") == listed(shop.analyst, view="mine") == [request["id"]]

    approved = act(shop.owner, request, "approve", seconds=HOUR, note="just today").json()
    assert parse_time(approved["until"], "") - parse_time(approved["decided_at"], "") == HOUR * SECOND
    assert decide(api, "analyst-eu", EMAIL)["context"]["policies"] == ["(approved request)"]
    assert effect(api, "analyst-eu", EMAIL) == "allow"
    assert effect(api, "analyst-eu", column(CONTACTS, "address")) == "mask"
    api.call("PUT", "users/other", {"roles": ["analyst"], "region": "eu"})
    assert effect(api, "other", EMAIL) == "mask"

    assert act(shop.owner, request, "revoke").json()["ended_by"] == "olga"
    assert effect(api, "analyst-eu", EMAIL) == "mask"
    revoked, granted, asked = api.get("audit", action="access")["items"]
    assert [it["action"] for it in (asked, granted, revoked)] == ["access.request", "access.approve", "access.revoke"]
    assert (asked["detail"]["reason"], granted["detail"]["until"]) == ("ticket 41", approved["until"])
    assert (told(shop.analyst), told(shop.owner)[-1]) == (["access.decided"] * 2, "access.requested")

    second = ask(shop.scientist, shop.users)
    page = api.get("access-requests", limit=1)
    assert (page["items"][0]["id"], listed(api, cursor=page["next"])) == (second["id"], [request["id"]])


def test_access_covers_only_its_columns_and_their_fields(shop):
    fields = [{"name": "home", "type": "struct", "fields": [{"name": "city", "type": "text"}]}, {"name": "homepage"}]
    shop.api.send(run("load", 2, [], [dataset("people", schema=schema() | {"fields": fields})]))
    people = shop.api.asset("people")["id"]
    shop.api.call("PUT", f"assets/{people}/tags/pii")
    act(shop.api, ask(shop.analyst, people, columns=["home"]), "approve")
    found = [effect(shop.api, "analyst-eu", column("people", it)) for it in ("home", "home.city", "homepage")]
    assert found == ["allow", "allow", "mask"]


def test_access_and_unanswered_requests_expire(shop, wait):
    given, ignored = ask(shop.analyst, shop.users, seconds=HOUR), ask(shop.scientist, shop.users)
    act(shop.owner, given, "approve")
    wait((HOUR - 120) * SECOND)
    assert effect(shop.api, "analyst-eu", EMAIL) == "allow"
    wait(HOUR * SECOND)
    assert effect(shop.api, "analyst-eu", EMAIL) == "mask"
    assert listed(shop.owner, state="expired") == [given["id"]]
    wait(30 * DAY)
    assert act(shop.owner, ignored, "approve").json()["state"] == "expired"
    assert listed(shop.owner, view="awaiting") == []


def test_the_approver_is_told_that_a_forbid_still_denies(shop):
    request = ask(shop.scientist, shop.users)
    warning = "scientist-us is still denied email: a policy forbids it (example)"
    assert shop.owner.get(f"access-requests/{request['id']}")["warnings"] == [warning]
    assert act(shop.owner, request, "approve").json()["warnings"] == [warning]
    assert effect(shop.api, "scientist-us", EMAIL) == "deny"


def test_who_may_decide(shop):
    steward = shop.api.with_token("read", "steward", user="analyst-eu")
    request, owners_own = ask(shop.analyst, shop.users), ask(shop.support, shop.users)
    for who, what, action, status in [
        (shop.analyst, request, "approve", 403),
        (steward, request, "approve", 403),
        (shop.api.with_token("admin", user="analyst-eu"), request, "approve", 403),
        (shop.support, owners_own, "approve", 403),
        (shop.scientist, request, "approve", 404),
        (shop.api.with_token("read"), request, "approve", 404),
        (shop.owner, request, "withdraw", 403),
        (shop.owner, request, "revoke", 409),
        (steward, owners_own, "refuse", 200),
        (shop.owner, owners_own, "approve", 409),
        (shop.analyst, request, "withdraw", 200),
        (shop.owner, request, "approve", 409),
    ]:
        assert act(who, what, action).status_code == status, (action, status)
    assert effect(shop.api, "analyst-eu", EMAIL) == "mask"
    assert (listed(shop.scientist), listed(steward, state="refused")) == ([], [owners_own["id"]])
    assert listed(shop.api.with_token("read", "steward"), view="mine") == []


def test_an_owner_that_a_pipeline_named_decides_nothing(shop):
    shop.api.send(run("load", 2, [], [dataset(CONTACTS, ownership={"owners": [{"name": "olga"}]})]))
    assert shop.api.asset(CONTACTS)["owners"] == ["olga"]
    request = ask(shop.analyst, shop.contacts)
    assert act(shop.owner, request, "approve").status_code == 404
    assert (told(shop.owner), told(shop.api)) == ([], ["access.requested"])


def test_of_two_decisions_at_once_one_stands(shop):
    request = ask(shop.analyst, shop.users)
    with ThreadPoolExecutor(2) as pool:
        answers = pool.map(lambda action: act(shop.owner, request, action).status_code, ["approve", "refuse"])
    assert sorted(answers) == [200, 409]


def test_repeats_are_refused_but_access_can_be_renewed(shop):
    first = ask(shop.analyst, shop.users, columns=["email", "plan"], seconds=HOUR)
    assert asking(shop.analyst, shop.users, columns=["email"]).json()["request"] == first["id"]
    act(shop.owner, first, "approve")
    assert asking(shop.analyst, shop.users, columns=["email"], seconds=60).status_code == 409
    assert asking(shop.analyst, shop.users, columns=["email"], seconds=2 * HOUR).status_code == 201
    assert asking(shop.analyst, shop.users, seconds=60).status_code == 201


def test_a_hidden_asset_hides_its_requests(shop):
    request = ask(shop.analyst, shop.users)
    shop.api.call("PUT", f"assets/{shop.users}/visibility", {"groups": ["finance"]})
    for who in (shop.analyst, shop.owner, shop.api.with_token("read", "steward")):
        assert (listed(who), told(who), act(who, request, "approve").status_code) == ([], [], 404)
    assert asking(shop.scientist, shop.users).status_code == 404
    assert listed(shop.api, asset=shop.users) == [request["id"]]


def test_bad_requests_change_nothing(shop):
    for fields, status in [
        ({"reason": " "}, 422),
        ({"seconds": 0}, 422),
        ({"seconds": True}, 422),
        ({"seconds": 10**30}, 422),
        ({"seconds": 366 * 86_400}, 422),
        ({"column": "email"}, 422),
        ({"columns": ["emial"]}, 404),
        ({"path": "emergency-access", "seconds": 9 * HOUR}, 422),
    ]:
        assert asking(shop.analyst, shop.users, **fields).status_code == status, fields
    assert asking(shop.api, shop.users).status_code == 403
    assert shop.api.raw("GET", "access-requests", cursor="x").status_code == 422
    assert shop.api.get("audit", action="access")["items"] == listed(shop.api) == []
    request = ask(shop.analyst, shop.users, seconds=HOUR, reason="see postgres://app:hunter2@db/shop")
    assert "hunter2" not in request["reason"]
    assert act(shop.owner, request, "approve", seconds=HOUR + 1).json()["field"] == "seconds"


def test_an_emergency_opens_only_what_a_policy_offers(api, wait):
    shop = furnished(api)
    assert asking(shop.analyst, shop.users, "emergency-access").status_code == 409
    put_policy(api, "on-call", ON_CALL)
    for already_reads_or_is_forbidden in (shop.support, shop.scientist):
        assert asking(already_reads_or_is_forbidden, shop.users, "emergency-access").status_code == 409
    assert effect(api, "analyst-eu", EMAIL) == "mask"

    emergency = ask(shop.analyst, shop.users, "emergency-access")
    assert (emergency["emergency"], emergency["seconds"]) == (True, HOUR)
    assert decide(api, "analyst-eu", EMAIL)["context"]["policies"] == ["on-call"]
    assert told(shop.owner) == told(api) == ["access.emergency"]
    assert "ticket 41" not in json.dumps(api.get("inbox", all=True))
    (recorded,) = api.get("audit", action="access")["items"]
    assert (recorded["action"], recorded["detail"]["reason"]) == ("access.emergency", "ticket 41")
    assert asking(shop.analyst, shop.users, "emergency-access").json()["request"] == emergency["id"]

    act(shop.owner, emergency, "revoke")
    assert effect(api, "analyst-eu", EMAIL) == "mask"
    ask(shop.analyst, shop.users, "emergency-access")
    wait(HOUR * SECOND)
    assert effect(api, "analyst-eu", EMAIL) == "mask"


def test_an_emergency_may_open_more_rows_or_need_a_purpose(shop):
    put_policy(
        shop.api,
        "rows",
        """@row_filter("country = :region") permit (principal, action, resource)
        unless { context.emergency && context.purpose == "incident" };""",
    )
    assert asking(shop.support, shop.users, "emergency-access").status_code == 409
    ask(shop.support, shop.users, "emergency-access", purpose="incident")
    filters = [decide(shop.api, "support-eu", EMAIL, purpose=it)["context"]["row_filters"] for it in ("", "incident")]
    assert list(map(len, filters)) == [1, 0]


def test_the_commands(shop, monkeypatch, capsys):

    def dyeline(who, *arguments):
        with monkeypatch.context() as patch:
            patch.setitem(shop.api.http.headers, "Authorization", who.headers["Authorization"])
            patch.setattr(Session, "server", Connection(shop.api.http))
            with pytest.raises(SystemExit) as ended:
                main(["access", *arguments])
        return ended.value.code, "".join(capsys.readouterr())

    put_policy(shop.api, "on-call", ON_CALL)
    asked = ("request", "users", "--reason", "[red]churn", "--column", "email")
    assert dyeline(shop.scientist, *asked, "--for", "soon")[0] == 2
    assert "[red]churn" in dyeline(shop.scientist, *asked, "--for", "2d")[1]
    (first,) = listed(shop.owner)
    assert "scientist-us" in dyeline(shop.owner, "list", "--awaiting", "--asset", "users")[1]
    assert "still denied email" in dyeline(shop.owner, "show", first)[1]
    assert dyeline(shop.scientist, "approve", first)[0] == 3
    assert "approved" in dyeline(shop.owner, "approve", first, "--for", "1h")[1]
    assert "olga: done" in dyeline(shop.owner, "revoke", first, "--note", "done")[1]
    for who, action, state in ((shop.owner, "refuse", "refused"), (shop.scientist, "withdraw", "withdrawn")):
        dyeline(shop.scientist, *asked)
        assert state in dyeline(who, action, listed(shop.owner)[0])[1]
    assert dyeline(shop.analyst, "emergency", "users", "--reason", "outage", "--for", "10m")[0] == 0
    assert effect(shop.api, "analyst-eu", EMAIL) == "allow"
    assert "scientist-us" not in dyeline(shop.owner, "list", "--emergency")[1]
