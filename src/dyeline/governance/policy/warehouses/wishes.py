"""From decisions to what each role should read, where one relation can show the rows of another."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from dyeline.governance.policy.warehouses.decisions import Decisions
from dyeline.model.grants import Key, Relation, Wanted

_NOTHING = Wanted()


@dataclass(frozen=True, slots=True)
class Aims:
    relations: Mapping[Key, Relation]
    allowed: dict[Key, dict[str, Wanted]]  # by the policies
    wishes: dict[Key, dict[str, Wanted]] = field(default_factory=dict)
    withheld: dict[tuple[Key, str], str] = field(default_factory=dict)  # why a wish is less than is allowed
    notes: list[str] = field(default_factory=list)

    def table_of(self, key: Key) -> Key:
        """A partition is judged as its table."""
        return (self.relations[key].partition_of if key in self.relations else None) or key

    def columns_of(self, key: Key) -> frozenset[str]:
        return frozenset(self.relations[key].columns if key in self.relations else ())


def aims_of(relations: Mapping[Key, Relation], decisions: Decisions, roles: Collection[str]) -> Aims:
    # Names that differ only in case or in the place of a dot are one asset, whose tags may be of either table.
    namesakes = Counter(it.asset.key for it in relations.values())
    known = {key for key, it in relations.items() if it.asset in decisions.tables and namesakes[it.asset.key] == 1}
    own = {
        key: {role: _allowed(it, decisions, role) if key in known else _NOTHING for role in roles}
        for key, it in relations.items()
        if it.is_scanned and it.partition_of is None
    }
    aims = Aims(relations, own)
    for key, relation in relations.items():
        if key in own:
            aims.wishes[key] = {role: _narrowed(relation, role, aims, known) for role in roles}
            aims.notes.extend(_untraced(relation, aims, decisions))
        else:
            found = {role: _ceiling(relation, role, aims) for role in roles}
            aims.wishes[key] = {role: it for role, it in found.items() if it}
    return aims


def _allowed(relation: Relation, decisions: Decisions, role: str) -> Wanted:
    if (decision := decisions.of(role, relation.asset)) is None:
        return _NOTHING
    verdicts = {column: decision.of(column) for column in relation.columns}
    clear = frozenset(column for column, it in verdicts.items() if it.effect == "allow")
    masks = {column: it.mask for column, it in verdicts.items() if it.effect == "mask" and it.mask}
    return Wanted(clear, masks, decision.row_filters) if clear or masks else _NOTHING


def _narrowed(relation: Relation, role: str, aims: Aims, known: Collection[Key]) -> Wanted:
    wanted = aims.allowed[relation.key][role]
    if wanted == _NOTHING:
        return wanted
    kin = [it for it in relation.kin if it in known and it in aims.allowed]
    for key in [*(relation.reads if relation.runs_as_owner else ()), *kin]:
        if set(_of(key, role, aims).row_filters).difference(wanted.row_filters):
            aims.withheld[relation.key, role] = f"it would show rows of {'.'.join(key)} without their row filter"
            return _NOTHING
    for key in kin:
        theirs = aims.allowed[key][role]
        clear = wanted.clear - _closed(key, role, aims)
        masks = {
            it: mask for it, mask in wanted.masks.items() if it in theirs.masks or it not in _closed(key, role, aims)
        }
        if (clear, masks) != (wanted.clear, wanted.masks):
            aims.withheld[relation.key, role] = f"it shares rows with {'.'.join(key)}, where less is allowed"
            wanted = Wanted(clear, masks, wanted.row_filters)
    return wanted


def _ceiling(relation: Relation, role: str, aims: Aims) -> Wanted | None:
    """For a partition, or a relation beyond the scan: it may show no more than the table whose rows it has."""
    parents = [it for it in (relation.partition_of, *relation.kin) if it and it in aims.allowed]
    is_filtered = any(_of(it, role, aims).row_filters for it in (*parents, *relation.reads))
    closed = {column for it in parents for column in _closed(it, role, aims)}
    reads_closed = any(
        (columns or aims.columns_of(it)) & _closed(it, role, aims) for it, columns in relation.reads.items()
    )
    if relation.reads and not (relation.runs_as_owner and (is_filtered or reads_closed)):
        return None
    return Wanted(frozenset() if is_filtered or reads_closed else frozenset(relation.columns) - closed, is_ceiling=True)


def _untraced(view: Relation, aims: Aims, decisions: Decisions) -> list[str]:
    """Tags reach a view by lineage. If none has, it may only count, or its SQL may not have been understood."""
    if not view.runs_as_owner or view.asset not in decisions.tables:
        return []
    if any(it.is_sensitive for it in decisions.tables[view.asset].columns):
        return []
    readers = [role for role, it in aims.wishes[view.key].items() if it.clear]
    closed = {
        f"{'.'.join(key)}.{column}"
        for key, columns in view.reads.items()
        for role in readers
        for column in columns & _closed(key, role, aims)
    }
    return [f"The view {'.'.join(view.key)} is allowed, though it uses {', '.join(sorted(closed))}."] * bool(closed)


def _of(key: Key, role: str, aims: Aims) -> Wanted:
    return aims.allowed.get(aims.table_of(key), {}).get(role, _NOTHING)


def _closed(key: Key, role: str, aims: Aims) -> frozenset[str]:
    """The columns that the role may not read in the clear."""
    return aims.columns_of(key) - _of(key, role, aims).clear if aims.table_of(key) in aims.allowed else frozenset()
