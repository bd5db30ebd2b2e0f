"""Rules and holds, and what keeping some rows means for the rows that they refer to."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase

from msgspec.structs import asdict, replace

from dyeline.governance.catalog.tags.marks import WHOLE
from dyeline.governance.privacy.holds import Holds
from dyeline.governance.privacy.planning.atlas import Atlas
from dyeline.governance.privacy.planning.datasets import Columns, Dataset
from dyeline.governance.privacy.planning.roles import Claim, Ownership, claim_of, is_of_people
from dyeline.governance.privacy.planning.rules import Rules, Treatment, delay_of
from dyeline.governance.privacy.plans import Identifier, Step
from dyeline.model.erasure import Action


class Refiner:
    def __init__(self, atlas: Atlas, rules: Rules, holds: Holds, person: Sequence[Identifier]) -> None:
        self._atlas, self._rules, self._holds, self._person = atlas, rules, holds, person
        self._pinned: set[int] = set()
        self._ownership = Ownership(atlas)
        named = {it.dataset: atlas.with_id(it.dataset) for it in rules.datasets if it.dataset and "*" not in it.dataset}
        self._logical = {asset_id: it.logical for asset_id, it in named.items() if it}

    def treatment_of(self, dataset: Dataset) -> Treatment:
        """A later rule outranks an earlier one, and one that names the dataset outranks them all."""
        fitting = sorted((it for it in self._rules.datasets if self._fits(it, dataset)), key=self._names_one)
        said: dict[str, object] = {"purge_after": self._rules.purge_after}
        for rule in fitting:
            said |= {name: value for name, value in asdict(rule).items() if value}
            said |= {"reason": rule.reason, "columns": rule.columns} if rule.action else {}
        return Treatment(**said)  # type: ignore[arg-type]

    def refined(self, dataset: Dataset, step: Step, job_of: Callable[[Dataset], str | None]) -> Step:
        rule = self.treatment_of(dataset)
        step = replace(step, purge_after=delay_of(rule.purge_after or "never"), hand_off=rule.hand_off)
        if reason := self._holds.reason_to_keep(dataset.id, dataset.all_tags, self._person):
            return _left(step, "keep", reason)
        if rule.action in ("keep", "manual"):
            return _left(step, rule.action, rule.reason)
        if rule.action == "recompute" and dataset.has_rows:
            job = job_of(dataset)
            return replace(step, action="recompute", job=job, obstacle=None if job else "no job is known that makes it")
        if rule.action == "anonymise" and step.action == "delete":
            return self._anonymised(dataset, step, tuple(it.lower() for it in rule.columns), rule.reason)
        return step

    def keep_pinned(self, steps: dict[int, Step], pinned: Mapping[int, Dataset]) -> None:
        """Other people's rows cannot let go of these. A person's row is blanked, and any other needs a decision."""
        for number in sorted(pinned.keys() & steps.keys()):
            dataset, step = self._atlas[number], steps[number]
            if step.action == "delete" and step.rows:
                reason = f"other people's rows of {pinned[number].label} must refer to it"
                blanked = self._anonymised(dataset, step, (), reason)
                is_enough = is_of_people(dataset) and blanked.action == "anonymise"
                steps[number] = blanked if is_enough else _left(step, "manual", reason)
                self._pinned.add(number)

    def keep_what_is_needed(self, steps: dict[int, Step]) -> None:
        """A kept invoice needs its lines, and a customer to refer to. That row stays, without what is personal."""
        for number in (waiting := [it for it, step in steps.items() if step.action == "keep"]):
            kept = self._atlas[number]
            for key in () if is_of_people(kept) else self._atlas.children.get(number, ()):
                step, is_part = steps.get(key.child), self._ownership.role(key) == "own"
                if (
                    step
                    and step.action == "delete"
                    and is_part
                    and not self.treatment_of(self._atlas[key.child]).action
                ):
                    steps[key.child] = _left(step, "keep", f"it is part of {kept.label}: {steps[number].reason}")
                    waiting.append(key.child)
        for number in (waiting := [it for it in steps if self._still_refers(it, steps[it])]):
            for key in self._atlas.parents.get(number, ()):
                step = steps.get(key.parent)
                is_blanked = set(steps[number].columns) & set(self._atlas[number].spelled(key.columns))
                is_own = self._ownership.role(key) != "mention" or steps[number].action != "anonymise"
                if step and step.action == "delete" and is_own and not is_blanked:
                    reason = f"rows of {self._atlas[number].label} that stay refer to it"
                    steps[key.parent] = self._anonymised(self._atlas[key.parent], step, (), reason)
                    waiting.append(key.parent)

    def _still_refers(self, number: int, step: Step) -> bool:
        is_staying = step.action in ("keep", "anonymise") or number in self._pinned
        return is_staying and step.rows is not None and step.count != 0

    def _anonymised(self, dataset: Dataset, step: Step, columns: Columns, reason: str | None) -> Step:
        if step.rows is None:
            return replace(step, action="anonymise", columns=dataset.spelled(columns), reason=reason)
        matched = {it.lower() for it in step.rows.columns}
        columns = tuple(
            dict.fromkeys((*(columns or self._personal(dataset)), *matched.intersection(dataset.addresses)))
        )
        if not columns:
            return _left(step, "keep", f"{reason or 'a rule keeps its rows'}, and none of its columns is personal")
        return replace(step, action="anonymise", columns=dataset.spelled(columns), reason=reason)

    def _personal(self, dataset: Dataset) -> Iterator[str]:
        """Doubtful findings too, but no key, and nothing that is plainly someone else's."""
        keys = {*dataset.primary, *(it for key in self._atlas.parents.get(dataset.number, ()) for it in key.columns)}
        found = {it for tag in ("pii", "phi") for it in dataset.tagged(tag, doubtfully=True)}
        found |= set(dataset.columns) if WHOLE in dataset.personal and not found else set()
        for column in dataset.columns:
            is_theirs = column in found and claim_of(dataset, column) < Claim.OTHER
            if is_theirs and column not in keys and not dataset.is_nested(column):
                yield column

    def _fits(self, rule: Treatment, dataset: Dataset) -> bool:
        if rule.tag and rule.tag not in dataset.all_tags:
            return False
        if self._names_one(rule):
            return self._logical.get(rule.dataset or "") == dataset.logical
        return _is_like(dataset.name.namespace, rule.namespace) and _is_like(dataset.name.name, rule.dataset)

    @staticmethod
    def _names_one(rule: Treatment) -> bool:
        return rule.dataset is not None and "*" not in rule.dataset


def _left(step: Step, action: Action, reason: str | None) -> Step:
    """Nothing is done to it, so nothing stands in the way."""
    return replace(step, action=action, reason=reason, columns=(), mentions=(), obstacle=None, review=None, job=None)


def _is_like(name: str, pattern: str | None) -> bool:
    return pattern is None or fnmatchcase(name.lower(), pattern.lower().replace("[", "[[]").replace("?", "[?]"))
