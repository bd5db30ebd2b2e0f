"""Who asked to read health data, from the trail of decisions."""

from dyeline.audit.history import WantedReads
from dyeline.governance.policy.access_history import reads_of
from dyeline.model.answers.audit import RecordedRead
from dyeline.model.answers.privacy_reports import PhiAccess
from dyeline.model.times import parse_time
from dyeline.model.viewer import Viewer
from dyeline.store.store import Store


def phi_accesses(
    store: Store, viewer: Viewer, user: str | None, since: int | None, until: int | None
) -> list[PhiAccess]:
    """By user, and then by table. Refusals are among them."""
    found: dict[tuple[str, ...], PhiAccess] = {}
    for read in reads_of(store, viewer, WantedReads(user=user, tag="phi", since=since, until=until)):
        key = read["user"], read["namespace"], read["table"], read["effect"], read["purpose"] or "", read["asset"] or ""
        access = found.get(key) or found.setdefault(key, _begun_by(read))
        access["reads"] += 1
        access["columns"] = sorted({*access["columns"], *read["columns"]})
        access["tags"] = sorted({*access["tags"], *read["tags"]})
        access["first_at"] = min(access["first_at"], read["at"], key=_moment)
        access["last_at"] = max(access["last_at"], read["at"], key=_moment)
    return [found[key] for key in sorted(found)]


def _begun_by(read: RecordedRead) -> PhiAccess:
    return {
        "user": read["user"],
        "asset": read["asset"],
        "namespace": read["namespace"],
        "table": read["table"],
        "effect": read["effect"],
        "purpose": read["purpose"],
        "columns": [],
        "tags": [],
        "reads": 0,
        "first_at": read["at"],
        "last_at": read["at"],
    }


def _moment(text: str) -> int:
    return parse_time(text, "at")
