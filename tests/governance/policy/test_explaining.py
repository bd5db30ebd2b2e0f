"""Who can see this, and why."""

import pytest

from tests.support.api import local_api
from tests.support.events import run
from tests.support.policies import CONTACTS, USERS, guarded_shop, put_policy
from tests.support.shortcuts import copy_tables

BILLING = """@row_filter("country = :region") @mask("domain") permit (principal, action, resource)
when { context.purpose == "billing" && resource.name == "email" };"""


@pytest.fixture(scope="module")
def shop(tmp_path_factory, sqlite_tables):
    with local_api(copy_tables(sqlite_tables, tmp_path_factory.mktemp("shop") / "data")) as api:
        ids = guarded_shop(api)
        put_policy(api, "billing", BILLING)
        yield api, f"assets/{ids[USERS]}/verdicts", f"assets/{ids[CONTACTS]}/verdicts"


def brief(column):
    return column["effect"], column["mask"], column["policies"], column["reason"]


def test_a_steward_sees_every_users_verdict_on_a_copy(shop):
    api, _, contacts = shop
    steward = api.with_token("read", "steward")
    first = steward.get(f"{contacts}/users", column="ADDRESS", limit=2)
    rest = steward.get(f"{contacts}/users", column="address", cursor=first["next"])
    assert rest["next"] is None
    assert {it["user"]: [*map(brief, it["columns"])] for it in first["items"] + rest["items"]} == {
        "analyst-eu": [("mask", "hash", ["example"], "a policy masks it")],
        "scientist-us": [("deny", None, ["example"], "a policy forbids it")],
        "support-eu": [("allow", None, ["example"], "a policy permits it")],
    }
    assert steward.get(contacts, user="support-eu")["roles"] == ["support"]
    assert [steward.raw("GET", contacts, **it).status_code for it in ({"user": "x"}, {"column": "x"})] == [404, 404]


def test_a_reader_sees_only_their_own(shop):
    api, users, _ = shop
    reader = api.with_token("read", user="analyst-eu")
    own = reader.get(users, purpose="billing")
    assert (own["user"], own["version"], own["row_filters"]) == ("analyst-eu", 2, ["country = 'eu'"])
    assert [(it["column"], it["effect"]) for it in own["columns"][:2]] == [("id", "allow"), ("email", "mask")]
    assert reader.get(users, user="analyst-eu")["row_filters"] == []
    assert reader.raw("GET", users, user="support-eu").status_code == 403
    assert reader.raw("GET", f"{users}/users").status_code == 403


def test_a_token_without_a_user_is_denied(shop):
    api, users, _ = shop
    assert {it["reason"] for it in api.get(users)["columns"]} == {"this token stands for no user"}


def test_a_hidden_asset_stays_hidden_and_an_unknown_column_is_denied(shop):
    api, users, _ = shop
    api.send(run("load", 2, [], ["secret"]))
    path = f"assets/{api.asset('secret')['id']}"
    (column,) = api.get(f"{path}/verdicts", user="support-eu", column="any")["columns"]
    assert brief(column) == ("deny", None, [], "the column is not known")
    api.call("PUT", f"{path}/visibility", {"users": ["support-eu"]})
    steward = api.with_token("read", "steward", user="analyst-eu")
    assert [steward.raw("GET", f"{path}/verdicts{it}").status_code for it in ("", "/users")] == [404, 404]
    assert api.with_token("read", namespaces=["s3://other"]).raw("GET", users).status_code == 404
