"""Who can read an asset's columns, and why."""

from dataclasses import dataclass

from dyeline.auth.users import User
from dyeline.governance.policy.decider import Snapshot
from dyeline.governance.policy.language import APPROVED_REQUEST
from dyeline.graph.queries.catalog import Catalog
from dyeline.graph.queries.finding import Reference, find, find_column
from dyeline.model.access import GuardedColumn, GuardedTable, TableDecision, Verdict, denial
from dyeline.model.answers.catalog import AssetCard, Page
from dyeline.model.answers.policies import ColumnVerdict, ExplainedAccess, PolicyOutcome, UserVerdicts
from dyeline.model.errors import ForbiddenError, NotFoundError, UnavailableError
from dyeline.model.paging import first_page
from dyeline.model.viewer import Viewer

_NO_USER = denial("this token stands for no user")


@dataclass(frozen=True, slots=True)
class Question:
    snapshot: Snapshot
    asset: AssetCard
    table: GuardedTable
    columns: tuple[GuardedColumn, ...]  # those asked about
    purpose: str

    @classmethod
    def about(cls, catalog: Catalog, snapshot: Snapshot, asset_id: str, column: str | None, purpose: str) -> "Question":
        asset = find(catalog, Reference(asset_id))
        table = snapshot.table(Reference(asset.card["id"]))
        if table is None:
            raise UnavailableError(f"decisions do not know {asset.card['name']} yet", hint="try again")
        if not column:
            return cls(snapshot, asset.card, table, table.columns, purpose)
        name = find_column(catalog, asset, column)
        found = tuple(it for it in table.columns if it.name == name) or (GuardedColumn(name, None, frozenset()),)
        return cls(snapshot, asset.card, table, found, purpose)

    def for_one(self, viewer: Viewer, user_id: str | None) -> ExplainedAccess:
        """Without `user_id`, for the viewer."""
        if user_id and user_id != viewer.user:
            if not viewer.has("steward"):
                raise ForbiddenError("this token lacks the scope steward, which it needs to ask about another user")
            if user_id not in self.snapshot.users:
                raise NotFoundError(f"no user has the id {user_id!r}", hint="an unknown user is denied everything")
        return {**self._verdicts(user_id or viewer.user), "asset": self.asset, "version": self.snapshot.version}

    def for_all(self, after: str | None, limit: int) -> Page[UserVerdicts]:
        ids = sorted(it for it in self.snapshot.users if it > (after or ""))
        return first_page(map(self._verdicts, ids), limit, lambda it: it["user"] or "")

    def _verdicts(self, user_id: str | None) -> UserVerdicts:
        if user_id is None:
            decision = TableDecision(self.table, (_NO_USER,) * len(self.table.columns))
        else:
            decision = self.snapshot.decide(user_id, self.table, self.purpose)
        by_name = dict(zip((it.name for it in self.table.columns), decision.verdicts, strict=True))
        user = self.snapshot.users.get(user_id or "", User())
        return {
            "user": user_id,
            "roles": list(user.roles),
            "groups": list(user.groups),
            "region": user.region,
            "columns": [_described(it, by_name.get(it.name) or decision.of(it.name)) for it in self.columns],
            "row_filters": list(decision.row_filters),
        }


def outcome_of(verdict: Verdict, row_filters: tuple[str, ...]) -> PolicyOutcome:
    return {
        "effect": verdict.effect,
        "mask": verdict.mask,
        "row_filters": [] if verdict.effect == "deny" else list(row_filters),
        "policies": list(verdict.policies),
        "reason": _reason(verdict),
    }


def _described(column: GuardedColumn, verdict: Verdict) -> ColumnVerdict:
    return {
        "column": column.name,
        "sensitive": column.is_sensitive,
        "effect": verdict.effect,
        "mask": verdict.mask,
        "policies": list(verdict.policies),
        "reason": _reason(verdict),
    }


def _reason(verdict: Verdict) -> str:
    if verdict.reason:
        return verdict.reason
    if verdict.policies == (APPROVED_REQUEST,):
        return "an approved request permits it"
    return "a policy masks it" if verdict.mask else "a policy permits it"
