"""One survey of a warehouse beside the decisions of the same moment."""

import time
from collections.abc import Callable, Collection, Iterator
from functools import cached_property

from dyeline.governance.policy.decider import Snapshot
from dyeline.governance.policy.warehouses.decisions import Decisions
from dyeline.governance.policy.warehouses.records import Enforced
from dyeline.governance.policy.warehouses.wishes import aims_of
from dyeline.model.answers.enforcement import GrantObstacle, GrantPlan
from dyeline.model.digests import key_of
from dyeline.model.grants import Key, Reach, Step, Survey

_WAITS_FOR_TAGS = (0.1, 0.4, 1.5)


class Comparison:
    def __init__(self, survey: Survey, snapshot: Callable[[], Snapshot], it: Enforced, scan_login: str | None) -> None:
        self.survey, self.settings = survey, it.settings
        self.logins = {survey.login, scan_login or survey.login}
        self.decisions = self._decide(snapshot)
        self.mapping = self.decisions.mapping
        # A role that has lost its user must also lose what it was given for that user.
        self.retired = [role for role in it.state.driven if role in survey.roles and role not in self.mapping]
        self.managed = sorted({*self.mapping, *self.retired} - self.logins)
        self.aims = aims_of(survey.relations, self.decisions, self.managed)
        self.plan = survey.plan(self.aims.wishes, self.managed)

    @cached_property
    def reaches(self) -> dict[tuple[Key, str], Reach]:
        return {(key, role): self.survey.reach(role, key) for key in self.survey.relations for role in self.managed}

    @property
    def steps(self) -> list[Step]:
        """In drive mode, those that the login can run."""
        return [it for it in self.plan.steps if not it.refusal or self.settings.mode != "drive"]

    def name_of(self, key: Key) -> str:
        return self.survey.relations[key].asset.name if key in self.survey.relations else ".".join(key)

    def notes(self) -> list[str]:
        return [*self.decisions.notes(), *self._notes_of_roles(), *self.plan.notes, *self.aims.notes]

    def shown(self, source: str) -> GrantPlan:
        return {
            "source": source,
            "digest": digest_of(self.steps),
            "policy_version": self.decisions.version,
            "steps": [{"sql": it.sql, "purpose": it.purpose, "affects": list(it.affects)} for it in self.steps],
            "obstacles": list(self._obstacles()),
            "notes": self.notes(),
        }

    def _decide(self, snapshot: Callable[[], Snapshot]) -> Decisions:
        """A table is denied while a tag spreads, which is too brief to be worth dropping its view for."""
        assets = [it.asset for it in self.survey.relations.values() if it.is_scanned and it.partition_of is None]
        for seconds in (0, *_WAITS_FOR_TAGS):
            time.sleep(seconds)
            now = snapshot()
            decisions = Decisions(now, assets, self.settings.mapping(self.survey.roles, now.users, self.logins))
            if not decisions.awaits_tags:
                break
        return decisions

    def _notes_of_roles(self) -> Iterator[str]:
        chosen = [role for role, user in sorted(self.settings.roles.items()) if user]
        if absent := [it for it in chosen if it not in self.survey.roles]:
            yield f"The warehouse has none of these roles: {', '.join(absent)}."
        if own := [it for it in chosen if it in self.logins]:
            yield f"Dyeline's own logins are never mapped: {', '.join(own)}."
        if self.retired:
            yield f"These roles are no longer mapped, and lose what they could read: {', '.join(self.retired)}."

    def _obstacles(self) -> Iterator[GrantObstacle]:
        for it in self.plan.obstacles:
            yield {"role": it.role, "name": self.name_of(it.table), "reason": it.reason, "sql": it.sql}
        for (key, role), reason in self.aims.withheld.items():
            yield {"role": role, "name": self.name_of(key), "reason": f"withheld, because {reason}", "sql": None}
        for step in self.plan.steps if self.settings.mode == "drive" else ():
            if step.refusal:
                names = ", ".join(map(self.name_of, step.tables))
                yield {
                    "role": ", ".join(sorted(set(step.roles))),
                    "name": names,
                    "reason": step.refusal,
                    "sql": step.sql,
                }


def digest_of(steps: Collection[Step]) -> str:
    return key_of(*(it.sql for it in steps))[:16]
