"""Tries the grants out, as each restricted role."""

from collections.abc import Collection

from dyeline.governance.policy.warehouses.comparison import Comparison
from dyeline.model.answers.enforcement import GrantProbe, ProbeFinding
from dyeline.model.grants import Drivable, Finding, Key, Step

_MOST_PAIRS = 500
_MOST_SHOWN = 200
_ORDER = ("failed", "untested", "passed")


def probe(survey: Drivable, compared: Comparison, steps: Collection[Step] | None) -> GrantProbe:
    """Those roles and tables that the steps touched, or else all. Masks and row filters come first."""
    touched = {(key, role) for it in steps or () for key in it.tables for role in it.roles}
    pairs = [
        (key, role, wanted)
        for key, wishes in compared.aims.wishes.items()
        for role, wanted in wishes.items()
        if steps is None or (key, role) in touched
    ]
    pairs.sort(key=lambda it: not (it[2].masks or it[2].row_filters))
    found = [finding for key, role, wanted in pairs[:_MOST_PAIRS] for finding in survey.probe(role, key, wanted)]
    found += [_skipped(key, role) for key, role, _ in pairs[_MOST_PAIRS:]]
    found.sort(key=lambda it: _ORDER.index(it.outcome))
    failed, untested, passed = (sum(it.outcome == outcome for it in found) for outcome in _ORDER)
    shown = [_shown(compared, it) for it in found[:_MOST_SHOWN]]
    return {"passed": passed, "failed": failed, "untested": untested, "findings": shown}


def _skipped(key: Key, role: str) -> Finding:
    return Finding(key, role, "every check", "untested", f"one probe takes {_MOST_PAIRS} pairs of role and table")


def _shown(compared: Comparison, it: Finding) -> ProbeFinding:
    name = compared.name_of(it.table)
    return {"role": it.role, "name": name, "check": it.check, "outcome": it.outcome, "detail": it.detail}
