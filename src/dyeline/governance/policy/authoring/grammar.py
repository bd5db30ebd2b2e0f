"""What Cedar says against a statement, and which tokens it means."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from difflib import get_close_matches

import cedarpy

from dyeline.governance.policy.authoring.tokens import Fault, Tokens, enclosed, joined, mismatched, operands, run_of
from dyeline.governance.policy.language import SCHEMA

_PARSED_SCHEMA = cedarpy.Schema.from_str(SCHEMA)
_UNFINISHED = "unexpected end of input"
_ATTRIBUTES = re.findall(r"^ +(\w+): (?![{]|User|Column)", SCHEMA, re.MULTILINE)
_NAMED = re.compile(r"`\"?([^`]+?)\"?`|^'(.+?)'|: @?(\w+)$")
# It only ever follows from another complaint.
_NO_ACTION = "unable to find an applicable action"


def syntax_fault(statement: Tokens) -> Fault | None:
    if (message := _parse_error(statement)) is None:
        return None
    if message == _UNFINISHED:
        return Fault(statement[-1:], "the statement is unfinished: a bracket or its ; is missing")
    if not message.startswith(("unexpected token", "invalid token")):
        return Fault(_named_in(statement, message), message)
    # The parser reads from the left, so the culprit ends the shortest beginning that is more than unfinished.
    places = range(len(statement) - 1)
    place = bisect_left(places, True, key=lambda it: _parse_error(statement[: it + 1]) not in (None, _UNFINISHED))
    return _unexpected(statement, place)


def _unexpected(statement: Tokens, place: int) -> Fault:
    token, before = statement[place], [it.text for it in statement[:place]]
    ends = place - 1 if before[-1:] in (["permit"], ["forbid"]) else place if token.text == "@" else 0
    if ends and before[ends - 1] in ")}":
        return Fault([statement[ends - 1]], "a ; is missing after this statement")
    if token.text.startswith('"') and (token.text.count('"') == 1 or "\n" in token.text):
        return Fault([token._replace(text='"')], "this string is never closed")
    if unclosed := [it for it in statement[:place] if "\n" in it.text]:
        return Fault([unclosed[0]._replace(text='"')], "this string is not closed on its line")
    # Cedar's parser recovers from a wrong bracket, and then reports where it finally gave up.
    token = mismatched(statement[:place]) or token
    hint = '; write strings between straight double quotes, "like this"' if token.text in "'\u2018\u201c\u201e" else ""
    return Fault([token], f"unexpected `{token.text[:40]}`{hint}")


def schema_faults(statement: Tokens) -> list[Fault]:
    faults = []
    for message in _schema_errors(joined(statement)):
        part = _narrowed(enclosed(statement, "{"), message)
        unknown = re.match(r"attribute `(\w+)`.* not found", message)
        hint = did_you_mean(unknown[1], _ATTRIBUTES) if unknown else ""
        faults.append(
            Fault(_named_in(part or statement, message, part), message.replace("__cedar::internal::", "") + hint)
        )
    return faults


def did_you_mean(word: str, known: Iterable[str]) -> str:
    near = get_close_matches(word[:200].lower(), [it for it in known if it != word], 1)
    return f"; did you mean {near[0]!r}?" if near else ""


def _narrowed(conditions: Iterable[Tokens], message: str) -> Tokens:
    """The smallest part of these conditions that draws the same complaint by itself, if any does."""
    for part in (part for condition in conditions for part in operands(condition)):
        if message in _schema_errors(f"permit (principal, action, resource) when {{{joined(part)}}};"):
            return (part[0].text in "!(" and _narrowed(enclosed(part, "("), message)) or part
    return ()


def _named_in(tokens: Tokens, message: str, otherwise: Tokens = ()) -> Tokens:
    for found in _NAMED.finditer(message):
        name = found[found.lastindex or 0]
        word = name.rpartition("::")[2].strip('"')
        alike = run_of(tokens, ".", word)[1:] or [it for it in tokens if word in (it.text, it.text.strip('"'))]
        if alike := alike or [it for it in tokens if it.text.startswith('"') and name in it.text]:
            return alike[-1:] if message.startswith("duplicate") else alike[:1]
    return otherwise or tokens[:1]


def _parse_error(tokens: Tokens) -> str | None:
    try:
        cedarpy.policies_to_json_str(joined(tokens))
    except ValueError as error:
        return str(error)[:300]
    return None


def _schema_errors(text: str) -> list[str]:
    errors = cedarpy.validate_policies(text, _PARSED_SCHEMA).errors
    messages = sorted({re.sub(r"^for policy `\w+`, ", "", it.error)[:300] for it in errors})
    return [it for it in messages if not it.startswith(_NO_ACTION)] or messages
