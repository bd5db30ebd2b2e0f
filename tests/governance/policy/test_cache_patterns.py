from hypothesis import given, settings
from hypothesis import strategies as st

from dyeline.governance.policy.cache.analysis import conditions_of
from dyeline.governance.policy.cache.patterns import Patterns
from dyeline.governance.policy.facts import evaluate
from dyeline.governance.policy.language import policy_set, statements_of

PIECES = {"*": "aA.", r"\*": "*", r"\n": "\n", r"\\": "\\", **{it: it for it in "aA.?[]!-é"}}


@settings(max_examples=300)
@given(st.lists(st.sampled_from(sorted(PIECES)), max_size=6), st.data())
def test_a_pattern_matches_what_it_matches_in_cedar(pieces, data):
    pattern = "".join(pieces)
    text = f'permit (principal, action, resource) when {{ resource.table like "{pattern}" }};'
    (statement,) = statements_of("p", text)
    near = [data.draw(st.sampled_from([PIECES[it]] * 6 + ["", "b", "\n"])) for it in pieces]
    facts = {"resource.table": "".join(near) + data.draw(st.sampled_from(["", "", "\n"]))}
    patterns = Patterns(conditions_of(statement.tree))
    assert patterns.matches(facts) == (bool(evaluate(policy_set({1: statement}), facts, facts).matching),)
    assert patterns.other_reads == {}
