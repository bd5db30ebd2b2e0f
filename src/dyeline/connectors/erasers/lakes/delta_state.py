"""The newest version of a Delta table, and a commit on top of it.

The commit is written here because deltalake's `delete` logs its predicate, and its lower-level transaction cannot
remove a file that has a deletion vector.
"""

import json
import re
import uuid
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from functools import cached_property, partial
from typing import Any
from urllib.parse import quote

import deltalake
import numpy as np
import pyarrow as pa

from dyeline.connectors.erasers.lakes.delta_log import Action, Log, encoded
from dyeline.connectors.erasers.lakes.masks import Mask
from dyeline.connectors.erasers.lakes.table_files import TableFiles
from dyeline.connectors.erasers.lakes.table_layout import Layout, stored_name
from dyeline.connectors.erasers.lakes.table_parts import Part, Rewriter, Rewritten, Written
from dyeline.connectors.lakes.locations import Location
from dyeline.model.erasure import Sought
from dyeline.model.errors import BadInputError
from dyeline.model.times import now

ENGINE = "Dyeline"
_READABLE = {"columnMapping", "deletionVectors", "timestampNtz", "typeWidening", "v2Checkpoint", "vacuumProtocolCheck"}
_WRITABLE = _READABLE | {"appendOnly", "invariants", "checkConstraints", "generatedColumns", "identityColumns"}
_WRITABLE |= {"changeDataFeed", "domainMetadata", "allowColumnDefaults", "clustering"}
_NEWEST_READER, _NEWEST_WRITER = 3, 7
_LONGEST_BOUND = 64


class DeltaState:
    def __init__(self, files: TableFiles) -> None:
        self.files, self.log = files, Log(files)
        self._require("reader", _NEWEST_READER, _READABLE)
        schema = pa.schema(deltalake.Schema.from_json(self.log.metadata["schemaString"]).to_arrow())
        partitioned_by = tuple(self.log.metadata.get("partitionColumns") or ())
        layout = Layout(schema, self.log.setting("columnMapping.mode") == "id", unstored=partitioned_by)
        self._names = {stored_name(it): it.name for it in schema}
        self.rewriter = Rewriter(files, layout, files.root, partitioned_by)
        self.parts = [self._part(identity, add) for identity, add in self.log.added.items()]

    def named(self, values: Mapping[str, object] | None) -> dict[str, object]:
        """Partition values or statistics, under the names that the columns have now."""
        return {self._names.get(name, name): None if it == "" else it for name, it in (values or {}).items()}

    def opened(self, version: int) -> deltalake.DeltaTable:
        root = self.files.root
        uri = root.path if root.scheme == "file" else root.url
        return deltalake.DeltaTable(uri, version, self.files.storage.delta_options(root))

    def require_writable(self, sought: Sought) -> None:
        self.files.require_atomic_creation()
        self._require("writer", _NEWEST_WRITER, _WRITABLE)
        if sought.rows.any_of and self.log.setting("appendOnly") == "true":
            raise BadInputError("the Delta table is append-only", hint="its owner can set delta.appendOnly to false")
        for column in sought.columns:
            word = re.compile(rf"(?<!\w){re.escape(column.rpartition('.')[2])}(?!\w)", re.IGNORECASE)
            if any(map(word.search, self._rules())):
                problem = f"a constraint or a generated column depends on {column!r}"
                raise BadInputError(problem, hint="delete the rows instead of anonymising them")

    def commit(self, changes: Sequence[Rewritten]) -> bool:
        at, is_change = now() // 1_000, any(it.changed for it in changes)
        operation = "WRITE" if is_change else "OPTIMIZE"
        about = {"timestamp": at, "operation": operation, "operationParameters": {}, "engineInfo": ENGINE}
        about |= {"readVersion": self.log.version, "isBlindAppend": False, "txnId": str(uuid.uuid4())}
        actions: list[Action] = [{"commitInfo": about}]
        for change in changes:
            add = change.part.entry
            old = {
                it: add[it] for it in ("path", "partitionValues", "size", "deletionVector") if add.get(it) is not None
            }
            removal = {"deletionTimestamp": at, "dataChange": is_change, "extendedFileMetadata": True}
            actions.append({"remove": old | removal})
            addition = {"modificationTime": at, "dataChange": is_change}
            actions += [{"add": self._described(it, add) | addition} for it in change.files]
        return self.files.create(self.log.folder / f"{self.log.version + 1:020}.json", encoded(actions))

    def _require(self, role: str, newest: int, known: set[str]) -> None:
        protocol = self.log.protocol
        unknown = sorted(set(protocol.get(f"{role}Features") or ()) - known)
        if unknown or protocol[f"min{role.title()}Version"] > newest:
            needs = ", ".join(unknown) or "a newer protocol"
            hint = "delete the rows with the engine that writes it"
            raise BadInputError(f"a {role} of this Delta table needs {needs}, which Dyeline lacks", hint=hint)

    def _rules(self) -> Iterator[str]:
        settings = self.log.metadata.get("configuration") or {}
        yield from (rule for name, rule in settings.items() if name.startswith("delta.constraints."))
        for column in self.rewriter.layout.schema:
            for key in (b"delta.generationExpression", b"delta.invariants"):
                if rule := (column.metadata or {}).get(key):
                    yield f"{column.name} {rule.decode()}"

    def _part(self, identity: object, add: Action) -> Part:
        location = self.log.locate(add["path"])
        shown = partial(self._shown, location) if add.get("deletionVector") else None
        return Part(location, identity, self.named(add.get("partitionValues")), add, shown)

    def _shown(self, location: Location, batch: Any, start: int) -> Mask:
        # A vector may end at its last deleted row.
        known = self._vectors[location][start : start + batch.num_rows].to_numpy(zero_copy_only=False)
        return np.concatenate([known, np.ones(batch.num_rows - len(known), bool)])

    @cached_property
    def _vectors(self) -> dict[Location, Any]:
        listed = pa.table(self.opened(self.log.version).deletion_vectors().read_all())
        pairs = zip(listed["filepath"].to_pylist(), listed["selection_vector"], strict=True)
        return {self.log.locate(path): vector.values for path, vector in pairs}

    def _described(self, file: Written, old: Action) -> Action:
        values = old.get("partitionValues") or {}
        return {
            "path": quote(file.location.path[len(self.files.root.path) + 1 :], safe="/="),
            "partitionValues": {it: None if self._names.get(it) in file.blanked else values[it] for it in values},
            "size": file.size,
            "stats": json.dumps(_statistics(file.footer, json.loads(old.get("stats") or "{}")), default=date.isoformat),
        }


def _statistics(footer: Any, old: Mapping[str, Any]) -> dict[str, object]:
    """Only for the columns that had them, since an owner may keep personal columns out of the log."""
    least, most, nulls = {}, {}, {}
    for at in range(footer.num_columns):
        name = footer.schema.column(at).path
        groups = [footer.row_group(it).column(at).statistics for it in range(footer.num_row_groups)]
        if name not in (old.get("nullCount") or {}) or not all(it and it.has_null_count for it in groups):
            continue
        nulls[name] = sum(it.null_count for it in groups)
        is_plain = footer.schema.column(at).logical_type.type in ("NONE", "INT", "STRING", "DATE")
        if is_plain and name in (old.get("minValues") or {}) and all(it.has_min_max for it in groups):
            bounds = min(it.min for it in groups), max(it.max for it in groups)
            if all(type(it) in (int, str, date) and len(str(it)) <= _LONGEST_BOUND for it in bounds):
                least[name], most[name] = bounds
    return {"numRecords": footer.num_rows, "minValues": least, "maxValues": most, "nullCount": nulls}
