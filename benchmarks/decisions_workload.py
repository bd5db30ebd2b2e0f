"""The users, policies and requests of the benchmark of decisions. Each rule is spelled in both Cedar and Rego."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import msgspec
import numpy as np

from benchmarks.estate import NOUNS
from dyeline.auth.users import User
from dyeline.model.access import MASKS
from dyeline.model.names import AssetName

USERS, PROFILES, POLICIES, BATCH, SENSITIVE_SHARE = 12_000, 1_000, 100, 10, 0.2
ROLES = ["analyst", "scientist", "support", "engineer", "auditor", "marketer", "contractor", "finance"]
GROUPS = NOUNS[:30]
REGIONS = ["eu", "us", "uk", "in"]
PURPOSES = ["reporting", "support", "marketing", "fraud"]


class Condition(NamedTuple):
    cedar: str
    rego: str
    is_of_resource: bool = False


@dataclass(frozen=True)
class Rule:
    effect: str  # "forbid", "permit", "unmask", or a mask
    conditions: tuple[Condition, ...]

    def cedar(self) -> str:
        heads = {"forbid": "forbid", "permit": "permit", "unmask": "@unmask permit"}
        head = heads.get(self.effect, f'@mask("{self.effect}") permit')
        when = " && ".join(it.cedar for it in self.conditions)
        return f'{head} (principal, action == Action::"read", resource) when {{ {when} }};'


def rule(number: int, revision: int = 0) -> Rule:
    """A revision makes it a rule for other people, with a condition that no rule has had."""
    turn = number + revision
    role, group = _has("roles", ROLES[turn % len(ROLES)]), _has("groups", GROUPS[turn % len(GROUPS)])
    region, purpose, domain = REGIONS[turn % 3], PURPOSES[turn % 3 + 1], NOUNS[number // 5]
    elsewhere = Condition(f'principal.region != "{region}"', f'user.region != "{region}"')
    stated = Condition(f'context.purpose == "{purpose}"', f'input.context.purpose == "{purpose}"')
    at_night = Condition(f"context.hour < {turn % 7}", f"hour < {turn % 7}")
    within = Condition(f'resource.table like "dw.{domain}.*"', f'startswith(table.name, "dw.{domain}.")', True)
    in_bigquery = Condition('resource.namespace == "bigquery"', 'table.namespace == "bigquery"', True)
    plain = Condition('!resource.tags.contains("sensitive")', "not kind.tags.sensitive", True)
    if number < 2:
        return [Rule("permit", (plain,)), Rule("null", (_tagged("sensitive"), _has("roles", "scientist")))][number]
    made = [
        Rule(MASKS[number % len(MASKS)], (_tagged("sensitive"), role)),
        Rule("unmask", (_tagged("pii"), group, stated)),
        Rule("permit", (within, group)),
        Rule("forbid", (_tagged("pii"), within, role, elsewhere)),
        Rule("forbid", (_tagged("finance"), in_bigquery, group, at_night)),
    ][number % 5]
    outside = Condition(f'!principal.groups.contains("left-{revision}")', f'not "left-{revision}" in user.groups')
    return Rule(made.effect, (*made.conditions, outside)) if revision else made


def _has(attribute: str, value: str) -> Condition:
    return Condition(f'principal.{attribute}.contains("{value}")', f'"{value}" in user.{attribute}')


def _tagged(tag: str) -> Condition:
    return Condition(f'resource.tags.contains("{tag}")', f"kind.tags.{tag}", True)


def users() -> dict[str, User]:
    random, profiles = np.random.default_rng(1), dict[User, None]()
    while len(profiles) < PROFILES:
        roles, groups = (sorted(set(random.choice(pool, size).tolist())) for pool, size in ((ROLES, 2), (GROUPS, 3)))
        profiles[User(tuple(roles), tuple(groups), str(random.choice(REGIONS)))] = None
    listed = list(profiles)
    return {f"u{number}": listed[number % PROFILES] for number in range(USERS)}


class Traffic:
    """Of the sensitive tables, and of the others, the nth is asked for in proportion to 1/n. Users are drawn evenly."""

    def __init__(self, sensitive: Sequence[AssetName], others: Sequence[AssetName]) -> None:
        self._random = np.random.default_rng(2)
        self._tables = [*sensitive, *others]
        shares = [self._skewed(len(sensitive)) * SENSITIVE_SHARE, self._skewed(len(others)) * (1 - SENSITIVE_SHARE)]
        self._shares = np.concatenate(shares)

    def bodies(self, count: int) -> list[bytes]:
        """New ones at each call."""
        tables = self._random.choice(len(self._tables), (count, BATCH), p=self._shares).tolist()
        askers, purposes = (
            self._random.integers(0, USERS, count).tolist(),
            self._random.choice(PURPOSES, count).tolist(),
        )
        return list(map(self._body, askers, purposes, tables))

    def _skewed(self, count: int) -> np.ndarray:
        weights = 1 / (1 + self._random.permutation(count))
        return np.asarray(weights / weights.sum())

    def _body(self, user: int, purpose: str, tables: list[int]) -> bytes:
        names = (self._tables[it] for it in tables)
        resources = ({"type": "table", "id": it.name, "properties": {"namespace": it.namespace}} for it in names)
        asked = {"subject": {"type": "user", "id": f"u{user}"}, "action": {"name": "read"}}
        context = {"purpose": purpose, "applies_masks": True}
        return msgspec.json.encode({**asked, "context": context, "evaluations": [{"resource": it} for it in resources]})


def tables_in(bodies: Sequence[bytes]) -> set[AssetName]:
    resources = (it["resource"] for body in bodies for it in json.loads(body)["evaluations"])
    return {AssetName(it["properties"]["namespace"], it["id"]) for it in resources}
