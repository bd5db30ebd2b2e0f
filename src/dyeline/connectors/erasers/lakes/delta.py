"""Erases from a Delta Lake table."""

from dyeline.connectors.erasers.lakes.delta_history import DeltaHistory
from dyeline.connectors.erasers.lakes.delta_state import DeltaState
from dyeline.connectors.erasers.lakes.table import VersionedTable, unbury
from dyeline.connectors.erasers.lakes.table_files import TableFiles
from dyeline.connectors.erasers.lakes.table_search import Search, counted
from dyeline.connectors.lakes.locations import Location
from dyeline.connectors.lakes.storage import Storage
from dyeline.model.erasure import Remains


class DeltaTable(VersionedTable):
    def __init__(self, storage: Storage, location: Location) -> None:
        super().__init__(location.url)
        self._files = TableFiles(storage, location)

    def _current(self) -> DeltaState:
        return DeltaState(self._files)

    def _purge(self, search: Search, at: int, *, force: bool) -> None:
        unbury(self._current, search)
        DeltaHistory(search, at).purge(force=force)
        search.remove_folders()

    def _examine(self, search: Search, at: int) -> Remains:
        history = DeltaHistory(search, at)
        log = f"{counted(len(history.log_files), 'file{s}')} of the Delta log, with statistics and partition values"
        return search.remains(history.state.parts, history.leftovers(), log, at)
