"""A dataset of Parquet, ORC or CSV files. Only those that hold the rows are written again."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import pyarrow as pa

from dyeline.connectors.erasers.lakes.buckets import bucket_of
from dyeline.connectors.erasers.lakes.changes import only
from dyeline.connectors.erasers.lakes.columns import path_to, require, rows_of
from dyeline.connectors.erasers.lakes.decoding import Decoder
from dyeline.connectors.erasers.lakes.examining import examine
from dyeline.connectors.erasers.lakes.faults import Faults
from dyeline.connectors.erasers.lakes.history import History
from dyeline.connectors.erasers.lakes.inventory import Inventory, take_inventory
from dyeline.connectors.erasers.lakes.masks import left, taken
from dyeline.connectors.erasers.lakes.rewriting import Rewriter
from dyeline.connectors.erasers.lakes.writers import LINKED, UNFINISHED
from dyeline.connectors.failures import kind_of, translating
from dyeline.connectors.lakes.locations import Location
from dyeline.connectors.lakes.storage import Storage
from dyeline.model.erasure import Remains, Sought
from dyeline.model.errors import BadInputError, UnavailableError
from dyeline.model.rows import Row, Selection

_Answer = TypeVar("_Answer")
_MOST_PASSES = 3


class Files:
    def __init__(self, storage: Storage, location: Location, has_header: bool | None = None) -> None:
        self._storage, self._location, self._has_header = storage, location, has_header

    def count(self, rows: Selection) -> int:
        with self._doing("read") as faults:
            inventory, decoder = self._survey(rows.columns)
            count = 0
            for location in inventory.live:
                with faults.noting(location), self._storage.file(location) as file:
                    count += sum(int(taken(it, rows).sum()) for it in decoder.batches(location, file, rows.columns))
            return count

    def read(self, rows: Selection | None, columns: Sequence[str] | None = None) -> Iterator[Row]:
        wanted = (*(rows.columns if rows else ()), *(columns or ()))
        with self._doing("read") as faults:
            inventory, decoder = self._survey(wanted)
            for location in inventory.live:
                with faults.noting(location), self._storage.file(location) as file:
                    for batch in decoder.batches(location, file, None if columns is None else wanted):
                        yield from rows_of(only(batch, taken(batch, rows)) if rows else batch, columns)

    def delete(self, rows: Selection) -> int:
        return self._change(Sought(rows))

    def anonymise(self, rows: Selection, columns: Sequence[str]) -> int:
        return self._change(Sought(rows, tuple(columns))) if columns else 0

    def purge(self, sought: Sought, *, force: bool) -> None:
        with self._doing("purge") as faults:
            self._sweep()
            inventory, decoder = self._survey((*sought.rows.columns, *sought.columns))
            rewriter = Rewriter(self._storage, decoder, inventory)
            for location in inventory.live:
                with faults.noting(location), suppress(FileNotFoundError):
                    # Live rows are for a delete to take, which comes after a check of the holds.
                    if self._ask(location, partial(decoder.has_unused_entry, sought=sought)):
                        rewriter.edit(location, partial(taken, rows=Selection(())))
            # A hidden file may be a job's work in progress, or someone's backup.
            for location in self._hidden_copies(inventory, decoder) if force else ():
                with faults.noting(location), suppress(FileNotFoundError):
                    if self._ask(location, partial(decoder.has_rows, sought=sought)):
                        rewriter.edit(location, partial(left, sought=sought), sought.columns)
            self._tidy(decoder, sought)
            if bucket := bucket_of(self._storage, self._location):
                # What cannot be read stays, and examining it says so.
                History(bucket, inventory, decoder, sought).purge(Faults(), force=force)

    def examine(self, sought: Sought) -> Remains:
        with self._doing("examine"):
            return examine(self._storage, *self._survey((*sought.rows.columns, *sought.columns)), sought)

    def _change(self, sought: Sought) -> int:
        count, done = 0, set[Location]()
        with self._doing("change") as faults:
            self._sweep()
            inventory, decoder = self._survey((*sought.rows.columns, *sought.columns))
            # A compaction may move rows into new files meanwhile.
            for _ in range(_MOST_PASSES):
                rewriter = Rewriter(self._storage, decoder, inventory)
                for location in (it for it in inventory.live if it not in done):
                    with faults.noting(location), suppress(FileNotFoundError):
                        count += self._change_file(rewriter, decoder, location, sought)
                done.update(inventory.live)
                inventory = take_inventory(self._storage, self._location)
                if done.issuperset(inventory.live):
                    break
            if count:
                self._tidy(decoder, sought)
            return count

    def _change_file(self, rewriter: Rewriter, decoder: Decoder, location: Location, sought: Sought) -> int:
        with self._storage.file(location) as file:
            if not decoder.has_rows(location, file, sought):
                return 0
        if named := [it for it in sought.columns if decoder.partition(location).get(it)]:
            raise BadInputError(f"{named[0]!r} is in the names of its folders, so the rows can only be deleted")
        return rewriter.edit(location, partial(left, sought=sought), sought.columns)

    def _hidden_copies(self, inventory: Inventory, decoder: Decoder) -> list[Location]:
        """Those whose columns are the dataset's. In any other, the same key may be someone else's."""
        hidden = {
            it: self._ask(it, decoder.names) for it in inventory.hidden if not it.leaf.endswith((UNFINISHED, LINKED))
        }
        live = inventory.live if any(hidden.values()) else ()
        known = {name for it in live for name in self._ask(it, decoder.names) or ()}
        return [location for location, names in hidden.items() if names and known.issuperset(names)]

    def _ask(self, location: Location, question: Callable[[Location, Any], _Answer]) -> _Answer | None:
        """None if the file cannot be read. It then stays as it is, and examining it says so."""
        with Faults().noting(location), self._storage.file(location) as file:
            return question(location, file)
        return None

    def _tidy(self, decoder: Decoder, sought: Sought) -> None:
        """Removes the emptied files and folders that are named after the person, and what summarised them."""
        inventory = take_inventory(self._storage, self._location)
        rewriter = Rewriter(self._storage, decoder, inventory)

        def is_theirs(location: Location) -> bool:
            return decoder.is_named_after(location, sought) or decoder.names_partition(location, sought.rows)

        for location in filter(is_theirs, (*inventory.live, *inventory.hidden)):
            with Faults().noting(location):
                rewriter.remove_if_empty(location)
        for folder in sorted(inventory.folders, key=lambda it: it.path, reverse=True):
            if is_theirs(folder / "."):
                rewriter.remove_folder_if_empty(folder)
        rewriter.renew_summary()

    def _sweep(self) -> None:
        if self._location.scheme == "file":
            from dyeline.connectors.erasers.lakes.disk import sweep

            inventory = take_inventory(self._storage, self._location)
            files = (*inventory.live, *inventory.hidden)
            for folder in {Path(it.full_path).resolve().parent for it in files}:
                sweep(folder)

    def _survey(self, wanted: Sequence[str]) -> tuple[Inventory, Decoder]:
        """A column that no file has is an error, unless there is no file left to ask."""
        inventory = take_inventory(self._storage, self._location)
        decoder, missing, has_schema = Decoder(self._location, self._has_header, wanted), list(wanted), False
        for location in inventory.live:
            if not missing:
                break
            with Faults().noting(location), self._storage.file(location) as file:
                if (contents := decoder.contents(location, file)) and contents.schema.names:
                    schema = decoder.with_partition(location, pa.Table.from_batches([], contents.schema)).schema
                    missing, has_schema = [it for it in missing if not path_to(schema, it)], True
        if has_schema:
            require((), missing)
        return inventory, decoder

    @contextmanager
    def _doing(self, verb: str) -> Iterator[Faults]:
        faults, failure = Faults(), f"could not {verb} {self._location.name.name}"
        with translating(lambda error: UnavailableError(f"{failure}: {kind_of(error)}")):
            yield faults
        faults.raise_any(failure)
