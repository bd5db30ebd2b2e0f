"""Everything that can be found against a policy before it is stored."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from itertools import islice

from dyeline.governance.policy.authoring.filter_rules import FUNCTIONS, PLACEHOLDERS, filter_fault
from dyeline.governance.policy.authoring.grammar import did_you_mean, schema_faults, syntax_fault
from dyeline.governance.policy.authoring.literals import compared_with
from dyeline.governance.policy.authoring.texts import LONGEST_TEXT, policy_named, problem_at, refusal
from dyeline.governance.policy.authoring.tokens import Fault, Token, Tokens, excess_in, joined, run_of, split_statements
from dyeline.governance.policy.language import SCHEMA, Statement, parse_statements, policy_set
from dyeline.model.access import MASKS
from dyeline.model.answers.policies import PolicyLanguage, PolicyProblem, PolicyValidation
from dyeline.model.tags import LEVELS

KnownTags = Callable[[set[str]], set[str]]
"""Gives tags that exist: among them, all of those asked about that do."""

_EFFECTIVE = ("mask", "unmask", "row_filter")
_ANNOTATIONS = (*_EFFECTIVE, "id", "description")
_MOST_PROBLEMS = 50
# With the marks that reverse the direction of text, a reviewer would read something other than Cedar does.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def language() -> PolicyLanguage:
    return {
        "schema": SCHEMA,
        "annotations": list(_ANNOTATIONS),
        "masks": list(MASKS),
        "placeholders": list(PLACEHOLDERS),
        "functions": list(FUNCTIONS),
    }


def validation_of(name: str, text: str, known_tags: KnownTags) -> PolicyValidation:
    faults = sorted(islice(_faults(text, known_tags), _MOST_PROBLEMS), key=lambda it: it.at[0].start)
    problems = [problem_at(name, text, at[0].start, at[-1].end - at[0].start, message) for at, message in faults]
    return {"valid": not problems, "problems": problems}


def require_valid(policies: Mapping[str, str], known_tags: KnownTags) -> None:
    problems: list[PolicyProblem] = []
    for name, text in sorted(policies.items()):
        problems += validation_of(policy_named(name), text, known_tags)["problems"]
    if problems:
        raise refusal(problems)


def _faults(text: str, known_tags: KnownTags) -> Iterator[Fault]:
    if len(text) > LONGEST_TEXT:
        yield Fault([Token("", 0)], f"the policy is over {LONGEST_TEXT:,} characters long; split it")
    elif found := _UNPRINTABLE.search(text):
        yield Fault([Token(found[0], found.start())], f"U+{ord(found[0]):04X} is a control character; remove it")
    elif statements := list(split_statements(text)):
        yield from _statement_faults(statements, known_tags)
    else:
        yield Fault([Token("", 0)], "the policy has no statement; to be rid of a policy, remove it")


def _statement_faults(statements: list[Tokens], known_tags: KnownTags) -> Iterator[Fault]:
    tags: list[tuple[str, Tokens]] = []
    for tokens in statements:
        if fault := excess_in(tokens) or syntax_fault(tokens) or _template_fault(tokens):
            yield fault
            continue
        (statement,) = parse_statements("", joined(tokens))
        yield from _annotation_faults(statement, tokens)
        yield from schema_faults(tokens) or _never_true(statement, tokens)
        yield from _unloadable(statement, tokens)
        tags += [(tag, tokens) for tag in compared_with(statement, "tags")]
    known = known_tags({tag for tag, _ in tags})
    for tag, tokens in tags:
        if tag not in known:
            hint = did_you_mean(tag, known) or "; define it first"
            yield Fault(_string(tokens, tag), f"unknown tag {tag[:200]!r}{hint}")


def _template_fault(tokens: Tokens) -> Fault | None:
    slot = run_of(tokens, "?", "principal") or run_of(tokens, "?", "resource")
    return Fault(slot, "a template is never in force; name the user, or write a condition") if slot else None


def _annotation_faults(statement: Statement, tokens: Tokens) -> Iterator[Fault]:
    for name, value in statement.annotations.items():
        at = run_of(tokens, "@", name) or tokens[:1]
        after = tokens.index(at[-1]) + 2
        its_value = at if value is None else tokens[after : after + 1]
        if name not in _ANNOTATIONS:
            hint = did_you_mean(name, _ANNOTATIONS) or f"; there are @{', @'.join(_ANNOTATIONS)}"
            yield Fault(at, f"unknown annotation @{name[:60]}{hint}")
        elif name in _EFFECTIVE and statement.forbids:
            yield Fault(at, f"@{name} has no meaning on a forbid; put it on a permit")
        elif name == "mask" and value not in MASKS:
            yield Fault(its_value, f"unknown mask {(value or '')[:60]!r}; the masks are {', '.join(MASKS)}")
        elif name == "unmask" and "mask" in statement.annotations:
            yield Fault(at, "a statement cannot both mask and unmask")
        elif name == "unmask" and value not in (None, "", "true"):
            yield Fault(its_value, "@unmask takes no value")
        elif name == "row_filter" and (fault := filter_fault(value or "")):
            yield Fault(its_value, f"the row filter {fault}")


def _never_true(statement: Statement, tokens: Tokens) -> Iterator[Fault]:
    """Cedar accepts these, and a forbid that rests on one would protect nothing."""
    if at := run_of(tokens, ".", "hasTag", "("):
        yield Fault(at[1:2], 'Cedar\'s own entity tags are never set; write resource.tags.contains("…")')
    if (at := run_of(tokens, "Column", "::")) and tokens[tokens.index(at[0]) + 3].text != ".":
        yield Fault(at[:1], "columns have no ids; compare resource.table and resource.name")
    for level in compared_with(statement, "level"):
        if level not in ("", *LEVELS):
            yield Fault(_string(tokens, level), f"unknown level {level[:60]!r}; the levels are {', '.join(LEVELS)}")


def _unloadable(statement: Statement, tokens: Tokens) -> Iterator[Fault]:
    """Decisions load it from JSON, where Cedar has limits of its own. Stored, it would deny every read."""
    try:
        policy_set({0: statement})
    except ValueError as error:
        yield Fault(tokens[:1], f"Cedar cannot load the statement: {str(error)[:200]}")


def _string(tokens: Tokens, value: str) -> Tokens:
    """Annotations come first, and may hold the same text."""
    body = next((tokens[place:] for place, it in enumerate(tokens) if it.text == "{"), tokens)
    return run_of(body, json.dumps(value, ensure_ascii=False)) or tokens[:1]
