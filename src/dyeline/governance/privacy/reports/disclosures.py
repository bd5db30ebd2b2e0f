"""Disclosures of health data, and one person's accounting of them (45 CFR 164.528).

The person is kept only as a fingerprint, and all else is sealed.
"""

from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from typing import get_args

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from dyeline.audit.trail import Act, record
from dyeline.governance.privacy.identifiers import fingerprint
from dyeline.governance.privacy.plans import Identifier
from dyeline.model.answers.privacy_reports import (
    AccountedDisclosure,
    DisclosureAccounting,
    DisclosureBasis,
    DisclosuresRecorded,
    ExemptBasis,
)
from dyeline.model.errors import BadInputError, NotFoundError, UnavailableError
from dyeline.model.viewer import Viewer
from dyeline.store.database import Transaction

_YEARS = 6
_LONGEST_TEXT = 4_000
_SUSPENDABLE = ("health_oversight", "law_enforcement")


class Disclosure(Struct, frozen=True):
    day: date
    recipient: str
    description: str
    purpose: str
    address: str = ""
    basis: DisclosureBasis = "other"
    reference: str = ""  # tells apart two that are otherwise the same
    suspended_until: date | None = None  # the last day on which the agency that received it wants it left out

    def check(self) -> None:
        for field in ("recipient", "description", "purpose", "address", "reference"):
            if len(getattr(self, field)) > _LONGEST_TEXT:
                raise BadInputError(f"{field} is longer than {_LONGEST_TEXT:,} characters", field=field)
            if not getattr(self, field) and field not in ("address", "reference"):
                raise BadInputError(f"{field} is empty", field=field)
        # Somewhere it is tomorrow already.
        if self.day > today() + timedelta(days=1):
            raise BadInputError("the date is in the future", field="date")
        if self.suspended_until and self.basis not in _SUSPENDABLE:
            raise BadInputError(f"only a disclosure for {' or '.join(_SUSPENDABLE)} can be suspended", field="basis")

    @property
    def is_accountable(self) -> bool:
        return self.basis not in get_args(ExemptBasis) and today() > (self.suspended_until or date.min)


def today() -> date:
    return datetime.now(UTC).date()


def record_disclosures(
    tx: Transaction, actor: Viewer, given: Sequence[tuple[Identifier, Disclosure]]
) -> DisclosuresRecorded:
    """One that is recorded already is not added again. It only takes a suspension, if it comes with one."""
    rows = [_row(tx, person, disclosure) for person, disclosure in given]
    ids = [str(it["id"]) for it in rows]
    added = len(set(ids) - set(tx.values("SELECT id FROM disclosures WHERE id IN :ids", ids=ids)))
    suspended = [row for row, (_, it) in zip(rows, given, strict=True) if it.suspended_until]
    insert = "INSERT INTO disclosures (id, fingerprint, sealed) VALUES (:id, :fingerprint, :sealed) ON CONFLICT (id)"
    tx.run_many(f"{insert} DO NOTHING", rows)
    tx.run_many(f"{insert} DO UPDATE SET sealed = excluded.sealed", suspended)
    counts = {"added": added, "known": len(ids) - added, "suspended": len(suspended)}
    record(tx, actor, Act("disclosure.record", ids[0] if len(ids) == 1 else "disclosures", counts))
    return {"ids": ids, "added": added, "known": len(ids) - added, "warnings": []}


def remove_disclosure(tx: Transaction, actor: Viewer, disclosure_id: str) -> None:
    if not tx.run("DELETE FROM disclosures WHERE id = :id", id=disclosure_id):
        raise NotFoundError("no disclosure has that id", hint="`dyeline report disclosures` shows a person's")
    record(tx, actor, Act("disclosure.remove", disclosure_id))


def accounting(
    tx: Transaction, actor: Viewer, person: Sequence[Identifier], since: date | None, until: date | None
) -> DisclosureAccounting:
    """It is for the person to read, so nothing in it hints at those that are exempt or suspended."""
    until = until or today()
    since = max(since or date.min, _years_before(until))
    if since > until:
        raise BadInputError("since is after until", field="since")
    fingerprints = sorted({fingerprint(tx.keys, it) for it in person})
    stored = tx.rows("SELECT id, sealed FROM disclosures WHERE fingerprint IN :any", any=fingerprints)
    every = sorted(((key, _unsealed(tx, sealed)) for key, sealed in stored), key=lambda it: (it[1].day, it[0]))
    listed = [_shown(key, it) for key, it in every if it.is_accountable and since <= it.day <= until]
    detail = {"since": str(since), "until": str(until), "disclosures": [it["id"] for it in listed]}
    record(tx, actor, Act("disclosure.account", ", ".join(fingerprints), detail))
    return {"since": str(since), "until": str(until), "disclosures": listed}


def _years_before(day: date) -> date:
    is_leap_day = (day.month, day.day) == (2, 29)
    return date(max(day.year - _YEARS, 1), day.month, day.day - is_leap_day)


def _row(tx: Transaction, person: Identifier, disclosure: Disclosure) -> dict[str, object]:
    whose = fingerprint(tx.keys, person)
    key = tx.keys.digest(msgspec.json.encode(("disclosure", whose, replace(disclosure, suspended_until=None))))
    return {"id": key, "fingerprint": whose, "sealed": tx.keys.seal(msgspec.json.encode(disclosure))}


def _unsealed(tx: Transaction, sealed: bytes) -> Disclosure:
    if (content := tx.keys.unseal(bytes(sealed))) is None:
        raise UnavailableError("a disclosure cannot be decrypted", hint="restore it from a backup")
    return msgspec.json.decode(content, type=Disclosure)


def _shown(key: str, disclosure: Disclosure) -> AccountedDisclosure:
    return {
        "id": key,
        "date": str(disclosure.day),
        "recipient": disclosure.recipient,
        "address": disclosure.address or None,
        "description": disclosure.description,
        "purpose": disclosure.purpose,
        "basis": disclosure.basis,
        "reference": disclosure.reference or None,
    }
