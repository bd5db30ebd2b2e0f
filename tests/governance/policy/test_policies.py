"""Storing policies, and their history."""

import codecs

import pytest

from tests.support.events import dataset, dataset_event
from tests.support.policies import EXAMPLE, put_policy, send_policy

ALL = "permit (principal, action, resource);\n"
NONE = "forbid (principal, action, resource);\n"


def on_tag(tag):
    return f'forbid (principal, action, resource) when {{ resource.tags.contains("{tag}") }};'


def texts(api):
    return {it["name"]: it["text"] for it in api.get("policies")["items"]}


def test_every_change_is_a_version_that_can_be_compared_and_restored(api):
    assert put_policy(api, "a", ALL, note="first")["version"] == 1
    assert put_policy(api, "a", ALL)["version"] == 1
    put_policy(api, "b", f'@description("Shut") {NONE}')
    put_policy(api, "a", NONE)
    assert [(it["name"], it["version"], it["description"]) for it in api.get("policies")["items"]] == [
        ("a", 3, ""),
        ("b", 2, "Shut"),
    ]
    api.call("DELETE", "policies/b")
    assert [api.raw(method, "policies/b").status_code for method in ("GET", "DELETE")] == [404, 404]
    assert api.get("policies/a", version=2)["text"] == ALL

    page = api.get("policy-versions", limit=3)
    older = api.get("policy-versions", cursor=page["next"])["items"]
    assert [(it["version"], *it["policies"]) for it in page["items"]] == [(4, "b"), (3, "a"), (2, "b")]
    assert [(it["version"], it["note"], it["actor"]) for it in older] == [(1, "first", "administrator")]
    assert [it["version"] for it in api.get("policy-versions", policy="a")["items"]] == [3, 1]
    (difference,) = api.get("policy-versions/3")["differences"]
    assert difference["diff"] == f"--- a.cedar\n+++ a.cedar\n@@ -1 +1 @@\n-{ALL}+{NONE.strip()}"
    assert [it["after"] for it in api.get("policy-versions/4", since=2)["differences"]] == [NONE, None]

    put_policy(api, "c", ALL)
    assert api.call("POST", "policy-versions/2/rollback")["version"] == 6
    assert texts(api) == {"a": ALL, "b": f'@description("Shut") {NONE}'}
    assert api.get("policy-versions/6")["note"] == "Back to version 2"
    assert [api.raw("POST", f"policy-versions/{it}/rollback").status_code for it in (0, 7)] == [404, 404]
    actions = [it["action"] for it in api.get("audit")["items"] if it["action"].startswith("policy.")]
    assert actions == ["policy.roll_back", "policy.set", "policy.remove", *["policy.set"] * 3]


def test_a_change_that_rests_on_an_old_version_is_refused(sqlite_api):
    api = sqlite_api
    put_policy(api, "a", ALL, version=0)
    assert "exists already" in send_policy(api, "a", NONE, version=0).json()["detail"]
    put_policy(api, "unrelated", ALL)
    put_policy(api, "a", NONE, version=1)
    assert send_policy(api, "a", ALL, version=1).json()["detail"] == "administrator changed a in version 3"
    assert api.raw("DELETE", "policies/a", version=2).status_code == 409
    assert api.raw("POST", "policy-versions", {"policies": {"a": ALL}, "version": 2}).status_code == 409
    assert texts(api)["a"] == NONE
    api.call("DELETE", "policies/a", version=3)
    assert "removed" in send_policy(api, "a", ALL, version=3).json()["detail"]
    put_policy(api, "a", ALL, version=0)


def test_a_tag_is_known_once_a_steward_or_a_producer_has_used_it(api):
    wanted = "finance", "finance.ledger", "Tier", "Tier.gold"
    assert {send_policy(api, "a", on_tag(it)).status_code for it in wanted} == {422}
    api.call("PUT", "tags/finance.ledger", {"description": "Books"})
    api.send(dataset_event(1, dataset("t", tags={"tags": [{"key": "Tier", "value": "gold"}]})))
    assert {send_policy(api, "a", on_tag(it)).status_code for it in wanted} == {200}
    assert {send_policy(api, "a", on_tag(it)).status_code for it in ("gold", "tier.gold", "finance.x")} == {422}


def test_what_is_refused_is_placed_and_not_stored(sqlite_api):
    text = f"{ALL}{on_tag('pii.emial')}"
    problem = {"line": 2, "column": 68, "length": 11, "message": "unknown tag 'pii.emial'; did you mean 'pii.email'?"}
    response = send_policy(sqlite_api, "mine", text)
    assert (response.status_code, response.json()["problems"]) == (422, [{"file": "mine", **problem}])
    checked = sqlite_api.http.post("/api/v1/policy-validation", content=text).json()
    assert checked == {"valid": False, "problems": [{"file": "policy", **problem}]}
    assert sqlite_api.http.post("/api/v1/policy-validation", content=EXAMPLE).json()["valid"]
    assert {send_policy(sqlite_api, it, ALL).status_code for it in ("(approved request)", "a" * 101, "-a")} == {422}
    assert "line 2, column 7: this is not UTF-8" in send_policy(sqlite_api, "a", b"\r\n// caf\xe9").json()["detail"]
    assert send_policy(sqlite_api, "a", b" " * 2_000_000).status_code == 413
    assert sqlite_api.get("policy-versions")["items"] == []


def test_a_file_is_the_same_however_it_was_saved(sqlite_api):
    text = f"// Zoë's\n{EXAMPLE}"
    put_policy(sqlite_api, "a", text)
    crlf = text.replace("\n", "\r\n")
    for saved in (
        codecs.BOM_UTF8 + crlf.encode(),
        crlf.encode("utf-16"),
        text.encode("utf-16-be"),
        text.replace("\n", "\r"),
    ):
        assert put_policy(sqlite_api, "a", saved)["version"] == 1


@pytest.mark.parametrize(
    "change",
    [
        {"policies": {"a": NONE, "b": "permit"}},
        {"policies": {"a": NONE}, "tests": {"t.yaml": "cases: [{user: {}, column: {}, effect: allow}]"}},
        {"policies": {"a": NONE}, "tests": {"t.yaml": "cases: ["}},
        {"policies": {}, "prune": True},
    ],
)
def test_applying_changes_all_or_nothing(sqlite_api, change):
    put_policy(sqlite_api, "a", ALL)
    assert sqlite_api.raw("POST", "policy-versions", change).status_code in (409, 422)
    assert texts(sqlite_api) == {"a": ALL}


def test_the_schema_is_published_but_policies_are_for_administrators(sqlite_api):
    steward = sqlite_api.with_token("read", "steward", "decide")
    assert "entity Column" in steward.get("policy-language")["schema"]
    assert [send_policy(steward, "a", ALL).status_code, steward.raw("GET", "policies").status_code] == [403, 403]
