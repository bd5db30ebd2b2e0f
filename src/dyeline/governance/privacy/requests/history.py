"""What officers did with a request, and what they wrote.

Their words outlive the request's secrets and may well name the person. So the identifiers are taken out, the rest is
stored encrypted, and none of it goes into the audit trail.
"""

import re
from collections.abc import Iterable

import msgspec
from msgspec import Struct

from dyeline.audit.trail import Act, record
from dyeline.governance.privacy.cases import Case, secrets_of
from dyeline.governance.privacy.identifiers import fingerprint
from dyeline.governance.privacy.plans import Identifier
from dyeline.model.answers.privacy import Happening
from dyeline.model.redaction import without_credentials
from dyeline.model.times import now
from dyeline.model.viewer import Viewer
from dyeline.store.database import Transaction
from dyeline.store.log import encode

_REMOVED = "[removed]"
_ADDRESS = re.compile(r"(?<![\w.+-])\w[\w.+'-]*@[\w-]+(?:\.[\w-]+)*")
_ACTIONS: dict[Happening, str] = {
    "opened": "privacy.open",
    "verified": "privacy.verify_identity",
    "approved": "privacy.approve",
    "extended": "privacy.extend",
    "refused": "privacy.refuse",
    "withdrawn": "privacy.withdraw",
    "told": "privacy.tell_recipient",
    "downloaded": "privacy.download",
}


class Event(Struct, frozen=True, omit_defaults=True):
    at: int
    by: str
    what: Happening
    text: str | None = None
    recipient: str | None = None


def note(
    tx: Transaction,
    actor: Viewer,
    case: Case,
    what: Happening,
    text: str | None = None,
    recipient: str | None = None,
    **detail: object,
) -> None:
    """Adds to the history and to the audit trail. Call it before the secrets are destroyed."""
    event = Event(now(), actor.name, what, _impersonal(tx, case, text), _impersonal(tx, case, recipient))
    tx.run(
        """INSERT INTO privacy_history (request, place, sealed)
        SELECT :id, coalesce(max(place), 0) + 1, :sealed FROM privacy_history WHERE request = :id""",
        id=case.id,
        sealed=tx.keys.seal(encode(event)),
    )
    record(tx, actor, Act(_ACTIONS[what], case.id, {"right": case.right, **detail}))


def history_of(tx: Transaction, case_id: str) -> list[Event]:
    sealed = tx.values("SELECT sealed FROM privacy_history WHERE request = :id ORDER BY place", id=case_id)
    return [msgspec.json.decode(content, type=Event) for it in sealed if (content := tx.keys.unseal(it))]


def _impersonal(tx: Transaction, case: Case, text: str | None) -> str | None:
    if not text:
        return None
    if secrets := secrets_of(tx, case.id):
        traces = secrets.plan.traces if secrets.plan else ()
        text = _without(text, (*(it.value for it in secrets.identifiers), *traces))
    # An address is still known by its fingerprint when the secrets are gone.
    known = tx.values("SELECT fingerprint FROM privacy_subjects WHERE request = :id", id=case.id)
    theirs = [it for it in _ADDRESS.findall(text) if fingerprint(tx.keys, Identifier("email", it.lower())) in known]
    return without_credentials(_without(text, theirs))


def _without(text: str, values: Iterable[str]) -> str:
    for value in sorted(values, key=len, reverse=True):
        text = re.sub(rf"(?<![^\W_]){re.escape(value)}(?![^\W_])", _REMOVED, text, flags=re.IGNORECASE)
    return text
