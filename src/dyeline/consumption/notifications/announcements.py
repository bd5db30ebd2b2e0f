"""Tells the owners of what a change would break, before it is made."""

from collections import defaultdict
from collections.abc import Callable
from typing import cast

from dyeline.audit.trail import Act, record
from dyeline.consumption.notifications.destinations import all_destinations
from dyeline.consumption.notifications.interests import interests_served_by, is_of_kind, owner_key
from dyeline.governance.catalog.stewardship.directory import Owner, directory_in
from dyeline.graph.queries.catalog import Catalog, Found
from dyeline.model.answers.catalog import AssetCard
from dyeline.model.answers.impact import Announcement, Impact, Recipient
from dyeline.model.digests import key_of
from dyeline.model.times import DAY, now
from dyeline.model.viewer import ADMINISTRATOR, Viewer
from dyeline.store.database import Database, Transaction
from dyeline.store.notices import Notice, last_posted, post

_KIND = "change.planned"
_VERBS = {
    "drop_column": "drop",
    "rename_column": "rename",
    "retype_column": "change the type of",
    "drop_table": "drop",
}


def announce(
    records: Database, catalog: Catalog, asset: Found, assess: Callable[[Catalog], Impact], message: str, *, send: bool
) -> Announcement:
    """The owners of what the viewer may not see are told too, but only the others are listed."""
    seen = assess(catalog)
    sees_all = catalog.viewer.has("admin") and catalog.viewer.namespaces is None
    whole = seen if sees_all else assess(Catalog(catalog.tx, ADMINISTRATOR))
    notice = _notice(catalog.viewer, whole, message)
    with records.read() as tx:
        recipients = _recipients(tx, seen, lambda viewer: bool(Catalog(catalog.tx, viewer).cards([asset.number])))
    return {
        "posted": send and _post_once(records, catalog.viewer, notice, whole, message),
        "summary": notice.summary,
        "owners": recipients,
        "unowned": _unowned(seen),
        "restricted": bool(catalog.portrait(asset.number).protections.restrictions),
        "truncated": seen["truncated"],
        "hidden": seen["hidden"],
    }


def _notice(actor: Viewer, impact: Impact, message: str) -> Notice:
    """All who may see the changed asset can read it, so it names nothing that is downstream."""
    start, owners = impact["start"], sorted(_owned(impact))
    summary = f"{actor.name} plans to {_VERBS[impact['change']]} {_subject(impact)}. {message.strip()}".strip()
    key = key_of(_KIND, start["id"], summary, str(now() // DAY), *owners)
    return Notice(key, _KIND, summary, start["id"], owners)


def _post_once(records: Database, actor: Viewer, notice: Notice, impact: Impact, message: str) -> bool:
    with records.write() as tx:
        before = last_posted(tx)
        post(tx, notice)
        if last_posted(tx) == before:
            return False
        detail = {"id": notice.asset, "change": impact["change"], "message": message, "owners": notice.owners}
        record(tx, actor, Act("impact.notify", _subject(impact), detail))
        return True


def _subject(impact: Impact) -> str:
    return ".".join(filter(None, (impact["start"]["name"], impact["start"].get("column"))))


def _owned(impact: Impact) -> dict[str, set[str]]:
    """By owner, the ids of their affected assets. One who owns only a job has none."""
    owned = defaultdict(set, {owner: set[str]() for job in impact["jobs"] for owner in job["owners"]})
    for it in impact["affected"]:
        for owner in it["owners"]:
            owned[owner].add(it["id"])
    return owned


def _unowned(impact: Impact) -> list[AssetCard]:
    owned = {id_ for ids in _owned(impact).values() for id_ in ids}
    left = {it["id"]: it for it in impact["affected"] if it["id"] not in owned}
    return [cast(AssetCard, {key: dict(it)[key] for key in AssetCard.__annotations__}) for it in left.values()]


def _recipients(tx: Transaction, impact: Impact, may_see: Callable[[Viewer], bool]) -> list[Recipient]:
    known = directory_in(tx).owners
    reached = {
        name
        for destination in all_destinations(tx).values()
        for it in interests_served_by(tx, destination)
        if it.watch in ("owned", "addressed") and is_of_kind(_KIND, it.kinds) and may_see(it.viewer)
        for name in it.names
    }
    return [
        {
            "owner": owner,
            "assets": len(assets),
            "has_destination": owner_key(owner) in reached,
            "email": contact.email or None,
            "chat": contact.chat or None,
        }
        for owner, assets in sorted(_owned(impact).items())
        for contact in [known.get(owner) or Owner(owner)]
    ]
