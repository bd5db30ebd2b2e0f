"""Whether a user can query an asset in its warehouse, as of the last sync."""

from collections import defaultdict
from collections.abc import Mapping

import msgspec
from msgspec import Struct

from dyeline.governance.policy.warehouses.comparison import Comparison
from dyeline.governance.policy.warehouses.records import State, as_text, enforced
from dyeline.model.answers.enforcement import Queryable, RoleReach
from dyeline.model.errors import ForbiddenError
from dyeline.model.times import SECOND, format_bound, now
from dyeline.model.viewer import Viewer
from dyeline.store.database import Transaction

_OVERDUE = 120 * SECOND


class _Held(Struct, frozen=True, array_like=True):
    role: str
    columns: list[str]
    is_whole: bool
    all_rows: bool
    view: str | None
    view_columns: list[str]


def reaches_in(compared: Comparison) -> dict[str, str]:
    """For each asset's id, the text to store."""
    found: dict[str, dict[str, list[_Held]]] = {}
    for key, relation in compared.survey.relations.items():
        if table := compared.decisions.tables.get(relation.asset):
            by_user = found.setdefault(table.id, defaultdict(list))
            for role, user in compared.mapping.items():
                reach = compared.reaches[key, role]
                own, viewed = (
                    [it for it in relation.columns if it in of] for of in (reach.columns, reach.view_columns)
                )
                if own or viewed:
                    is_whole = len(own) == len(relation.columns)
                    by_user[user].append(
                        _Held(role, own, is_whole, reach.rows == "all" and bool(own), reach.view, viewed)
                    )
    return {asset: as_text(it) for asset, it in found.items()}


def replace_reaches(tx: Transaction, source_id: str, reaches: Mapping[str, str]) -> None:
    sql = "SELECT asset, reaches FROM grant_reaches WHERE source = :id"
    stored: dict[str, str] = dict(tx.rows(sql, id=source_id))
    gone = ({"id": source_id, "asset": asset} for asset, it in stored.items() if reaches.get(asset) != it)
    tx.run_many("DELETE FROM grant_reaches WHERE source = :id AND asset = :asset", gone)
    new = ({"id": source_id, "asset": asset, "it": it} for asset, it in reaches.items() if stored.get(asset) != it)
    tx.run_many("INSERT INTO grant_reaches (asset, source, reaches) VALUES (:asset, :id, :it)", new)


def whose(viewer: Viewer, user: str | None) -> str | None:
    if user not in (None, viewer.user) and not viewer.has("admin"):
        raise ForbiddenError("only an administrator may ask about another user")
    return user or viewer.user


def queryable(tx: Transaction, asset_id: str, user: str | None) -> Queryable:
    sql = """SELECT source, name, reaches FROM grant_reaches JOIN scan_sources ON id = source WHERE asset = :asset"""
    rows = [(enforced(tx, source), name, text) for source, name, text in tx.rows(sql, asset=asset_id)]
    answer: Queryable = {
        "user": user,
        "answer": "unknown",
        "reason": None,
        "roles": [],
        "as_of": None,
        "is_stale": False,
    }
    if not rows:
        return answer | {"reason": "no sync of grants has seen this asset"}
    synced, source, text = max(rows, key=lambda row: row[0].state.synced_at or 0)
    is_overdue = synced.due_at is not None and synced.due_at + _OVERDUE < now()
    answer |= {"as_of": format_bound(synced.state.synced_at), "is_stale": is_overdue or synced.state.error is not None}
    if reason := _why_unknown(synced.state, user):
        return answer | {"reason": reason}
    held = msgspec.json.decode(text, type=dict[str, list[_Held]]).get(user or "", [])
    answer["roles"] = [_shown(source, it) for it in held]
    if any(it.is_whole for it in held):
        return answer | {"answer": "yes"}
    if held:
        return answer | {"answer": "through_view" if any(it.view for it in held) else "some_columns"}
    return answer | {"answer": "no", "reason": "no role of this user may select from it"}


def _why_unknown(state: State, user: str | None) -> str | None:
    if user is None:
        return "this token belongs to no user"
    return None if user in state.mapped.values() else "no role in the warehouse is mapped to this user"


def _shown(source: str, it: _Held) -> RoleReach:
    return {
        "source": source,
        "role": it.role,
        "columns": it.columns,
        "all_rows": it.all_rows,
        "view": it.view,
        "view_columns": it.view_columns,
    }
