"""Placing, listing and ending legal holds. The erasures that a hold put off go on when it ends."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec
from msgspec.structs import replace

from dyeline.audit.trail import Act, record
from dyeline.governance.privacy.cases import case_with_id, outcomes_of
from dyeline.governance.privacy.holds import Hold, unsealed
from dyeline.governance.privacy.identifiers import fingerprint
from dyeline.governance.privacy.plans import Identifier
from dyeline.governance.privacy.saga.progress import ask_to_replan, course_of, save_course, tell
from dyeline.governance.privacy.sight import cards_by_id
from dyeline.graph.queries.catalog import Catalog
from dyeline.model.answers.retention import LegalHold
from dyeline.model.errors import BadInputError, ConflictError, NotFoundError
from dyeline.model.times import format_bound, format_time, now
from dyeline.model.viewer import DYELINE, Viewer
from dyeline.store.database import Database, Transaction

_SHORTEST_ID = 8
# Shorter values, such as customer 7, turn up in any text by chance.
_SHORTEST_TELLING = 5


@dataclass(frozen=True, slots=True)
class Order:
    reason: str
    person: Sequence[Identifier] = ()
    assets: Sequence[str] = ()
    tag: str | None = None
    until: int | None = None


def place(tx: Transaction, actor: Viewer, order: Order) -> Hold:
    _check(order)
    hold = Hold(
        str(uuid.uuid4()),
        order.reason,
        actor.name,
        now(),
        order.until,
        tuple(dict.fromkeys(order.assets)),
        order.tag,
        tuple(order.person),
        tuple(sorted({it.kind for it in order.person})),
        frozenset(fingerprint(tx.keys, it) for it in order.person),
    )
    _save(tx, hold)
    scope = {"identifiers": hold.identifier_kinds, "assets": hold.assets, "tag": hold.tag}
    record(tx, actor, Act("hold.place", hold.id, {**scope, "until": format_bound(hold.until)}))
    return hold


def release(tx: Transaction, actor: Viewer, hold_id: str, note: str) -> tuple[Hold, list[str]]:
    """Also returns the requests that are due again."""
    hold = hold_with_id(tx, hold_id)
    if not hold.is_in_force:
        raise ConflictError(f"that hold ended at {format_bound(hold.ended_at or hold.until)}")
    _refuse_naming(hold.person, note, "note")
    ended = replace(hold, ended_at=now(), released_by=actor.name, note=note)
    return ended, _end(tx, actor, "hold.release", ended)


def end_expired(records: Database) -> None:
    sql = "SELECT sealed FROM legal_holds WHERE ended_at IS NULL AND until <= :now"
    with records.read() as tx:
        if not tx.values(sql, now=now()):
            return
    with records.write() as tx:
        for hold in unsealed(tx, tx.values(sql, now=now())):
            _end(tx, DYELINE, "hold.expire", replace(hold, ended_at=hold.until))


def hold_with_id(tx: Transaction, hold_id: str) -> Hold:
    """Or with its first eight characters, by which plans and certificates cite it."""
    sql = "SELECT sealed FROM legal_holds WHERE id = :id OR substr(id, 1, :shortest) = :id"
    found = unsealed(tx, tx.values(sql, id=hold_id.lower().replace("\0", ""), shortest=_SHORTEST_ID))
    if len(found) != 1:
        raise NotFoundError("no hold has that id", hint="`dyeline hold list` shows them")
    return found[0]


def all_holds(tx: Transaction, *, ended_too: bool) -> list[Hold]:
    """Newest first."""
    holds = unsealed(tx, tx.values("SELECT sealed FROM legal_holds ORDER BY placed_at DESC, id"))
    return [it for it in holds if ended_too or it.is_in_force]


def reveal(tx: Transaction, actor: Viewer, hold_id: str) -> tuple[Identifier, ...]:
    hold = hold_with_id(tx, hold_id)
    if not (hold.person and hold.is_in_force):
        raise NotFoundError("that hold names nobody, or has ended and its identifiers are destroyed")
    record(tx, actor, Act("hold.reveal", hold.id))
    return hold.person


def shown_hold(catalog: Catalog, hold: Hold) -> LegalHold:
    cards = cards_by_id(catalog, hold.assets)
    return {
        "id": hold.id,
        "state": "active" if hold.is_in_force else "released" if hold.released_by else "expired",
        "reason": hold.reason,
        "identifier_kinds": list(hold.identifier_kinds),
        "assets": list({it["id"]: it for it in cards.values()}.values()),
        "hidden": len(cards) < len(hold.assets),
        "tag": hold.tag,
        "placed_by": hold.placed_by,
        "placed_at": format_time(hold.placed_at),
        "until": format_bound(hold.until),
        "ended_at": None if hold.is_in_force else format_bound(hold.ended_at or hold.until),
        "released_by": hold.released_by,
        "note": hold.note,
    }


def _check(order: Order) -> None:
    if not (order.person or order.assets or order.tag):
        raise BadInputError("the hold is on nothing", hint="give a person's identifiers, assets or a tag")
    if order.until is not None and order.until <= now():
        raise BadInputError("until has passed already", field="until")
    _refuse_naming(order.person, order.reason, "reason")


def _refuse_naming(person: Sequence[Identifier], text: str, field: str) -> None:
    if any(len(it.value) >= _SHORTEST_TELLING and it.value.lower() in text.lower() for it in person):
        hint = "it outlives the hold, so cite the matter and not the person"
        raise BadInputError(f"the {field} holds the person's identifier", hint=hint, field=field)


def _end(tx: Transaction, actor: Viewer, action: str, hold: Hold) -> list[str]:
    _save(tx, replace(hold, person=()))
    resumed = [case_id for case_id in _requests_under(tx, hold) if _resume(tx, case_id)]
    record(tx, actor, Act(action, hold.id, {"requests": resumed}))
    return resumed


def _requests_under(tx: Transaction, hold: Hold) -> list[str]:
    sql = "SELECT request FROM privacy_secrets"
    if hold.fingerprints:
        sql += " WHERE request IN (SELECT request FROM privacy_subjects WHERE fingerprint IN :fingerprints)"
    return sorted(tx.values(sql, fingerprints=hold.fingerprints))


def _resume(tx: Transaction, case_id: str) -> bool:
    """A step with no state yet counts too: a pass may have seen the hold, and have yet to say so."""
    case = case_with_id(tx, case_id)
    if case.right != "erasure" or case.approval is None or case.closed_at is not None:
        return False
    held = [it.asset for it in outcomes_of(tx, case_id) if it.state in ("held", None)]
    for asset in held:
        tell(tx, case_id, asset)
    if held:
        # Before its first pass a request has no run of which to ask.
        save_course(tx, case_id, course_of(tx, case_id))
        ask_to_replan(tx, case_id)
    return bool(held)


def _save(tx: Transaction, hold: Hold) -> None:
    tx.run(
        """INSERT INTO legal_holds (id, placed_at, until, ended_at, sealed)
        VALUES (:id, :placed_at, :until, :ended_at, :sealed)
        ON CONFLICT (id) DO UPDATE SET ended_at = :ended_at, sealed = :sealed""",
        id=hold.id,
        placed_at=hold.placed_at,
        until=hold.until,
        ended_at=hold.ended_at,
        sealed=tx.keys.seal(msgspec.json.encode(hold)),
    )
