"""Lets many callers share one commit, and none of them wait long for it."""

import asyncio
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Generic, TypeVar

import structlog

from dyeline.model.errors import DyelineError, UnavailableError, where_raised
from dyeline.store.database import Database, Transaction

logger = structlog.get_logger()

T = TypeVar("T")

DEADLINE_SECONDS = 3.0
# A commit costs as much as a dozen records, so a busy writer lets them gather. One that is not busy commits at once.
_BETWEEN_BUSY_COMMITS_SECONDS = 0.005
_TOO_SLOW = "the database did not take it in time"


class _Batch(Generic[T]):
    def __init__(self) -> None:
        self.items: list[T] = []
        self.failure: str | None = _TOO_SLOW  # None once it is on disk
        self.ended = threading.Event()
        self.ended_in: dict[asyncio.AbstractEventLoop, asyncio.Event] = {}
        self._deadline = time.monotonic() + DEADLINE_SECONDS

    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def end(self, failure: str | None) -> None:
        self.failure = failure
        self.ended.set()
        for loop, ended in self.ended_in.items():
            with suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(ended.set)


class Batches(Generic[T]):
    """One thread commits all that has gathered. Callers keep their own deadline, since a disk can hang that thread."""

    def __init__(self, database: Database, store: Callable[[Transaction, Sequence[T]], None]) -> None:
        self._database = database
        self._store = store
        self._changed = threading.Condition(threading.Lock())
        self._gathering: _Batch[T] | None = None
        self._thread: threading.Thread | None = None
        self._is_closed = False

    def write(self, item: T) -> None:
        with self._changed:
            batch = self._join(item)
        batch.ended.wait(batch.seconds_left())
        if failure := batch.failure:
            raise _unwritten(failure)

    async def written(self, item: T) -> None:
        loop = asyncio.get_running_loop()
        with self._changed:
            batch = self._join(item)
            if (ended := batch.ended_in.get(loop)) is None:
                ended = batch.ended_in[loop] = asyncio.Event()
                loop.call_later(batch.seconds_left(), ended.set)
        await ended.wait()
        if failure := batch.failure:
            raise _unwritten(failure)

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify()
        if self._thread:
            self._thread.join(DEADLINE_SECONDS)

    def _join(self, item: T) -> _Batch[T]:
        if self._is_closed:
            raise _unwritten("the server is stopping")
        if self._thread is None:
            thread = threading.Thread(target=self._run, name="accesses", daemon=True)
            thread.start()
            self._thread = thread
        if self._gathering is None:
            self._gathering = _Batch()
            self._changed.notify()
        elif self._gathering.seconds_left() <= 0:
            # The writer is stuck, so nobody more need wait for it, and nothing piles up.
            raise _unwritten(_TOO_SLOW)
        self._gathering.items.append(item)
        return self._gathering

    def _run(self) -> None:
        last_failure = None
        while batch := self._take():
            began = time.monotonic()
            batch.end(self._commit(batch))
            if batch.failure and batch.failure != last_failure:
                logger.error("accesses cannot be recorded, so sensitive reads are denied", reason=batch.failure)
            last_failure = batch.failure
            if len(batch.items) > 1 or self._gathering:
                time.sleep(max(0, began + _BETWEEN_BUSY_COMMITS_SECONDS - time.monotonic()))

    def _take(self) -> _Batch[T] | None:
        with self._changed:
            self._changed.wait_for(lambda: self._gathering or self._is_closed)
            batch, self._gathering = self._gathering, None
        return batch

    def _commit(self, batch: _Batch[T]) -> str | None:
        try:
            with self._database.write() as tx:
                # Its callers have been refused by now, and its records would say otherwise.
                if batch.seconds_left() <= 0:
                    return _TOO_SLOW
                self._store(tx, batch.items)
        except DyelineError as error:
            return str(error)
        except Exception as error:  # noqa: BLE001 - the callers are told, and the next batch may succeed
            return f"{type(error).__name__} at {where_raised(error)}"
        return None


def _unwritten(reason: str) -> UnavailableError:
    return UnavailableError(f"the audit record cannot be written: {reason}")
