"""GDPR Article 19: those who were given the data are told of its erasure."""

from dyeline.governance.privacy.cases import Case
from dyeline.governance.privacy.plans import Plan
from dyeline.governance.privacy.requests.deadlines import day_of
from dyeline.governance.privacy.requests.history import note
from dyeline.governance.privacy.requests.paperwork import case_in
from dyeline.graph.queries.catalog import Catalog
from dyeline.model.errors import ConflictError
from dyeline.model.viewer import ADMINISTRATOR, Viewer
from dyeline.store.database import Database
from dyeline.store.notices import Notice
from dyeline.store.store import Store


def notices_to_owners(store: Store, case: Case, plan: Plan) -> list[Notice]:
    """Of the assets that we cannot erase from. A store that is merely down will be tried again, and gets none."""
    beyond = {
        step.asset: step.name.name
        for step in plan.steps
        if step.action == "manual" or (step.obstacle and not (step.source and step.rows))
    }
    with store.projections.read() as tx:
        everything = Catalog(tx, ADMINISTRATOR)
        numbers = tx.rows("SELECT id, number FROM assets WHERE id IN :ids", ids=beyond)
        owners = {asset: everything.portrait(number).owners for asset, number in numbers}
    return [
        Notice(
            f"privacy recipient {case.id} {asset}",
            "privacy.recipient",
            f"A person is being erased under the request {case.id}, and {name} may hold a copy that Dyeline cannot"
            f" erase. Ask a privacy officer who it is, and remove them by {day_of(case.due_at)}",
            asset,
            owners.get(asset, ()),
        )
        for asset, name in beyond.items()
    ]


def record_told(records: Database, officer: Viewer, case_id: str, recipient: str, remark: str | None) -> None:
    """That a recipient outside the organisation was told."""
    with records.write() as tx:
        case = case_in(tx, case_id, "running", "incomplete", "complete")
        if case.right != "erasure":
            raise ConflictError("recipients are told of erasures, and this is a request for access")
        note(tx, officer, case, "told", remark, recipient)
