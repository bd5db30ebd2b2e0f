"""What legal holds keep from a retention rule."""

from collections.abc import Iterator, Sequence

from dyeline.governance.privacy.holds import Hold, Holds
from dyeline.governance.privacy.planning.planner import Planner
from dyeline.governance.privacy.plans import Plan, Step
from dyeline.governance.privacy.retention.columns import UnfitError
from dyeline.governance.privacy.retention.datasets import Child, Dataset, Families, dataset_with_id
from dyeline.governance.privacy.stores import Stores
from dyeline.model.errors import DyelineError
from dyeline.model.names import AssetName
from dyeline.model.rows import Match, Selection, as_text, match
from dyeline.store.database import Database


def reason_to_skip(holds: Holds, dataset: Dataset, descendants: Sequence[Child]) -> str | None:
    """A delete may cascade, so a hold on a table keeps those that it refers to."""
    if reason := holds.reason_to_keep(dataset.id, dataset.tags, ()):
        return reason
    for child in descendants:
        if reason := holds.reason_to_keep(child.dataset.id, child.dataset.tags, ()):
            return f"{child.name.name} refers to its rows, and is under {reason}"
    return None


class HeldPeople:
    """Finds their rows as an erasure would. Each person is planned once in a run."""

    def __init__(self, projections: Database, planner: Planner, stores: Stores, families: Families) -> None:
        self._projections = projections
        self._planner = planner
        self._stores = stores
        self._families = families
        self._plans: dict[str, Plan] = {}
        self._kept: dict[tuple[str, frozenset[str]], dict[str, Step]] = {}

    def rows_in(self, holds: Holds, dataset: Dataset) -> list[Match]:
        """Raises UnfitError if somebody's cannot be told from the others."""
        return [rows for hold in holds.in_force if hold.person for rows in self._rows_of(hold, dataset)]

    def rows_referred_to(self, holds: Holds, source: str, name: AssetName, path: Sequence[str] = ()) -> Iterator[Match]:
        """Whoever's they are, deleting these would orphan a held row, or cascade to it."""
        for child in self._families.children_of(source, name):
            held = self.rows_in(holds, child.dataset)
            if child.name.key not in (*path, name.key) and any(it.person for it in holds.in_force):
                held += self.rows_referred_to(holds, source, child.name, (*path, name.key))
            if held and (keys := self._keys_in(source, child, held)):
                yield Match(child.key.to_columns, keys)

    def _keys_in(self, source: str, child: Child, held: Sequence[Match]) -> tuple[tuple[str, ...], ...]:
        rows = self._stores.open(source, child.name).read(Selection(tuple(held)), child.key.columns)
        keys = {tuple(as_text(row.get(it)) or "" for it in child.key.columns) for row in rows}
        return tuple(sorted(key for key in keys if all(map(str.strip, key))))

    def _rows_of(self, hold: Hold, dataset: Dataset) -> list[Match]:
        plan, step = self._plan(hold), self._steps_kept(hold).get(dataset.id)
        if step is None and not hold.reaches(dataset.id, dataset.tags):
            return []
        if _may_lack_keys(plan):
            raise _unresolved(hold, "not all of their keys could be found; `dyeline erase` without --yes shows why")
        if step is None and dataset.id in hold.assets:
            raise _unresolved(hold, "the hold names this dataset, but no row of theirs was found in it")
        if step is None:
            return _by_address(hold, dataset)
        if step.rows is None or step.count is None:
            raise _unresolved(hold, "it may hold them, but nothing leads to their rows")
        selections = step.rows, *(it.rows for it in step.mentions)
        return [it for selection in selections for it in selection.any_of if isinstance(it, Match)]

    def _steps_kept(self, hold: Hold) -> dict[str, Step]:
        """With the steps through which those are found: without these rows, a later run could not spare the others."""
        key = hold.id, frozenset(hold.assets)
        if key not in self._kept:
            steps = {it.asset: it for it in self._plan(hold).steps}
            kept = [asset for asset in steps if hold.reaches(asset, self._tags_of(asset) if hold.tag else ())]
            for asset in kept:
                kept += [it for it in steps[asset].comes_from if it in steps and it not in kept]
            self._kept[key] = {asset: steps[asset] for asset in kept}
        return self._kept[key]

    def _plan(self, hold: Hold) -> Plan:
        if hold.id not in self._plans:
            try:
                self._plans[hold.id] = self._planner.plan(hold.person)
            except DyelineError as error:
                raise _unresolved(hold, error.message) from None
        return self._plans[hold.id]

    def _tags_of(self, asset_id: str) -> frozenset[str]:
        with self._projections.read() as tx:
            dataset = dataset_with_id(tx, asset_id)
        return dataset.tags if dataset else frozenset()


def _by_address(hold: Hold, dataset: Dataset) -> list[Match]:
    """A plan leaves out the datasets that the privacy rules ignore, which is no reason to lose held rows."""
    addresses = [it.value for it in hold.person if it.kind == "email"]
    return [match(it, addresses, is_loose=True) for it in dataset.columns_tagged("pii.email") if addresses]


def _may_lack_keys(plan: Plan) -> bool:
    """Datasets with no source are a gap in every plan, and no key could have been read from them anyway."""
    is_unread = any(it.source and it.rows and it.count is None for it in plan.steps)
    return is_unread or any("with no source" not in gap for gap in plan.gaps)


def _unresolved(hold: Hold, why: str) -> UnfitError:
    return UnfitError(f"the rows of the person under legal hold {hold.id[:8]} cannot be told from the others: {why}")
