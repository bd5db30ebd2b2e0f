"""Waits for a database that may never answer."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from dyeline.model.errors import UnavailableError

T = TypeVar("T")

OUT_OF_TOUCH_SECONDS = 5.0
LAST_STATE_SECONDS = 15 * 60.0
_RETRY_SECONDS = 1.0


class Patience:
    """Once one call has been given up on, the next fail at once, until the database is heard from again."""

    def __init__(self) -> None:
        self._retry_at: float | None = None

    def run(self, work: Callable[[], T]) -> T:
        retry_at = self._retry_at
        if retry_at is None:
            if wait([result := self._start(work)], OUT_OF_TOUCH_SECONDS).done:
                return result.result()
            self._retry_at = time.monotonic() + _RETRY_SECONDS
        elif time.monotonic() > retry_at:
            self._retry_at = time.monotonic() + _RETRY_SECONDS
            if wait([result := self._start(work)], _RETRY_SECONDS / 4).done:
                return result.result()
        raise UnavailableError("the database does not answer")

    def _start(self, work: Callable[[], T]) -> Future[T]:
        result: Future[T] = Future()

        def run() -> None:
            try:
                result.set_result(work())
            except Exception as error:  # noqa: BLE001 - raised again by whoever waits
                result.set_exception(error)
            self._retry_at = None

        # A pool's threads would keep the process from ending.
        threading.Thread(target=run, name="patient read", daemon=True).start()
        return result
