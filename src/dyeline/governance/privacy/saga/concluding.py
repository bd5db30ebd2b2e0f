"""Ends a pass: the request's stage, its certificate, what people must do, and when to come back."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress

from msgspec.structs import replace

from dyeline.audit.trail import Act, record
from dyeline.governance.catalog.stewardship.tasks import Tasks
from dyeline.governance.privacy.cases import Case, case_with_id, save_case, schedule
from dyeline.governance.privacy.certificates import issue_certificate
from dyeline.governance.privacy.requests.register import forget_person
from dyeline.governance.privacy.saga.assets import particulars_of
from dyeline.governance.privacy.saga.backups import Backup, all_backups, backups_note
from dyeline.governance.privacy.saga.erasures import UNDER_WAY, Chore, Erasure, commit, save_chores
from dyeline.governance.privacy.saga.progress import replans_asked, save_course, standings_of, watch_until
from dyeline.graph.queries.catalog import Catalog
from dyeline.model.errors import NotFoundError
from dyeline.model.times import FOREVER, now
from dyeline.model.viewer import DYELINE
from dyeline.store.database import Transaction
from dyeline.store.notices import Notice, post
from dyeline.store.store import Store


def reopen(tx: Transaction, erasure: Erasure, chores: Sequence[Chore]) -> None:
    """The person has been found again in these."""
    case = case_with_id(tx, erasure.case.id)
    if case.stage not in UNDER_WAY:
        return
    for chore in chores:
        chore.progress.is_clear, chore.progress.is_purged, chore.progress.due_at = False, False, 0
        chore.outcome = replace(chore.outcome, state="waiting", until=None, reason="the person has been found in it")
    save_chores(tx, chores)
    save_case(tx, replace(case, stage="running", completed_at=None, reopenings=case.reopenings + 1))
    record(tx, DYELINE, Act("privacy.reopen", case.id, {"datasets": [it.step.asset for it in chores]}))
    _alert(tx, case, f"reopened {case.reopenings}", "was reopened, because the person's rows came back")


def open_tasks(store: Store, erasure: Erasure) -> None:
    """A task is read by all who see its asset, so it says nothing of the person, nor of why it is manual."""
    for chore in erasure.chores.values():
        if chore.outcome.state != "manual" or chore.progress.task or chore.word.attested_at:
            continue
        fields = {
            "title": "Finish an erasure in this dataset",
            "description": f"A privacy officer can say what is needed: the request is {erasure.case.id}.",
            "assignee": next(iter(particulars_of(store.projections, chore.step.asset).owners), ""),
            "due": erasure.case.due_at,
        }
        with store.projections.read() as tx:
            tasks = Tasks(store.records, Catalog(tx, DYELINE))
            try:
                chore.progress.task = tasks.create(chore.step.asset, None, fields)["id"]
            except NotFoundError:
                chore.progress.task = tasks.create(None, None, fields)["id"]
        commit(store.records, [chore])


def close_tasks(store: Store, erasure: Erasure) -> None:
    for chore in erasure.chores.values():
        if chore.progress.task and (chore.is_verified or chore.word.attested_at):
            with store.projections.read() as tx, suppress(NotFoundError):
                Tasks(store.records, Catalog(tx, DYELINE)).change(chore.progress.task, {"state": "done"}, "", None)
            chore.progress.task = None
            commit(store.records, [chore])


def conclude(tx: Transaction, erasure: Erasure, lookback: int) -> None:
    old, backups = case_with_id(tx, erasure.case.id), all_backups(tx)
    if old.stage not in UNDER_WAY:
        return
    chores = list(erasure.chores.values())
    for chore in chores:
        _annotate(chore, backups)
    save_chores(tx, chores)
    case = _brought_up_to_date(old, erasure, lookback)
    erasure.course.failed_passes = 0
    save_course(tx, old.id, erasure.course)
    save_case(tx, case)
    issue_certificate(tx, case.id)
    _report(tx, old, case, erasure)
    next_at, is_pending = _next_time(tx, erasure), any(map(_is_pending, chores))
    assert case.lookback_until
    expiries = (it.expires_at for it in backups for chore in chores if it.holds(chore.step.source, chore.outcome))
    keep_until = max([case.lookback_until, *expiries])
    if next_at is None and not is_pending and keep_until <= now():
        _destroy_secrets(tx, case)
    else:
        watch_until(tx, case.id, FOREVER if is_pending else case.lookback_until)
        schedule(tx, case.id, min(filter(None, (next_at, keep_until > now() and keep_until)), default=None))


def _annotate(chore: Chore, backups: Sequence[Backup]) -> None:
    unexamined = chore.progress.unexamined + backups_note(backups, chore.step.source, chore.outcome)
    chore.outcome = replace(chore.outcome, unexamined=unexamined)
    if chore.word.attested_at and chore.outcome.state in ("manual", "not_covered"):
        reason = "a privacy officer attests that it was erased by hand; Dyeline has not verified that"
        chore.outcome, chore.progress.due_at = replace(chore.outcome, state="manual", reason=reason), None


def _brought_up_to_date(case: Case, erasure: Erasure, lookback: int) -> Case:
    outcomes = [it.outcome for it in erasure.chores.values()]
    is_complete = not erasure.plan.gaps and all(it.state in ("purged", "held") for it in outcomes)
    last_erased = max([erasure.course.approved_at, *(it.erased_at or 0 for it in outcomes)])
    has_more_to_do = any(it.progress.due_at == 0 for it in erasure.chores.values())
    is_complete &= case.stage == "complete" or not has_more_to_do
    return replace(
        case,
        stage="complete" if is_complete else "running" if has_more_to_do else "incomplete",
        gaps=erasure.plan.gaps,
        completed_at=(case.completed_at or now()) if is_complete else None,
        lookback_until=max(case.lookback_until or 0, last_erased + lookback),
    )


def _report(tx: Transaction, old: Case, case: Case, erasure: Erasure) -> None:
    states = Counter(it.outcome.state or "waiting" for it in erasure.chores.values())
    if case.stage != old.stage:
        record(tx, DYELINE, Act(f"privacy.{case.stage}", case.id, {"states": dict(states), "gaps": len(case.gaps)}))
    if stuck := states["manual"] + states["not_covered"]:
        _alert(tx, case, f"stuck {stuck} {case.reopenings}", f"has datasets that are manual or not covered: {stuck}")
    if erasure.has_returned:
        _alert(tx, case, "returned", "is of a person who has made new rows since, which are left alone")


def _alert(tx: Transaction, case: Case, occasion: str, news: str) -> None:
    post(tx, Notice(f"erasure {case.id} {occasion}", "privacy.attention", f"The erasure {case.id} {news}"))


def _is_pending(chore: Chore) -> bool:
    """A duty to keep does not end, but a hold does."""
    if chore.outcome.state == "held":
        return chore.progress.on_hold
    return chore.outcome.state != "purged" and not (chore.outcome.state == "manual" and chore.word.attested_at)


def _next_time(tx: Transaction, erasure: Erasure) -> int | None:
    """Now, if anything was said while the pass ran."""

    def times() -> Iterator[int | None]:
        yield erasure.course.replan_at
        yield 0 if replans_asked(tx, erasure.case.id) != erasure.course.replans_answered else None
        for _, progress, word in standings_of(tx, erasure.case.id).values():
            yield 0 if word.turn != progress.turn else progress.due_at

    return min((max(it, now()) for it in times() if it is not None), default=None)


def _destroy_secrets(tx: Transaction, case: Case) -> None:
    forget_person(tx, case.id)
    tx.run("UPDATE erasure_steps SET memory = NULL WHERE request = :id", id=case.id)
    watch_until(tx, case.id, None)
    schedule(tx, case.id, None)
    record(tx, DYELINE, Act("privacy.destroy_secrets", case.id))
