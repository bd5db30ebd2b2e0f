"""Where an Iceberg table still holds a person who has left its branches, and which of those files may go."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from pyiceberg.manifest import DataFile, ManifestContent, ManifestFile
from pyiceberg.table.refs import SnapshotRefType
from pyiceberg.table.snapshots import Snapshot

from dyeline.connectors.erasers.lakes.iceberg_metadata import (
    Decoded,
    Manifest,
    ManifestList,
    Versions,
    bounds_of,
    decoded,
    may_be_metadata,
)
from dyeline.connectors.erasers.lakes.iceberg_pointers import Loaded, located
from dyeline.connectors.erasers.lakes.iceberg_retention import collects_garbage, expiries, refs_of
from dyeline.connectors.erasers.lakes.iceberg_state import IcebergState, partition_values
from dyeline.connectors.erasers.lakes.table_files import Stored, is_under, resolved
from dyeline.connectors.erasers.lakes.table_search import GRACE, Leftover, Search
from dyeline.connectors.lakes.locations import Location
from dyeline.model.times import DAY, FOREVER

_ORPHAN_AGE = 3 * DAY  # as in Iceberg's own removal of orphans
_KINDS = {Versions: "metadata file{s}", ManifestList: "manifest list{s}", Manifest: "manifest{s}"}


class MetadataFiles:
    """They never change, so each is decoded once in a purge."""

    def __init__(self, search: Search) -> None:
        self._search = search
        self.seen: dict[object, Decoded | None] = {}

    def at(self, file: Stored) -> Decoded | None:
        key = file.location, file.version
        if key not in self.seen and may_be_metadata(file.location):
            self.seen[key] = None
            try:
                self.seen[key] = decoded(file.location, self._search.files.read(file))
            except FileNotFoundError:
                del self.seen[key]
            except Exception:  # noqa: BLE001 (PyIceberg's errors share no root)
                self._search.undecoded.add(file)
        return self.seen.get(key)


class IcebergHistory:
    def __init__(
        self,
        search: Search,
        read: MetadataFiles,
        listed: list[Stored],
        loaded: Loaded,
        branches: Sequence[IcebergState],
    ) -> None:
        """The files must have been listed before the table was loaded, or a new commit's would look like orphans."""
        self._search, self._read, self.loaded, self._metadata = search, read, loaded, loaded.metadata
        self.parts = [it for branch in branches for it in branch.parts]
        self._live = {it.location for it in self.parts}
        self._live_deletes = {located(it.data_file.file_path) for branch in branches for it in branch.deletes}
        self._holds = cache(self._judge)
        self._constants: dict[Location, dict[str, object]] = {}
        self._snapshots = {it.snapshot_id: self._files_of(it) for it in self._metadata.snapshots}
        self._keepers: dict[Location, list[int]] = defaultdict(list)
        for number, locations in self._snapshots.items():
            for location in locations:
                self._keepers[location].append(number)
        self._earlier = [located(it.metadata_file) for it in self._metadata.metadata_log]
        self._expired = self._expired_snapshots()
        self._released = set(self._earlier).union(*self._expired.values()) - self._keepers.keys()
        self._present = {it.location for it in listed if not it.version}
        outside = (it for it in (*self._keepers, *self._released) if not is_under(it, search.files.root))
        self._files = [*listed, *map(Stored, outside)]

    def leftovers(self, *, can_commit: bool) -> Iterator[Leftover]:
        buried = {it.location for it in self.parts if self._search.in_part(it).is_buried}
        yield from (
            Leftover("current file{s} with rows marked as deleted or dropped columns", Stored(it)) for it in buried
        )
        dues, is_tended = expiries(self._metadata), can_commit and collects_garbage(self._metadata)
        tags = {self._metadata.refs[it].snapshot_id for it in refs_of(self._metadata, SnapshotRefType.TAG)}
        for file in filter(self._holds, self._files):
            location, kind = file.location, _KINDS.get(type(self._read.at(file)), "data file{s}")
            if file.version:
                yield self._search.old_version(file)
            elif location in self._live_deletes:
                yield Leftover("current delete file{s}, until the table is compacted", file)
            elif location == self.loaded.location:
                ends = (dues[it.snapshot_id] for it in self._metadata.snapshots if is_tended and self.in_summary(it))
                yield Leftover("current metadata file{s}", file, max(ends, default=FOREVER))
            elif not self._is_ours(location):
                yield Leftover(f"{kind} outside the table's folder", file)
            elif keepers := self._keepers.get(location):
                why = "that a tag keeps" if tags.intersection(keepers) else "of its snapshots"
                yield Leftover(f"{kind} {why}", file, max(map(dues.__getitem__, keepers)) if is_tended else FOREVER)
            else:
                due = 0 if location in self._released else file.modified_at + _ORPHAN_AGE
                is_going = is_tended and (not due or self._is_own_orphan(location))
                yield Leftover(f"{kind} that no snapshot names", file, due if is_going else FOREVER)

    def stale_manifests(self, state: IcebergState) -> list[ManifestFile]:
        """Those of a head that describe a deleted file of the person's."""
        found = (it for it, _ in state.manifests if it.content == ManifestContent.DATA)
        return [it for it in found if self._holds(Stored(located(it.manifest_path)))]

    def in_summary(self, snapshot: Snapshot) -> bool:
        """Its counts for each partition are named after the partition's values."""
        return bool(snapshot.summary and self._search.traces.in_value(snapshot.summary.additional_properties))

    def expirable(self) -> list[int]:
        """The snapshots that hold the person. One that leads to a file which is not ours stays, as the way to it."""
        found = []
        for snapshot in self._metadata.snapshots:
            holding = [it for it in self._snapshots[snapshot.snapshot_id] if self._holds(Stored(it))]
            if (holding or self.in_summary(snapshot)) and all(map(self._is_ours, holding)):
                found.append(snapshot.snapshot_id)
        return found

    def garbage(self, at: int, *, force: bool) -> list[Stored]:
        """Data first and metadata last, so that after a crash the way to what is left is still there."""
        holding = [it for it in self._files if self._holds(it)]
        tainted = {it.location for it in holding if not it.version}
        expired = {number for number, files in self._expired.items() if files & tainted}
        going = tainted.union(*(self._expired[it] for it in expired))
        going |= {it for it in self._earlier if any(one.snapshot_id in expired for one in self._snapshots_in(it))}
        if not all(map(self._is_ours, tainted & self._released)):
            going = tainted
        found = [Stored(it) for it in going & self._released if self._is_ours(it)]
        named = {*self._keepers, *self._released, self.loaded.location}
        orphans = (it for it in holding if not it.version and it.location not in named)
        orphans = (it for it in orphans if self._is_own_orphan(it.location))
        found += [it for it in orphans if it.modified_at + (GRACE if force else _ORPHAN_AGE) <= at]
        needed = set(map(resolved, (*self._keepers, *self._live, *self._live_deletes))) if found else set()
        found = [it for it in found if resolved(it.location) not in needed]
        found += [it for it in holding if it.version and force]
        order = [type(None), Manifest, ManifestList, Versions]
        return sorted(found, key=lambda it: order.index(type(self._read.at(it))))

    def _files_of(self, snapshot: Snapshot) -> set[Location]:
        listing = located(snapshot.manifest_list)
        found, manifests = {listing}, self._read.at(Stored(listing))
        for location in manifests.manifests if isinstance(manifests, ManifestList) else ():
            found.add(location)
            if isinstance(manifest := self._read.at(Stored(location)), Manifest):
                found.update(manifest.live)
                fresh = ((at, it) for at, it in manifest.files if at not in self._constants)
                self._constants |= {at: partition_values(self._metadata, it) for at, it in fresh}
        statistics = (*self._metadata.statistics, *self._metadata.partition_statistics)
        return found | {located(it.statistics_path) for it in statistics if it.snapshot_id == snapshot.snapshot_id}

    def is_whole(self) -> bool:
        """Whether all that the snapshots refer to is known. If not, no file can be called unreachable."""
        return not any(it.location in self._keepers and may_be_metadata(it.location) for it in self._search.undecoded)

    def _snapshots_in(self, location: Location) -> Iterable[Snapshot]:
        found = self._read.at(Stored(location))
        return found.metadata.snapshots if isinstance(found, Versions) else ()

    def _expired_snapshots(self) -> dict[int, set[Location]]:
        known = {it.snapshot_id: it for location in self._earlier for it in self._snapshots_in(location)}
        return {number: self._files_of(it) for number, it in known.items() if number not in self._snapshots}

    def _is_ours(self, location: Location) -> bool:
        """A file that was imported from elsewhere may still be someone else's."""
        paths = filter(None, map(self._metadata.properties.get, ("write.data.path", "write.metadata.path")))
        return any(is_under(location, it) for it in (self._search.files.root, *map(located, paths)))

    def _is_own_orphan(self, location: Location) -> bool:
        """Another table in the same folder has live files that look like this one's orphans."""
        others = (it.metadata.table_uuid for it in self._read.seen.values() if isinstance(it, Versions))
        return all(it == self._metadata.table_uuid for it in others) and self._search.files.is_inside(location)

    def _judge(self, file: Stored) -> bool:
        search = self._search
        match self._read.at(file):
            case Versions(_, text):
                return search.traces.in_text(text)
            case ManifestList(manifests, bounds):
                there = [Stored(it) for it in manifests if self._read.at(Stored(it))]
                is_orphaned = len(there) < len(manifests) or file.version
                return bool(bounds and (any(map(self._holds, there)) or (is_orphaned and search.in_bounds(bounds))))
            case Manifest(files, _):
                return any(self._tells(at, it, file.location in self._released) for at, it in files)
        is_live = file.location in self._live and not file.version
        return not is_live and search.in_file(file, self._constants.get(file.location))

    def _tells(self, location: Location, file: DataFile, is_released: bool) -> bool:
        """Any of a file's least and greatest values may be the person's, if it held them."""
        if location in self._live:
            return False
        if self._search.in_partition(file.file_path, partition_values(self._metadata, file)):
            return True
        bounds = list(bounds_of(file, self._metadata.schema()))
        if not bounds or location in self._present or location in self._keepers:
            return bool(bounds) and self._holds(Stored(location))
        return is_released or self._search.in_bounds(bounds)
