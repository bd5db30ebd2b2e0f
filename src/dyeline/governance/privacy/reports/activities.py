"""Processing activities: what only a person can say for the records of GDPR Article 30(1)."""

import msgspec
from msgspec import Struct

from dyeline.audit.trail import Act, record
from dyeline.governance.privacy.sight import cards_by_id
from dyeline.graph.queries.catalog import Catalog
from dyeline.model.answers.privacy_reports import DataTransfer, LegalBasis, ProcessingActivity
from dyeline.model.errors import BadInputError, NotFoundError
from dyeline.model.times import format_time
from dyeline.model.viewer import Viewer
from dyeline.store.database import Transaction


class Activity(Struct, frozen=True, kw_only=True):
    """It covers the personal data in any of its domains, tags and assets."""

    name: str
    controller: str
    officer: str | None
    purposes: list[str]
    legal_basis: LegalBasis
    data_subjects: list[str]
    recipients: list[str]
    transfers: list[DataTransfer]
    security_measures: str | None
    retention_note: str | None
    domains: list[str]
    tags: list[str]
    assets: list[str]  # ids
    set_by: str
    set_at: int


def all_activities(tx: Transaction) -> list[Activity]:
    stored = (msgspec.json.decode(it, type=Activity) for it in tx.values("SELECT body FROM processing_activities"))
    return sorted(stored, key=lambda it: it.name)


def save_activity(tx: Transaction, actor: Viewer, activity: Activity) -> None:
    if not (activity.domains or activity.tags or activity.assets):
        raise BadInputError("the activity covers nothing", hint="give it domains, tags or assets", field="domains")
    tx.run(
        """INSERT INTO processing_activities (name, body) VALUES (:name, :body)
        ON CONFLICT (name) DO UPDATE SET body = :body""",
        name=activity.name,
        body=msgspec.json.encode(activity).decode(),
    )
    said = ("purposes", "legal_basis", "domains", "tags", "assets")
    record(tx, actor, Act("activity.set", activity.name, {it: getattr(activity, it) for it in said}))


def remove_activity(tx: Transaction, actor: Viewer, name: str) -> None:
    if not tx.run("DELETE FROM processing_activities WHERE name = :name", name=name):
        raise NotFoundError(f"no activity is named {name!r}", hint="`dyeline report activity list` shows them")
    record(tx, actor, Act("activity.remove", name))


def shown_activity(catalog: Catalog, activity: Activity) -> ProcessingActivity:
    cards = {it["id"]: it for it in cards_by_id(catalog, activity.assets).values()}
    shown = msgspec.structs.asdict(activity) | {"assets": list(cards.values()), "set_at": format_time(activity.set_at)}
    return msgspec.convert(shown, ProcessingActivity)
