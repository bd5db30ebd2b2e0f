"""Where a Delta table still holds a person who has left its newest version, and how that is removed."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from typing import Any

import pyarrow as pa
from pyarrow import parquet

from dyeline.connectors.erasers.lakes.delta_log import Action, Log, actions_in, encoded, is_commit, version_of
from dyeline.connectors.erasers.lakes.delta_state import ENGINE, DeltaState
from dyeline.connectors.erasers.lakes.table import NOBODY
from dyeline.connectors.erasers.lakes.table_files import Stored, is_under, parent_of, resolved
from dyeline.connectors.erasers.lakes.table_search import GRACE, Leftover, Search
from dyeline.connectors.lakes.locations import Location
from dyeline.model.times import FOREVER

_FILE_ACTIONS = ("add", "remove", "cdc")
_STATISTICS = ("stats", "stats_parsed", "tags")
_UNCOMMITTED = "file{s} that no commit names"


class DeltaHistory:
    def __init__(self, search: Search, at: int) -> None:
        self._search, self._files, self._at = search, search.files, at
        # Listed before the log is read, so that a file committed in between is not taken for an orphan.
        listed = self._files.listed()
        self.state = DeltaState(self._files)
        self._log = log = self.state.log
        self._live = {it.location for it in self.state.parts}
        self._retention = log.retention("deletedFileRetentionDuration", "1 week")
        self.log_files = [it for it in listed if is_under(it.location, log.folder)]
        self._left_at: dict[Location, int] = {}
        self._partitions: dict[Location, Mapping[str, object]] = {}
        self._erased: set[Location] = set()
        for file in self.log_files:
            self._note(file)
        others = [it for it in listed if not is_under(it.location, log.folder)]
        self._present = {it.location for it in others if not it.version}
        self.data = [*self._data(others), *self._outside()]
        self._holding = {it.file.location for it in self.data}
        self._telling = [it for it in self.log_files if any(map(self._tells, self._actions(it)))]

    def leftovers(self) -> list[Leftover]:
        buried = [it for it in self.state.parts if self._search.in_part(it).is_buried]
        kind = "current file{s} with rows marked as deleted or dropped columns"
        due = self._log_due()
        return [
            *(Leftover(kind, Stored(it.location)) for it in buried),
            *self.data,
            *(
                self._search.old_version(it) if it.version else Leftover("file{s} of the log", it, due)
                for it in self._telling
            ),
        ]

    def purge(self, *, force: bool) -> None:
        if self.data or self._telling:
            self.state.require_writable(NOBODY)
        live = set(map(resolved, self._live)) if self.data else set()
        going = [it for it in self.data if self._may_go(it, force=force)]
        going = [it for it in going if it.file.version or resolved(it.file.location) not in live]
        # Once the log has forgotten a file, nothing would lead to it or date it.
        is_needed = any(
            it not in going and it.file.location in self._left_at for it in self.data if not it.file.version
        )
        self._files.remove(it.file for it in going)
        if force:
            self._files.remove(it for it in self._telling if it.version)
        if is_needed or all(it.version for it in self._telling):
            return
        if force:
            self._clean_log(self._log.version)
        elif self._log_due() <= self._at:
            oldest_kept = self._at - self._log_retention()
            expired = [version for version, it in self._log.commits.items() if it.modified_at <= oldest_kept]
            self._clean_log(max(expired, default=min(self._log.checkpoints, default=0)))

    def _may_go(self, leftover: Leftover, *, force: bool) -> bool:
        file = leftover.file
        if file.version:
            return force
        if not force or leftover.due == FOREVER:
            return leftover.due <= self._at
        return leftover.kind != _UNCOMMITTED or file.modified_at + GRACE <= self._at

    def _actions(self, file: Stored) -> Iterator[Action]:
        try:
            if file.location.leaf.endswith((".json", ".parquet")) or version_of(file) is not None:
                yield from actions_in(self._files, file)
            else:
                yield {"other": self._files.read(file)}
        except FileNotFoundError:  # cleaned up since it was listed
            return
        except (ValueError, pa.ArrowException):
            self._search.undecoded.add(file)

    def _note(self, file: Stored) -> None:
        is_erasure, erased_at = False, self._search.sought.erased_at or FOREVER
        for action in self._actions(file):
            about = action.get("commitInfo") or {}
            is_erasure |= about.get("engineInfo") == ENGINE and about["timestamp"] * 1_000 <= erased_at
            for kind, entry in _entries(action):
                location = self._log.locate(entry["path"])
                stated = (entry.get("deletionTimestamp") or 0) * 1_000
                removed_at = max(stated, file.modified_at) if is_commit(file) and not file.version else stated
                left_at = removed_at if kind == "remove" else file.modified_at if kind == "cdc" else 0
                self._left_at[location] = max(self._left_at.get(location, 0), left_at)
                if entry.get("partitionValues"):
                    self._partitions[location] = self.state.named(entry["partitionValues"])
                if is_erasure and kind == "remove":
                    self._erased.add(location)

    def _data(self, files: list[Stored]) -> Iterator[Leftover]:
        for file in files:
            location = file.location
            is_live = location in self._live and not file.version
            if is_live or not self._search.in_file(file, self._partitions.get(location)):
                continue
            if file.version:
                yield self._search.old_version(file)
            elif location not in self._left_at and not self._files.is_inside(location):
                yield Leftover("file{s} behind a link in the table's folder", file)
            elif location not in self._left_at:
                yield Leftover(_UNCOMMITTED, file, file.modified_at + max(self._retention, GRACE))
            else:
                is_feed = is_under(location, self._files.root / "_change_data")
                kind = "file{s} of the change data feed" if is_feed else "data file{s} of earlier versions"
                yield Leftover(kind, file, (self._left_at[location] or file.modified_at) + self._retention)

    def _outside(self) -> Iterator[Leftover]:
        """As in a shallow clone, where they belong to another table."""
        for location in self._left_at.keys() - self._live:
            is_outside = not is_under(location, self._files.root)
            if is_outside and self._search.in_file(Stored(location), self._partitions.get(location, {})):
                yield Leftover("data file{s} of earlier versions, outside the table's folder", Stored(location))

    def _tells(self, action: Action) -> bool:
        if entries := _entries(action):
            return any(self._names(entry) or self._bounds(entry) for _, entry in entries)
        # A version's checksum may list all its files.
        listed = ({"add": it} for it in action.get("allFiles") or ())
        rest = {name: it for name, it in action.items() if name != "allFiles"}
        return any(map(self._tells, listed)) or self._search.traces.in_value(rest)

    def _names(self, entry: Action) -> bool:
        values = self.state.named(entry.get("partitionValues"))
        return self._log.locate(entry["path"]) not in self._live and self._search.in_partition(entry["path"], values)

    def _bounds(self, entry: Action) -> bool:
        """Any of a file's least and greatest values may be the person's, if it held them."""
        location = self._log.locate(entry["path"])
        if location in self._live:
            return False
        statistics = entry.get("stats_parsed") or json.loads(entry.get("stats") or "{}")
        bounds = [self.state.named(statistics[it]) for it in ("minValues", "maxValues") if statistics.get(it)]
        if not bounds or location in self._holding or location in self._present:
            return bool(bounds) and location in self._holding
        return location in self._erased or self._search.in_bounds(bounds)

    def _log_retention(self) -> int:
        return self._log.retention("logRetentionDuration", "30 days")

    def _log_due(self) -> int:
        """A checkpoint repeats a file's statistics, so they last until the commit that removed the file has expired."""
        if self._log.setting("enableExpiredLogCleanup") == "false":
            return FOREVER
        times = [0]
        for file in (it for it in self._telling if not it.version):
            version = version_of(file)
            times.append((file if version is None else self._log.commits.get(version, file)).modified_at)
            entries = (entry for it in self._actions(file) if self._tells(it) for _, entry in _entries(it))
            times += [self._left_at[self._log.locate(it["path"])] for it in entries]
        named = (it.due for it in self.data if it.file.location in self._left_at and not it.file.version)
        return max(max(times) + self._log_retention(), *named, 0)

    def _clean_log(self, version: int) -> None:
        """Makes the versions before this one unnecessary, and takes the person out of them."""
        if version not in self._log.checkpoints:
            self.state.opened(version).create_checkpoint()
        checkpoint = Log(self._files).checkpoints[version]
        for file in checkpoint:
            self._drop_tombstones(file)
        needed = {it.location for it in checkpoint} | self._sidecars(version)
        telling = [it for it in self._telling if not it.version and it.location not in needed]
        telling = [it for it in telling if (version_of(it) or 0) <= version and not self._may_be_staged(it)]
        last = min(max((version_of(it) or 0 for it in telling), default=-1), version - 1)
        # A writer that is still at work takes the first free version after the one it read. If that one had been
        # cleaned away, its commit would succeed and never be read: so recent commits stay, without the person.
        recent = (number for number, it in self._log.commits.items() if it.modified_at + GRACE > self._at)
        end = min(last + 1, *recent, version)
        numbered = (it for it in self.log_files if parent_of(it.location) == self._log.folder and not it.version)
        expired = [it for it in numbered if (number := version_of(it)) is not None and number < end]
        for file in telling:
            if is_commit(file) and file not in expired:
                self._files.replace(file.location, encoded(map(self._redacted, actions_in(self._files, file))))
        self._files.remove([*expired, *(it for it in telling if not is_commit(it))])

    def _may_be_staged(self, file: Stored) -> bool:
        is_unnumbered = version_of(file) is None or file.location.leaf.endswith(".tmp")
        return is_unnumbered and file.modified_at + GRACE > self._at

    def _sidecars(self, since: int) -> set[Location]:
        files = (it for version, parts in self._log.checkpoints.items() if version >= since for it in parts)
        paths = (action["sidecar"]["path"] for it in files for action in self._actions(it) if "sidecar" in action)
        return {self._log.folder / "_sidecars" / it.rpartition("/")[2] for it in paths}

    def _drop_tombstones(self, checkpoint: Stored) -> None:
        """They only tell a vacuum of files that are gone by now, but their paths can name the person."""
        kept = [not ("remove" in it and self._tells(it)) for it in actions_in(self._files, checkpoint)]
        if all(kept) or not checkpoint.location.leaf.endswith(".parquet"):
            return
        rewritten = pa.BufferOutputStream()
        parquet.write_table(parquet.read_table(pa.BufferReader(self._files.read(checkpoint))).filter(kept), rewritten)
        # This hint gives the checkpoint's size. Without it, readers list the log.
        self._files.remove([Stored(self._log.folder / "_last_checkpoint")])
        self._files.replace(checkpoint.location, rewritten.getvalue().to_pybytes())

    def _redacted(self, action: Action) -> Action:
        if not self._tells(action):
            return action
        if about := action.get("commitInfo"):
            return {"commitInfo": {name: it for name, it in about.items() if not self._search.traces.in_value(it)}}
        return action | {kind: self._bare(entry) for kind, entry in _entries(action)}

    def _bare(self, entry: Action) -> Action:
        bare = {name: it for name, it in entry.items() if name not in _STATISTICS}
        if self._names(entry):
            # An add and its remove must still pair up. The random name of the file keeps the hash from being guessed.
            bare["path"] = hashlib.sha256(self._log.locate(entry["path"]).url.encode()).hexdigest()
            bare["partitionValues"] = dict.fromkeys(entry.get("partitionValues") or ())
        return bare


def _entries(action: Action) -> list[tuple[str, Any]]:
    return [(kind, action[kind]) for kind in _FILE_ACTIONS if action.get(kind)]
