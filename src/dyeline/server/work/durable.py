"""Work that outlives a crash, and that one of several servers does: DBOS, on Dyeline's own database.

Arguments and results are stored in clear, so pass ids, and never a credential or a person's identifier.
"""

import os
import threading
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sqlalchemy import Engine, create_engine, event

from dyeline.governance.catalog.scans.locks import Lock, if_free, lock_named
from dyeline.store.database import Database

if TYPE_CHECKING:
    from dbos import Queue

# DBOS resumes only the work of its own version. Raise this only if a workflow's steps change their order.
_VERSION = "1"
_ENDED = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]


class Workflows:
    """DBOS is started when there is first something to do: it takes seconds, threads and connections."""

    def __init__(self, records: Database) -> None:
        self._records = records
        self._defined: dict[str, tuple[Callable[..., Any], int]] = {}
        self._queues: dict[str, tuple[Queue, Callable[..., Any]]] = {}
        self._executor: tuple[str, Lock] | None = None
        self._starting = threading.Lock()

    def define(self, name: str, workflow: Callable[..., Any], *, at_once: int) -> None:
        """Before any work is enqueued. A workflow does all its I/O through `step`."""
        self._defined[name] = workflow, at_once

    def enqueue(self, name: str, key: str, *arguments: object) -> None:
        """However many servers give one key, and however often, it runs once."""
        from dbos import SetWorkflowID

        self._start()
        queue, workflow = self._queues[name]
        with SetWorkflowID(f"{name} {key}"):
            queue.enqueue(workflow, *arguments)

    def is_busy_with(self, name: str) -> bool:
        """Work of another version is cancelled: nothing would resume it, and it would keep its place in the queue."""
        from dbos import DBOS

        self._start()
        unended = DBOS.list_workflows(name=name, status=["ENQUEUED", "PENDING"], load_input=False, load_output=False)
        stranded = [it.workflow_id for it in unended if it.app_version not in (None, _VERSION)]
        for workflow_id in stranded:
            DBOS.cancel_workflow(workflow_id)
        return len(unended) > len(stranded)

    @staticmethod
    def step(name: str, work: Callable[..., Any], *arguments: object) -> Any:
        """A step that has ended is not run again. One that a crash cut short is, from its start."""
        from dbos import DBOS

        return DBOS.run_step({"name": name}, work, *arguments)

    def adopt_orphans(self) -> None:
        """An executor holds a lock of its name for as long as it lives, so one whose lock is free has died."""
        from dbos import DBOS

        own_id, own_lock = self._start()
        own_lock.take()  # again, should the database have restarted
        pending = DBOS.list_workflows(status="PENDING", load_input=False, load_output=False)
        for executor in {it.executor_id for it in pending if it.executor_id} - {own_id}:
            with if_free(self._lock_of(executor)) as has_died:
                if has_died:
                    DBOS.recover_workflows([executor])

    def forget_ended(self, name: str, after: timedelta) -> None:
        """Their keys may then be enqueued again."""
        from dbos import DBOS

        self._start()
        before = (datetime.now(UTC) - after).isoformat()
        ended = DBOS.list_workflows(name=name, status=_ENDED, end_time=before, load_input=False, load_output=False)
        if ended:
            DBOS.delete_workflows([it.workflow_id for it in ended])

    def _start(self) -> tuple[str, Lock]:
        with self._starting:
            self._executor = self._executor or self._free_executor()
            if not self._queues:
                self._launch(self._executor[0])
            return self._executor

    def _free_executor(self) -> tuple[str, Lock]:
        """A server that starts again takes the name that it had, and DBOS then resumes its work."""
        for number in count(1):
            if (lock := self._lock_of(executor := f"worker-{number}")).take():
                break
            lock.release()
        return executor, lock

    def _lock_of(self, executor: str) -> Lock:
        return lock_named(self._records, f"executor {executor}")

    def _launch(self, executor: str) -> None:
        from dbos import DBOS, DBOSPortableJSONSerializer

        engine = self._engine()
        DBOS(
            config={
                "name": "dyeline",
                "application_version": _VERSION,
                "executor_id": executor,
                "serializer": DBOSPortableJSONSerializer(),
                "system_database_engine": engine,
                "system_database_url": engine.url.render_as_string(),
                "use_listen_notify": False,
                "enable_otlp": False,
                "log_level": "ERROR",
            }
        )
        try:
            workflows = {name: DBOS.workflow(name=name)(workflow) for name, (workflow, _) in self._defined.items()}
            DBOS.launch()
            self._queues = {
                name: (DBOS.register_queue(name, worker_concurrency=at_once), workflows[name])
                for name, (_, at_once) in self._defined.items()
            }
        except Exception:
            DBOS.destroy(destroy_registry=True)
            engine.dispose()
            raise

    def _engine(self) -> Engine:
        """On PostgreSQL its tables are in the schema `dbos`."""
        url = self._records.engine.url
        if self._records.is_postgres:
            return create_engine(url, pool_size=2, max_overflow=8, pool_pre_ping=True)
        # A file of its own, so that DBOS's polling never takes the turn of an event that waits to be written.
        path = Path(str(url.database)).with_name("workflows.db")
        path.touch(0o600)
        options = {"timeout": 30, "isolation_level": "IMMEDIATE"}
        engine = create_engine(url.set(database=str(path)), connect_args=options)
        event.listen(engine, "connect", lambda connection, _: connection.execute("PRAGMA foreign_keys=ON"))
        return engine


@cache
def workflows_on(records: Database) -> Workflows:
    """A process has one DBOS, which all its parts share."""
    # With this set, DBOS would take its database from the environment and report to its maker's service.
    os.environ.pop("DBOS__CLOUD", None)
    return Workflows(records)
