"""Erases from an Iceberg table: from each of its branches, and then from its snapshots."""

from functools import partial

from pyiceberg.table.refs import SnapshotRefType
from pyiceberg.table.update import RemoveSnapshotRefUpdate, RemoveSnapshotsUpdate, TableUpdate

from dyeline.connectors.erasers.lakes.iceberg_history import IcebergHistory, MetadataFiles
from dyeline.connectors.erasers.lakes.iceberg_pointers import InFolder, Pointer
from dyeline.connectors.erasers.lakes.iceberg_retention import collects_garbage, expiries, refs_of
from dyeline.connectors.erasers.lakes.iceberg_state import MAIN, IcebergState, Manifests
from dyeline.connectors.erasers.lakes.table import NOBODY, VersionedTable, attempts, erase, unbury
from dyeline.connectors.erasers.lakes.table_search import Search, counted
from dyeline.connectors.lakes.locations import Location
from dyeline.connectors.lakes.storage import Storage
from dyeline.model.erasure import Remains, Sought
from dyeline.model.errors import UnavailableError


class IcebergTable(VersionedTable):
    def __init__(self, name: str, pointer: Pointer) -> None:
        super().__init__(name)
        self._pointer = pointer

    def _current(self, ref: str = MAIN) -> IcebergState:
        return IcebergState(self._pointer, self._pointer.load(), ref, Manifests())

    def _erase(self, sought: Sought) -> int:
        """Counts the rows of the main branch, as `count` does."""
        changed = super()._erase(sought)
        for branch in self._refs(SnapshotRefType.BRANCH):
            if branch != MAIN:
                erase(partial(self._current, branch), sought)
        return changed

    def _purge(self, search: Search, at: int, *, force: bool) -> None:
        if self._pointer.refusal():
            return
        read, tags = MetadataFiles(search), self._refs(SnapshotRefType.TAG) if force else []
        for tag in tags:
            # The tag moves to a copy of its snapshot that lacks the person, and so keeps everyone else.
            erase(partial(self._current, tag), search.sought)
        for ref in (*self._refs(SnapshotRefType.BRANCH), *tags):
            unbury(partial(self._current, ref), search)
            self._renew(ref, search, read)
        if collects_garbage(self._pointer.load().metadata):
            self._expire(search, read, at, force=force)
            history = self._history(search, read)
            if not history.is_whole():
                raise UnavailableError(f"a manifest of {self._name} cannot be decoded, so no file was removed")
            search.files.remove(history.garbage(at, force=force))
            search.remove_folders()

    def _examine(self, search: Search, at: int) -> Remains:
        read = MetadataFiles(search)
        history = self._history(search, read)
        leftovers = list(history.leftovers(can_commit=self._pointer.refusal() is None))
        metadata = f"{counted(len(read.seen), 'file{s}')} of Iceberg metadata, with bounds and partition values"
        return search.remains(history.parts, leftovers, metadata, at)

    def _refs(self, kind: SnapshotRefType) -> list[str]:
        return refs_of(self._pointer.load().metadata, kind)

    def _history(self, search: Search, read: MetadataFiles) -> IcebergHistory:
        listed, loaded, manifests = search.files.listed(), self._pointer.load(), Manifests()
        names = refs_of(loaded.metadata, SnapshotRefType.BRANCH)
        branches = [IcebergState(self._pointer, loaded, it, manifests) for it in names]
        return IcebergHistory(search, read, listed, loaded, branches)

    def _renew(self, ref: str, search: Search, read: MetadataFiles) -> None:
        """A head cannot expire, so one that tells of the person is followed by one with the same rows that does not."""
        for _ in attempts():
            history = self._history(search, read)
            state = IcebergState(self._pointer, history.loaded, ref, Manifests())
            head, stale = history.loaded.metadata.snapshot_by_name(ref), history.stale_manifests(state)
            if head is None or not (stale or history.in_summary(head)):
                return
            state.require_writable(NOBODY)
            if state.commit((), stale):
                return

    def _expire(self, search: Search, read: MetadataFiles, at: int, *, force: bool) -> None:
        for _ in attempts():
            history = self._history(search, read)
            metadata = history.loaded.metadata
            dues, tags = expiries(metadata), refs_of(metadata, SnapshotRefType.TAG)
            ended = [it for it in tags if dues[metadata.refs[it].snapshot_id] <= at]
            heads = {it.snapshot_id for name, it in metadata.refs.items() if name not in ended}
            going = [it for it in history.expirable() if it not in heads and (force or dues[it] <= at)]
            untagged = ({"ref-name": it} for it in ended if metadata.refs[it].snapshot_id in going)
            removal = RemoveSnapshotsUpdate.model_validate({"snapshot-ids": going})
            updates: list[TableUpdate] = [*map(RemoveSnapshotRefUpdate.model_validate, untagged), removal]
            if not going or self._pointer.commit(history.loaded, updates):
                return


class IcebergFolder(IcebergTable):
    """One that a scan of a folder found."""

    def __init__(self, storage: Storage, location: Location) -> None:
        super().__init__(location.url, InFolder(storage, location))
