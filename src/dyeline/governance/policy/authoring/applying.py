"""Changes many policies at once: all of them or none, and only if their test cases pass."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from dyeline.governance.policy.authoring.cases import read_suite
from dyeline.governance.policy.authoring.history import differences, require_version
from dyeline.governance.policy.authoring.preview import preview
from dyeline.governance.policy.authoring.texts import normalised
from dyeline.governance.policy.authoring.trials import run_suite
from dyeline.governance.policy.authoring.validation import require_valid
from dyeline.governance.policy.authoring.vocabulary import known_tags
from dyeline.governance.policy.decider import Decider
from dyeline.governance.policy.versions import latest_version, policies_at, save
from dyeline.model.answers.policies import AppliedPolicies, PolicyTestReport
from dyeline.model.errors import ConflictError
from dyeline.model.viewer import Viewer
from dyeline.store.store import Store

Texts = Mapping[str, str]


@dataclass(frozen=True, slots=True)
class Manner:
    dry_run: bool
    note: str
    seen: int | None  # the version that the change rests on
    namespace: str | None  # to which a dry run's preview keeps


@dataclass(frozen=True, slots=True)
class Author:
    store: Store
    decider: Decider
    actor: Viewer

    def apply(self, sent: Mapping[str, str | None], tests: Texts, manner: Manner, *, prune: bool) -> AppliedPolicies:
        """None removes a policy, and `prune` removes all that were not sent."""
        version, before = self._stored(manner.seen)
        kept = {} if prune else {name: text for name, text in before.items() if name not in sent}
        texts = {name: normalised(text) for name, text in sent.items() if text is not None}
        self._validate(texts, before)
        result = self._change(version, before, kept | texts, tests, manner, "policy.apply")
        return {**result, "kept": sorted(kept)}

    def roll_back(self, target: int, manner: Manner) -> AppliedPolicies:
        """Makes a new version that equals an old one."""
        version, before = self._stored(manner.seen)
        with self.store.records.read() as tx:
            after = policies_at(tx, require_version(tx, target)["version"])
        note = ": ".join(filter(None, (f"Back to version {target}", manner.note)))
        manner = Manner(manner.dry_run, note, manner.seen, manner.namespace)
        return self._change(version, before, after, {}, manner, "policy.roll_back")

    def test(self, policies: Texts | None, tests: Texts) -> PolicyTestReport:
        """Against these policies alone, or else the stored ones."""
        _, stored = self._stored(None)
        texts = stored if policies is None else {name: normalised(text) for name, text in policies.items()}
        self._validate(texts, stored)
        return self._tested(texts, tests)

    def _stored(self, seen: int | None) -> tuple[int, dict[str, str]]:
        with self.store.records.read() as tx:
            version = latest_version(tx)
            _require_same(version if seen is None else seen, version)
            return version, policies_at(tx, version)

    def _validate(self, texts: Texts, stored: Texts) -> None:
        """A stored policy stays valid, even if the producer of one of its tags has stopped sending it."""
        require_valid(
            {it: text for it, text in texts.items() if stored.get(it) != text}, partial(known_tags, self.store)
        )

    def _change(
        self, version: int, before: Texts, after: Texts, tests: Texts, manner: Manner, action: str
    ) -> AppliedPolicies:
        result: AppliedPolicies = {
            "applied": False,
            "version": version,
            "differences": differences(before, after),
            "kept": [],
            # Without cases it asks for no decision, so that a rollback works when decisions do not.
            "tests": self._tested(after, tests) if tests else {"passed": 0, "failed": 0, "cases": []},
            "preview": None,
        }
        if manner.dry_run:
            snapshot = self.decider.snapshot().supposing(policies=before)
            return {**result, "preview": preview(snapshot, after, manner.namespace)}
        if failed := result["tests"]["failed"]:
            raise ConflictError(f"{failed} of the test cases failed, so nothing was changed", result=result)
        changes = {it["name"]: it["after"] for it in result["differences"]}
        with self.store.records.write() as tx:
            _require_same(version, latest_version(tx))
            return {**result, "applied": True, "version": save(tx, self.actor, changes, action, manner.note)}

    def _tested(self, policies: Texts, tests: Texts) -> PolicyTestReport:
        return run_suite(policies, read_suite(tests), self.decider.snapshot())


def _require_same(seen: int, version: int) -> None:
    if seen != version:
        message = f"the policies are at version {version}, and not {seen}"
        raise ConflictError(
            message, hint="see what changed with `dyeline policy history`, and try again", version=version
        )
