"""Where a server keeps what was deleted: its dump, its append-only file, its slow log and its replicas.

Redis does not say when a rewrite began, and one that began before a delete still holds the value. So a purge starts
its own, sees it end well, and notes its start in a key. A restored backup brings back its own, older note.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import redis

from dyeline.connectors.erasers.traces import Traces
from dyeline.connectors.redis.server import REWRITES_KEY
from dyeline.model.erasure import Remains, Sought
from dyeline.model.errors import UnavailableError
from dyeline.model.times import FOREVER, now

_ALL = 2**31 - 1
_REWRITE_SECONDS = 600
_REPLICA_SECONDS = 3  # a replica reports its offset once a second
_BUSY = ("rdb_bgsave_in_progress", "aof_rewrite_in_progress", "aof_rewrite_scheduled")
_DENIED = "its files and its slow log cannot be examined, because INFO, CONFIG GET or SLOWLOG is denied"
_UNEXAMINED = "the server's freed memory, its replication backlog, and copies of its files"


@dataclass(frozen=True, slots=True)
class _File:
    title: str
    command: str
    status: str  # the field of INFO that tells how its last rewrite ended


_DUMP = _File("the dump", "BGSAVE", "rdb_last_bgsave_status")
_LOG = _File("the append-only file", "BGREWRITEAOF", "aof_last_bgrewrite_status")


class History:
    def __init__(self, client: Any, sought: Sought) -> None:
        self._client, self._erased_at, self._traces = client, sought.erased_at, Traces(sought.traces)

    def purge(self, *, force: bool) -> None:
        """Rewriting locks nothing. The slow log can only be emptied as a whole, so that takes `force`."""
        for file in filter(self._is_stale, self._files()):
            self._rewrite(file)
        if force and self._is_in_slow_log():
            self._client.slowlog_reset()

    def examine(self) -> Remains:
        try:
            files, is_logged, replicas = self._files(), self._is_in_slow_log(), self._replica_offsets()
            history = [f"{it.title}, until it is rewritten" for it in files if self._is_stale(it)]
        except redis.ResponseError:
            return Remains(unexamined=(_UNEXAMINED,), doubt=_DENIED)
        history += ["the slow log"] * is_logged
        history += ["a replica that has not caught up"] * bool(replicas and not self._have_replicas_caught_up())
        examined = [f"when {it.title} was last rewritten" for it in files] or [
            "its settings, by which it writes no file"
        ]
        unexamined = [_UNEXAMINED, *(f"the contents of {it.title}" for it in files)]
        unexamined += [f"the files and slow logs of its {len(replicas)} replicas"] * bool(replicas)
        return Remains(history=tuple(history), examined=(*examined, "the slow log"), unexamined=tuple(unexamined))

    def _files(self) -> list[_File]:
        """A server that does not save by itself may have been told to, or have started from a dump."""
        state = self._client.info("persistence")
        has_log = bool(state["aof_enabled"])
        has_saved = state.get("rdb_saves") or state["rdb_last_bgsave_time_sec"] >= 0
        has_loaded = state.get("rdb_last_load_keys_loaded") and not has_log
        has_dump = any(self._client.config_get("save").values()) or has_saved or has_loaded
        return [_LOG] * has_log + [_DUMP] * bool(has_dump)

    def _is_stale(self, file: _File) -> bool:
        began = self._client.hget(REWRITES_KEY, file.command) or b""
        return not began.isdigit() or int(began) < (self._erased_at or FOREVER)

    def _rewrite(self, file: _File) -> None:
        # One that is under way may have forked before the delete.
        self._await_rest(file)
        began = now()
        self._client.execute_command(file.command)
        self._await_rest(file)
        if self._client.info("persistence")[file.status] != "ok":
            raise UnavailableError(f"Redis could not rewrite {file.title}", hint="see the server's log")
        self._client.hset(REWRITES_KEY, file.command, began)

    def _await_rest(self, file: _File) -> None:
        if not _comes_true(lambda: not any(map(self._client.info("persistence").get, _BUSY)), _REWRITE_SECONDS):
            raise UnavailableError(f"Redis is taking too long to rewrite {file.title}")

    def _is_in_slow_log(self) -> bool:
        entries = self._client.slowlog_get(_ALL)
        return any(self._traces.in_value(it["command"]) for it in entries)

    def _replica_offsets(self) -> list[int]:
        state = self._client.info("replication")
        return [it["offset"] for name, it in state.items() if name.startswith("slave") and isinstance(it, dict)]

    def _have_replicas_caught_up(self) -> bool:
        offset = self._client.info("replication")["master_repl_offset"]
        return _comes_true(lambda: all(it >= offset for it in self._replica_offsets()), _REPLICA_SECONDS)


def _comes_true(condition: Callable[[], bool], seconds: float) -> bool:
    deadline, pause = time.monotonic() + seconds, 0.01
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(pause)
        pause = min(1.5 * pause, 0.5)
    return True
