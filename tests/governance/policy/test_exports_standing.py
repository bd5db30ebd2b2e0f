"""Whatever the policies ask about the moment, what an export grants is due at every moment."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dyeline.auth.users import User
from dyeline.governance.policy.exports.notes import Notes
from dyeline.governance.policy.exports.standing import Standing
from dyeline.governance.policy.verdicts import strictest
from dyeline.model.access import GuardedColumn, GuardedTable
from dyeline.model.names import AssetName
from tests.support.api import local_api
from tests.support.decisions import runtime_of
from tests.support.events import DB
from tests.support.shortcuts import copy_tables

COLUMNS = tuple(GuardedColumn(name, "text", frozenset()) for name in "ab")
TABLE = GuardedTable("an id", AssetName(DB, "shop.core.t"), COLUMNS, has_schema=True, owners=frozenset({"cy"}))
USERS = {"ada": User(region="eu"), "bob": User(region="eu"), "cy": User(region="eu"), "di": User(region="us")}
TESTS = (
    *('context.purpose == "x"', 'context.purpose == "y"', '["", "x"].contains(context.purpose)', "context.is_owner"),
    *('resource.name == "a"', 'principal.region == "eu"', 'principal == User::"bob"'),
)
HEADS = (
    *("permit", "forbid", "@unmask permit", '@mask("hash") permit', '@mask("null") permit'),
    *('@row_filter("a = :user") permit', '@unmask @row_filter("b = :region") permit'),
)
conditions = st.recursive(
    st.sampled_from(TESTS),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(["!({})", "({} && {})", "({} || {})", "(if {} then {} else {})", "(({}) == ({}))"]),
        *[inner] * 3,
    ),
    max_leaves=6,
)
statements = st.builds(
    "{} (principal, action, resource) {} {{ {} }};".format,
    st.sampled_from(HEADS),
    st.sampled_from(["when", "unless"]),
    conditions,
)


@pytest.fixture(scope="module")
def runtime(tmp_path_factory, sqlite_tables):
    with local_api(copy_tables(sqlite_tables, tmp_path_factory.mktemp("standing") / "data")) as api:
        yield runtime_of(api)


@settings(max_examples=80)
@given(texts=st.lists(statements, min_size=1, max_size=4), is_open=st.booleans())
def test_a_standing_reading_is_due_for_every_purpose_or_is_named(runtime, texts, is_open):
    policies = {f"p{place}": it for place, it in enumerate(texts + ["permit (principal, action, resource);"] * is_open)}
    snapshot, notes = runtime.decider.snapshot().supposing(policies=policies, users=USERS), Notes()
    readings = list(Standing(snapshot, USERS, notes).readings(TABLE))
    assert sorted(user for _, users in readings for user in users) == sorted(USERS)
    for reading, users in readings:
        for due in (snapshot.decide(user, TABLE, purpose) for user in users for purpose in ("", "x", "y", "z")):
            assert all(strictest(pair) is pair[0] for pair in zip(reading.verdicts, due.verdicts, strict=True))
            assert set(due.row_filters) <= set(reading.row_filters)
            outcomes = [([(it.effect, it.mask) for it in one.verdicts], one.row_filters) for one in (reading, due)]
            assert outcomes[0] == outcomes[1] or notes.listed()
