"""A preview groups users and columns. It must find just what asking about each pair finds."""

from collections import Counter
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dyeline.governance.policy.authoring import preview as previewing
from dyeline.governance.policy.authoring.cases import read_suite
from dyeline.governance.policy.authoring.explaining import outcome_of
from dyeline.governance.policy.authoring.preview import preview
from dyeline.governance.policy.authoring.trials import run_suite
from dyeline.governance.policy.decider import Snapshot
from dyeline.server.runtime import Runtime
from dyeline.server.settings import Settings
from tests.support.api import local_api
from tests.support.events import dataset, dataset_event, schema
from tests.support.policies import CONTACTS, EXAMPLE, USERS, guarded_shop
from tests.support.shortcuts import copy_tables

CONDITIONS = [
    "true",
    'resource.tags.contains("pii")',
    'resource.level == "confidential"',
    'resource.table like "shop.*.c*s"',
    'resource.name like "*d"',
    'resource.name == "plan"',
    'principal.roles.contains("analyst")',
    'principal.roles == ["analyst"]',
    'principal.region != "eu"',
    'principal == User::"u3"',
    'principal in [User::"u1"]',
    "principal.groups.containsAny(resource.owners)",
    "context.is_owner",
]
HEADS = ["permit", "forbid", "@unmask permit", '@mask("hash") permit', '@row_filter("country IN (:groups)") permit']
statements = st.builds(
    "{} (principal, action, resource) when {{ {} && {} }};".format,
    *map(st.sampled_from, (HEADS, CONDITIONS, CONDITIONS)),
)
policies = st.lists(statements, min_size=1, max_size=3).map(lambda it: {"p": "\n".join([EXAMPLE, *it])})


@pytest.fixture(scope="module")
def snapshot(tmp_path_factory, sqlite_tables):
    folder = copy_tables(sqlite_tables, tmp_path_factory.mktemp("shop") / "data")
    with local_api(folder) as api:
        ids = guarded_shop(api)
        api.send(*(dataset_event(1, dataset(f"t{it}", "s3://lake", schema=schema("id", "country"))) for it in range(3)))
        people = product((["analyst"], ["analyst", "other"]), ([], ["team:crm"]), ("eu", "us"))
        for number, (roles, groups, region) in enumerate(people):
            api.call("PUT", f"users/u{number}", {"roles": roles, "groups": groups, "region": region})
        api.call("PUT", "owners/team:crm", {"members": ["u4"]})
        api.call("PATCH", f"assets/{ids[CONTACTS]}", {"owners": ["team:crm", "u5"]})
    runtime = Runtime(Settings(data=folder), alone=True)
    yield runtime.decider.snapshot()
    runtime.close()


def sight(outcome):
    return outcome["effect"], outcome["mask"], *outcome["row_filters"]


def sights(snapshot):
    decisions = [(user, snapshot.decide(user, table)) for table in snapshot.tables() for user in snapshot.users]
    return [(user, sight(outcome_of(verdict, it.row_filters))) for user, it in decisions for verdict in it.verdicts]


@settings(max_examples=40)
@given(policies, policies)
def test_it_finds_what_asking_about_each_pair_finds(snapshot, old, new):
    before = snapshot.supposing(policies=old)
    pairs = zip(sights(before), sights(snapshot.supposing(policies=new)), strict=True)
    changes = [(user, was, is_) for (user, was), (_, is_) in pairs if was != is_]
    found, counted = preview(before, new, None), Counter()
    for shift in found["shifts"]:
        counted[sight(shift["before"]), sight(shift["after"])] += shift["user_count"] * shift["column_count"]
    assert counted == Counter(change[1:] for change in changes)
    affected, counts = len({change[0] for change in changes}), (found["users_gaining"], found["users_losing"])
    assert max(counts) <= affected <= sum(counts)


@settings(max_examples=15)
@given(policies)
def test_a_test_case_comes_to_what_a_real_read_does(snapshot, texts):
    tables = [it for it in snapshot.tables() if it.name.name in (USERS, CONTACTS)]
    reads = [(user, table, column.name) for user in ("u0", "u4", "u5") for table in tables for column in table.columns]
    case = "- {{real_user: {}, real_column: {{asset: {.name.name}, name: {}}}, effect: deny}}\n"
    report = run_suite(texts, read_suite({"t": "cases:\n" + "".join(case.format(*it) for it in reads)}), snapshot)
    decisions = [(snapshot.supposing(policies=texts).decide(user, table), column) for user, table, column in reads]
    assert [it["outcome"] for it in report["cases"]] == [
        outcome_of(it.of(name), it.row_filters) for it, name in decisions
    ]


def added(snapshot, head, condition, namespace=None):
    text = f"{head} (principal, action, resource) when {{ {condition} }};"
    return preview(snapshot, {**snapshot.policies, "new": text}, namespace)


@pytest.mark.parametrize(
    ("head", "condition", "expected"),
    [
        ("@unmask permit", 'context.purpose == "fraud"', [("gains", "fraud", 5, 2)]),
        ('@mask("null") permit', 'resource.tags.contains("pii")', [("loses", "", 5, 2)]),
        (
            '@row_filter("id > 0") permit',
            'resource.name == "plan"',
            [("loses", "", 5, 1), ("loses", "", 1, 1), ("loses", "", 11, 3), ("loses", "", 11, 1)],
        ),
        (
            '@row_filter("id > 0") @unmask permit',
            'resource.name == "address" && principal == User::"u0"',
            [("changes", "", 1, 1), ("loses", "", 1, 1)],
        ),
    ],
)
def test_each_shift_has_its_direction_and_purpose(snapshot, head, condition, expected):
    shifts = added(snapshot, head, condition)["shifts"]
    assert [(it["direction"], it["purpose"], it["user_count"], it["column_count"]) for it in shifts] == expected


def test_alike_users_and_columns_are_decided_once(snapshot, monkeypatch):
    asked, decide = [], Snapshot.decide
    monkeypatch.setattr(Snapshot, "decide", lambda *arguments: asked.append(1) or decide(*arguments))
    (shift,) = added(snapshot, "forbid", 'resource.table like "t*"', "s3://lake")["shifts"]
    assert (shift["user_count"], shift["column_count"]) == (11, 6)
    # Analysts in the EU and outside it, a scientist and a support agent; each before and after.
    assert len(asked) == 8


def test_partial_says_so(snapshot, monkeypatch):
    found = added(snapshot, "forbid", 'context.hour > 24 || context.emergency || context.purpose like "a*"')
    assert (found["truncated"], len(found["caveats"])) == (False, 3)
    monkeypatch.setattr(previewing, "SECONDS", -1)
    found = added(snapshot, "forbid", "true", "postgres://db:5432")
    assert found["truncated"]
    assert [it["sensitive"] for it in found["shifts"]] == [True, True]
    assert ["only the first 1 assets" in found["caveats"][0], "columns were tried" in found["caveats"][1]] == [
        True,
        True,
    ]
