"""Runs the erasures that are due, and watches those that are done."""

from collections.abc import Sequence
from datetime import timedelta

from dyeline.model.digests import key_of
from dyeline.model.times import SECOND, now
from dyeline.server.follower import Follower
from dyeline.server.runtime import Runtime
from dyeline.server.work.durable import workflows_on

_ERASE = "erase"
# Of a workflow that failed, because our own database did.
_BETWEEN_TRIES = 10 * SECOND
_REMEMBERED = timedelta(minutes=1)
_REST_FOR_EACH_PASS = 4


def followers(runtime: Runtime) -> list[Follower]:
    privacy, workflows = runtime.privacy, workflows_on(runtime.store.records)
    rested_at = 0

    def timed_erase(case_ids: Sequence[str]) -> None:
        """A job that reports every few seconds would otherwise keep its outputs under examination."""
        nonlocal rested_at
        began = now()
        privacy.saga.erase(case_ids)
        rested_at = now() + _REST_FOR_EACH_PASS * (now() - began)

    def erase(case_ids: list[str]) -> None:
        workflows.step("revise", privacy.saga.revise, case_ids)
        workflows.step("erase", timed_erase, case_ids)
        workflows.step("conclude", privacy.saga.conclude, case_ids)

    def enqueue_due() -> None:
        """What is due is a record of ours, so a workflow that another version left behind strands nothing."""
        if due := privacy.saga.due():
            workflows.adopt_orphans()
            workflows.forget_ended(_ERASE, _REMEMBERED)
            if not workflows.is_busy_with(_ERASE):
                workflows.enqueue(
                    _ERASE, key_of(repr(due), str(now() // _BETWEEN_TRIES)), [case_id for case_id, _ in due]
                )

    workflows.define(_ERASE, erase, at_once=1)
    return [
        Follower("erasures", enqueue_due, poll_seconds=0.5),
        Follower("lookback", lambda: privacy.look_back(max(rested_at, now())), poll_seconds=2),
    ]
