"""The history of retention: each run, and how it left each dataset. It holds no row's value."""

from collections.abc import Iterable

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from dyeline.model.answers.retention import RetentionState, RunOutcome
from dyeline.model.errors import NotFoundError
from dyeline.store.database import Transaction

_RUNS_KEPT = 400


class Run(Struct, frozen=True):
    id: str
    rule: str
    is_dry: bool
    started_by: str
    started_at: int
    cutoff: int
    outcome: RunOutcome = "running"
    finished_at: int | None = None


class Result(Struct, frozen=True, omit_defaults=True):
    asset: str
    state: RetentionState
    reason: str | None = None
    rows: int | None = None
    spared: int = 0
    columns: tuple[str, ...] = ()
    until: int | None = None
    examined: tuple[str, ...] = ()
    unexamined: tuple[str, ...] = ()
    related: tuple[str, ...] = ()  # the assets that `reason` may name


def save_run(tx: Transaction, run: Run) -> None:
    tx.run(
        """INSERT INTO retention_runs (id, rule, started_at, body) VALUES (:id, :rule, :started_at, :body)
        ON CONFLICT (id) DO UPDATE SET body = :body""",
        id=run.id,
        rule=run.rule,
        started_at=run.started_at,
        body=msgspec.json.encode(run).decode(),
    )


def save_results(tx: Transaction, run: Run, results: Iterable[Result]) -> None:
    tx.run_many(
        """INSERT INTO retention_results (run, asset, place, body)
        SELECT :run, :asset, count(*), :body FROM retention_results WHERE run = :run""",
        ({"run": run.id, "asset": it.asset, "body": msgspec.json.encode(it).decode()} for it in results),
    )


def runs_of(tx: Transaction, rule: str | None) -> list[Run]:
    """Newest first."""
    sql = f"SELECT body FROM retention_runs {'WHERE rule = :rule' * bool(rule)} ORDER BY started_at DESC, id"
    return [msgspec.json.decode(it, type=Run) for it in tx.values(sql, rule=rule)]


def run_with_id(tx: Transaction, run_id: str) -> Run:
    body = tx.value("SELECT body FROM retention_runs WHERE id = :id", id=run_id.lower().replace("\0", ""))
    if body is None:
        raise NotFoundError("no run of retention has that id", hint="`dyeline retention history` shows them")
    return msgspec.json.decode(body, type=Run)


def results_of(tx: Transaction, run: Run) -> list[Result]:
    bodies = tx.values("SELECT body FROM retention_results WHERE run = :run ORDER BY place", run=run.id)
    return [msgspec.json.decode(it, type=Result) for it in bodies]


def close_interrupted(tx: Transaction, rule: str) -> None:
    """For the holder of the rule's lock, who knows that no run of it is alive."""
    for run in runs_of(tx, rule):
        if run.outcome == "running":
            save_run(tx, replace(run, outcome="interrupted"))


def forget_oldest(tx: Transaction, run: Run) -> None:
    """Dry runs are counted apart, so that they never push out a real one."""
    old = [it.id for it in runs_of(tx, run.rule) if it.is_dry == run.is_dry][_RUNS_KEPT:]
    tx.run("DELETE FROM retention_results WHERE run IN :old", old=old)
    tx.run("DELETE FROM retention_runs WHERE id IN :old", old=old)


def unpurged_since(tx: Transaction, rule: str, asset: str) -> int | None:
    """When the rule last removed rows that have not been seen gone from the dataset's history."""
    sql = "SELECT erased_at FROM retention_unpurged WHERE rule = :rule AND asset = :asset"
    erased_at: int | None = tx.value(sql, rule=rule, asset=asset)
    return erased_at


def note_unpurged(tx: Transaction, rule: str, asset: str, erased_at: int | None) -> None:
    tx.run("DELETE FROM retention_unpurged WHERE rule = :rule AND asset = :asset", rule=rule, asset=asset)
    if erased_at is not None:
        sql = "INSERT INTO retention_unpurged (rule, asset, erased_at) VALUES (:rule, :asset, :erased_at)"
        tx.run(sql, rule=rule, asset=asset, erased_at=erased_at)
