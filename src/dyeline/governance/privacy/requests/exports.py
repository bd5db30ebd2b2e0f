"""GDPR Article 15: a copy of the person's rows, kept encrypted until it expires."""

import io
import zipfile
from dataclasses import dataclass

import structlog
from msgspec.structs import replace

from dyeline.governance.privacy.cases import (
    Case,
    Outcome,
    Secrets,
    case_with_id,
    outcomes_of,
    save_case,
    save_outcomes,
    save_secrets,
)
from dyeline.governance.privacy.plans import Identifier, Plan, Step
from dyeline.governance.privacy.requests.backgrounds import backgrounds_of, public_gaps
from dyeline.governance.privacy.requests.export_files import Part, files_of, summary_files
from dyeline.governance.privacy.requests.history import note
from dyeline.governance.privacy.requests.paperwork import person_of
from dyeline.governance.privacy.requests.register import planned_outcome
from dyeline.governance.privacy.requests.watching import destroy_expired_exports
from dyeline.governance.privacy.sight import cards_by_id
from dyeline.governance.privacy.stores import Stores
from dyeline.graph.queries.catalog import Catalog
from dyeline.model.errors import DyelineError, ForbiddenError, NotFoundError, TooLargeError, where_raised
from dyeline.model.rows import Row
from dyeline.model.times import DAY, now
from dyeline.store.database import Database, Transaction
from dyeline.store.store import Store

logger = structlog.get_logger()

KEPT_FOR = 30 * DAY
# A dataset's rows are held in memory, and the whole archive is one value in the database.
MOST_ROWS = 200_000


@dataclass(frozen=True, slots=True, repr=False)
class Export:
    archive: bytes
    outcomes: tuple[Outcome, ...]


def make_export(store: Store, case: Case, person: tuple[Identifier, ...], plan: Plan) -> Export:
    backgrounds, content = backgrounds_of(store, plan), io.BytesIO()
    parts: list[Part] = []
    outcomes: list[Outcome] = []
    with Stores(store.records) as stores, zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for step in filter(_may_hold_their_rows, plan.steps):
            rows, fault = _read(stores, step)
            files = files_of(len(parts) + 1, step.name.name, rows)
            for name, file in files.items():
                archive.writestr(name, file)
            count = None if fault else len(rows)
            parts.append(Part(step.name.name, count, tuple(files), fault, backgrounds[step.asset]))
            state = "not_covered" if fault else None
            outcomes.append(replace(planned_outcome(step), rows=count, state=state, reason=fault))
        for name, file in summary_files(case, person, parts, public_gaps(store, plan)).items():
            archive.writestr(name, file)
    return Export(content.getvalue(), tuple(outcomes))


def hand_over(tx: Transaction, case: Case, export: Export) -> None:
    tx.run(
        "INSERT INTO privacy_exports (request, expires_at, size, sealed) VALUES (:id, :expires_at, :size, :sealed)",
        id=case.id,
        expires_at=now() + KEPT_FOR,
        size=len(export.archive),
        sealed=tx.keys.seal(export.archive),
    )
    # The plan's keys are of no more use.
    save_secrets(tx, case.id, Secrets(person_of(tx, case.id)))
    tx.run("DELETE FROM privacy_outcomes WHERE request = :id", id=case.id)
    save_outcomes(tx, case.id, export.outcomes)
    # Nothing more will happen to it, so even with a dataset unread it must not stand in the way of a new request.
    if case.gaps or any(it.state for it in export.outcomes):
        save_case(tx, replace(case, stage="incomplete", closed_at=now()))
    else:
        save_case(tx, replace(case, stage="complete", completed_at=now()))


def download(records: Database, catalog: Catalog, case_id: str) -> bytes:
    destroy_expired_exports(records, now())
    with records.write() as tx:
        case = case_with_id(tx, case_id)
        sql = "SELECT sealed FROM privacy_exports WHERE request = :id"
        sealed = tx.value(sql, id=case_id)
        if not (archive := sealed and tx.keys.unseal(sealed)):
            raise NotFoundError(f"the request has no export: {_why_none(case)}")
        assets = {it.asset for it in outcomes_of(tx, case_id)}
        if not catalog.viewer.has("admin") and assets - cards_by_id(catalog, assets).keys():
            raise ForbiddenError("the export holds datasets that are hidden from you", hint="ask an administrator")
        note(tx, catalog.viewer, case, "downloaded")
    return bytes(archive)


def _why_none(case: Case) -> str:
    if case.right != "access":
        return "it is a request for erasure"
    return "it has expired" if case.approval else "it has not been approved"


def _may_hold_their_rows(step: Step) -> bool:
    """An aggregate has no rows of one person, and nor has a table in which they are only referred to."""
    if step.rows is None:
        return step.action != "recompute"
    return not step.is_of_others or step.count is None


def _read(stores: Stores, step: Step) -> tuple[list[Row], str | None]:
    if step.is_of_others or not (step.source and step.rows):
        return [], step.obstacle or "there is no way to pick out their rows"
    rows: list[Row] = []
    try:
        for row in stores.open(step.source, step.name).read(step.rows):
            # Checked again here, because a row of someone else must never be handed over.
            if step.rows.takes(row):
                rows.append(row)
            if len(rows) > MOST_ROWS:
                raise TooLargeError(f"it has more than {MOST_ROWS:,} of their rows")
    except DyelineError as error:
        return [], error.message
    except Exception as error:  # noqa: BLE001 - a driver's message may quote a value, and the other stores still count
        logger.error("a dataset could not be exported", error=type(error).__name__, at=where_raised(error))
        return [], f"reading it failed with {type(error).__name__}"
    return rows, None
