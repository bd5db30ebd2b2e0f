"""When an Iceberg table's own settings let each of its snapshots expire."""

from pyiceberg.table.metadata import TableMetadata
from pyiceberg.table.refs import SnapshotRefType
from pyiceberg.table.snapshots import ancestors_of

from dyeline.model.times import DAY, FOREVER

_DEFAULT_AGE = 5 * DAY // 1_000


def collects_garbage(metadata: TableMetadata) -> bool:
    """It is switched off where the files are shared with another table."""
    return metadata.properties.get("gc.enabled", "true").lower() == "true"


def refs_of(metadata: TableMetadata, kind: SnapshotRefType) -> list[str]:
    return [name for name, it in metadata.refs.items() if it.snapshot_ref_type == kind]


def expiries(metadata: TableMetadata) -> dict[int, int]:
    """By snapshot. A branch's head is dated as if it had just been replaced, since a purge would replace it."""

    def setting(own: int | None, name: str, default: int) -> int:
        return own or int(metadata.properties.get(f"history.expire.{name}", default))

    def after(made_at: int, age: int) -> int:
        return min((made_at + age) * 1_000, FOREVER)

    found: dict[int, int] = {}
    for ref in metadata.refs.values():
        line = list(ancestors_of(metadata.snapshot_by_id(ref.snapshot_id), metadata))
        if ref.snapshot_ref_type == SnapshotRefType.TAG:
            line, age, kept = line[:1], setting(ref.max_ref_age_ms, "max-ref-age-ms", FOREVER), 0
        else:
            age = setting(ref.max_snapshot_age_ms, "max-snapshot-age-ms", _DEFAULT_AGE)
            kept = setting(ref.min_snapshots_to_keep, "min-snapshots-to-keep", 1)
        for depth, it in enumerate(line):
            due = FOREVER if max(depth, 1) < kept else after(it.timestamp_ms, age)
            found[it.snapshot_id] = max(found.get(it.snapshot_id, 0), due)
    age = setting(None, "max-snapshot-age-ms", _DEFAULT_AGE)
    return {it.snapshot_id: found.get(it.snapshot_id) or after(it.timestamp_ms, age) for it in metadata.snapshots}
