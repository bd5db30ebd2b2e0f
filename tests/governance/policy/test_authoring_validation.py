"""In each case, « and » stand around what the problem must point at."""

import json
import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dyeline.governance.policy.authoring.tokens import MOST_JOINS, split_statements
from dyeline.governance.policy.authoring.validation import validation_of
from dyeline.governance.policy.authoring.vocabulary import and_parents
from dyeline.governance.policy.facts import EVERYTHING, Standing, context_facts, evaluate
from dyeline.governance.policy.language import policy_set, statements_of
from dyeline.model.tag_tree import BUILT_IN
from tests.support.policies import EXAMPLE

PERMIT, FORBID = "permit (principal, action, resource)", "forbid (principal, action, resource)"


def problems(text):
    return validation_of("p", text, lambda _: and_parents(BUILT_IN))["problems"]


def when(condition):
    return f"{PERMIT}\nwhen {{ {condition} }};"


def filtered(condition):
    return f'@row_filter(«"{condition}"») {PERMIT};'


REFUSED = [
    ("«»", "no statement"),
    ("«»// only; a comment\n", "no statement"),
    (f"{PERMIT};\n«;»", "unexpected `;`"),
    (f"{PERMIT} when {{ true «}}»", "unfinished"),
    (f"{PERMIT[:-1]}«)»\n{FORBID};", "a ; is missing"),
    (f"{PERMIT} when {{ true «}}»\n@unmask {PERMIT};", "a ; is missing"),
    (when("true && true «true»"), "unexpected `true`"),
    (when("(true «}»"), "unexpected `}`"),
    (when("principal.region == «'»eu'"), "double quotes"),
    (when("principal.region == «\u201c»eu\u201d"), "double quotes"),
    (when('principal.region == «"»eu'), "never closed"),
    (when('principal.region «=» "eu"'), "not a valid operator"),
    (when('principal.region == «"\\q"»'), "not a valid escape"),
    (when('resource.tags.«includes»("pii")'), "not a valid method"),
    (when('«user».region == "eu"'), "`user` has no fields"),
    ("«allow» (principal, action, resource);", "allow"),
    (when('principal.region == "é" && principal.«role».contains("x")'), "did you mean 'roles'"),
    (when('resource.name == "x" && principal.«name» == "x"'), "`name` on entity type `User`"),
    (when("true && (context.hour > 1 || «principal.region == 1») && context.approved"), "not compatible"),
    (when('context.now > datetime(«"today"»)'), "datetime"),
    ('permit (principal, action == Action::«"write"», resource);', "unrecognized action"),
    ('permit (principal in «Group»::"x", action, resource);', "Group"),
    ("permit (principal == «?principal», action, resource);", "template"),
    ('forbid (principal, action, resource == «Column»::"users.email");', "no ids"),
    (when('resource.«hasTag»("pii")'), "resource.tags.contains"),
    (when('resource.level == «"secret"»'), "unknown level"),
    (f'«@maks»("hash") {PERMIT};', "did you mean 'mask'"),
    (f'@mask(«"sha"») {PERMIT};', "unknown mask 'sha'"),
    (f"«@mask» {PERMIT};", "unknown mask"),
    (f'@mask("hash") @«mask»("null") {PERMIT};', "duplicate"),
    (f'@mask("hash") «@unmask» {PERMIT};', "both"),
    (f'@unmask(«"false"») {PERMIT};', "no value"),
    (f'«@mask»("hash") {FORBID};', "on a forbid"),
    (f"«@unmask» {FORBID};", "on a forbid"),
    (f'«@row_filter»("a = 1") {FORBID};', "on a forbid"),
    *(
        (f'@description("nope") {when(condition)}', "unknown tag 'nope'")
        for condition in (
            'resource.tags.contains(«"nope"»)',
            'resource["tags"].containsAny(["pii", «"nope"»])',
            '!resource.tags.containsAll([«"nope"»])',
            '["pii", «"nope"»].containsAll(resource.tags)',
            '[«"nope"»].containsAny(resource.tags)',
            'resource.tags == [«"nope"»]',
            '[«"nope"»] != resource.tags',
            '[["pii"], [«"nope"»]].contains(resource.tags)',
            'resource.tags.contains(if context.approved then "pii" else «"nope"»)',
            '(if context.approved then resource.tags else principal.roles).contains(«"nope"»)',
            '{a: resource.tags}.a.contains({b: «"nope"», c: "other"}.b)',
            '{t: resource.tags, r: principal.region} == {t: [«"nope"»], r: "eu"}',
        )
    ),
    (when('resource.tags.contains(«"PII"»)'), "did you mean 'pii'"),
    (filtered(""), "empty"),
    (filtered("country ="), "not a condition"),
    (filtered("a = 'open"), "not a condition"),
    (filtered("DROP TABLE users"), "not a"),
    (filtered("1 + 1"), "is a value"),
    (filtered("a = 1 OR 'yes'"), "is a value"),
    (filtered("a = 1; DELETE FROM t"), "semicolon"),
    (filtered("a = 1 -- why"), "comment"),
    (filtered("a = 1) OR (1 = 1"), "not a condition"),
    (filtered("id IN (SELECT id FROM allowed)"), "subquery"),
    (filtered("id IN (FROM allowed)"), ""),
    (filtered("id IN allowed"), "list in brackets"),
    (filtered("team IN :groups"), ""),
    (filtered("users.id = 1"), "name the column alone"),
    (filtered("owner = current_user()"), "CURRENT_USER"),
    (filtered("pg_sleep(1) = 1"), "calls PG_SLEEP"),
    (filtered("count(*) > 1"), "calls COUNT"),
    (filtered("a = :country"), "unknown placeholder :country"),
    (filtered("a = ?"), "unknown placeholder"),
    (filtered("a = @x"), "not a part"),
    (filtered("team = :groups"), "outside IN"),
    (filtered("coalesce(a, :roles) = 'x'"), "outside IN"),
    (filtered(":roles IN ('a')"), "outside IN"),
    (filtered("(" * 200 + "a" + ")" * 200), "too deeply"),
    (f"// a«\u202e»b\n{PERMIT};", "U+202E"),
    (f"{PERMIT};«\0»", "U+0000"),
]


@pytest.mark.parametrize(("marked", "words"), REFUSED, ids=range(len(REFUSED)))
def test_a_problem_is_named_and_placed(marked, words):
    text = marked.replace("«", "").replace("»", "")
    (problem,) = problems(text)
    line = text.split("\n")[problem["line"] - 1]
    start, end = problem["column"] - 1, problem["column"] - 1 + problem["length"]
    assert words in problem["message"]
    assert f"{line[:start]}«{line[start:end]}»{line[end:]}" == marked.split("\n")[problem["line"] - 1]


@pytest.mark.parametrize(
    "text",
    [
        EXAMPLE,
        f'@id("a;b") @description("// {{ \\" ;") // ; "\n{PERMIT}; // the end',
        when('principal.roles.contains("nope") && resource.tags.contains(context.purpose) && resource.level != ""'),
        when('{"&&": 1, "Record": 2, "==": 3}["&&"] == 1 && {"contains": {right: 1}}.contains.right == 1'),
        when(f"{json.dumps([str(it) for it in range(2000)])}.contains(principal.region)"),
        *(
            f'@mask("null") @row_filter("{condition}") {PERMIT};'
            for condition in (
                "country = :region",
                "NOT deleted AND (team IN (:groups, 'all') OR lower(owner) = :user)",
                "role NOT IN (:roles) AND name LIKE 'a;--%' AND \\\"Left\\\" IS NOT NULL",
                "day BETWEEN DATE '2024-01-01' AND CURRENT_DATE - INTERVAL '7' DAY",
                "CASE WHEN :region = 'eu' THEN TRUE ELSE amount % 2 <> -1 END",
            )
        ),
    ],
    ids=lambda text: text[:40],
)
def test_what_is_valid_passes(text):
    assert problems(text) == []


def test_every_statement_has_its_say():
    tagged = when('resource.tags.contains("z")')
    text = f'{when("a b")}\n{PERMIT};\n@x @mask("y") {tagged}'
    assert [it["line"] for it in problems(text)] == [2, 4, 4, 5]


@pytest.mark.parametrize(
    "condition",
    [
        "(" * 20_000 + "true" + ")" * 20_000,
        "[" * 50_000,
        "{a:" * 20_000 + "1" + "}" * 20_000,
        " || ".join(["true"] * 20_000),
        " + ".join(["1"] * 20_000) + " == 1",
        "context" + ".a" * 50_000,
        "context" + '["a"]' * 20_000,
        "context has a" + ".a" * 50_000,
        "if true then true else " * 5_000 + "true",
        "if true && true then true && true else " * 90 + "true",
        "!" * 50_000 + "true",
        "true } when { " * 10_000 + "true",
        "true " * 100_000,
    ],
    ids=lambda text: text[:12],
)
def test_what_would_overflow_the_stack_never_reaches_cedar(condition):
    (problem,) = problems(when(condition))
    assert " over " in problem["message"]


def test_the_longest_statement_can_be_decided_in_a_thread():
    text = when(" || ".join(f'context.purpose == "p{it}"' for it in range(MOST_JOINS)))
    found = []

    def decide():
        loaded, paths = policy_set({7: statements_of("p", text)[0]}), [it for it in EVERYTHING if "context" in it]
        found.append(problems(text))
        found.extend(
            evaluate(loaded, context_facts(it, 0, Standing()), paths).matching for it in ("p0", "p199", "p200")
        )

    (thread := threading.Thread(target=decide)).start()
    thread.join()
    assert found == [[], [7], [7], []]


WORDS = [token.text for statement in split_statements(EXAMPLE) for token in statement]


@settings(max_examples=60)
@given(
    st.lists(st.tuples(st.integers(0, len(WORDS) - 1), st.sampled_from([*WORDS, "", '"', "\\", "?", "//"])), max_size=3)
)
def test_a_damaged_policy_is_either_placed_or_loadable(slips):
    text = " ".join(dict(slips).get(place, word) for place, word in enumerate(WORDS))
    if found := problems(text):
        assert all(it["line"] == 1 and 0 < it["column"] <= len(text) for it in found)
    else:
        assert len(statements_of("p", text)) == len(list(split_statements(text)))
