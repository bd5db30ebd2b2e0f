"""Access requests and emergency access: who may do what with them, and when."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from msgspec.structs import replace

from dyeline.audit.trail import record
from dyeline.governance.catalog.stewardship.directory import directory_of
from dyeline.governance.policy import request_records
from dyeline.governance.policy.decider import Decider
from dyeline.governance.policy.request_news import act_of, notices_of
from dyeline.governance.policy.request_outlook import opens_anything, outlook
from dyeline.governance.policy.request_records import Request, Step
from dyeline.graph.queries.catalog import Catalog, Found
from dyeline.graph.queries.finding import Reference, find, find_column
from dyeline.model.answers.access_requests import AccessAction, AccessRequestCard, AccessRequestDetail, AccessState
from dyeline.model.answers.catalog import Page
from dyeline.model.errors import BadInputError, ConflictError, ForbiddenError, NotFoundError
from dyeline.model.paging import first_page, unknown_cursor
from dyeline.model.redaction import without_credentials
from dyeline.model.times import DAY, FOREVER, SECOND, format_bound, format_span, format_time, now
from dyeline.store.database import Database, Transaction
from dyeline.store.notices import post

View = Literal["all", "mine", "awaiting"]

_HOUR = 3_600 * SECOND
_LONGEST, _LONGEST_EMERGENCY = 365 * DAY, 8 * _HOUR
_MOST_PENDING = 100


@dataclass(frozen=True, slots=True)
class Ask:
    asset: str  # its id
    columns: Sequence[str]
    reason: str
    seconds: int
    purpose: str = ""


@dataclass(frozen=True, slots=True)
class Wanted:
    view: View = "all"
    state: AccessState | None = None
    user: str | None = None
    asset: str | None = None
    emergency: bool | None = None


@dataclass(frozen=True, slots=True)
class _Target:
    asset: Found
    owners: Sequence[str]  # with the members of owning teams


class Requests:
    """A request shows to its user and to those who may decide it, and only while they may see its asset."""

    def __init__(self, records: Database, catalog: Catalog, decider: Decider) -> None:
        self._decider = decider
        self._records = records
        self._catalog = catalog
        self._viewer = catalog.viewer
        self._directory = directory_of(records)
        self._targets: dict[str, _Target | None] = {}

    def ask(self, ask: Ask) -> Request:
        request = self._new(ask, _LONGEST)
        with self._records.write() as tx:
            _refuse_repeat(tx, request)
            return self._save(tx, request)

    def declare_emergency(self, ask: Ask) -> Request:
        new = self._new(ask, _LONGEST_EMERGENCY)
        request = replace(new, is_emergency=True, outcome="approved", until=new.at + new.length)
        helps = opens_anything(self._decider, request)
        with self._records.write() as tx:
            _refuse_repeat(tx, request)
            if not helps:
                raise ConflictError(
                    f"no policy lets {request.user} read more of this asset in an emergency",
                    hint="ask its owners with `dyeline access request`",
                )
            return self._save(tx, request)

    def approve(self, request_id: str, seconds: int | None, note: str) -> Request:
        with self._records.write() as tx:
            request, step = self._begin(tx, request_id, "approve", note)
            length = request.length if seconds is None else seconds * SECOND
            if length > request.length:
                message = f"access was asked for {format_span(request.length)}, and cannot be given for longer"
                raise BadInputError(message, field="seconds")
            return self._save(tx, replace(request, outcome="approved", decision=step, until=step.at + length))

    def refuse(self, request_id: str, note: str) -> Request:
        with self._records.write() as tx:
            request, step = self._begin(tx, request_id, "refuse", note)
            return self._save(tx, replace(request, outcome="refused", decision=step))

    def withdraw(self, request_id: str, note: str) -> Request:
        with self._records.write() as tx:
            request, step = self._begin(tx, request_id, "withdraw", note)
            return self._save(tx, replace(request, outcome="withdrawn", end=step))

    def revoke(self, request_id: str, note: str) -> Request:
        with self._records.write() as tx:
            request, step = self._begin(tx, request_id, "revoke", note)
            return self._save(tx, replace(request, outcome="revoked", end=step, until=step.at))

    def get(self, request_id: str) -> Request:
        with self._records.read() as tx:
            return self._find(tx, request_id)

    def detail(self, request: Request) -> AccessRequestDetail:
        card = self._card(request)
        is_open = card["state"] in ("pending", "approved")
        columns, warnings = outlook(self._decider, request) if is_open else ([], [])
        return {**card, "outlook": columns, "warnings": warnings}

    def page(self, wanted: Wanted, cursor: str | None, limit: int) -> Page[AccessRequestCard]:
        """Newest first."""
        asset = find(self._catalog, Reference(wanted.asset)).card["id"] if wanted.asset else None

        def fits(card: AccessRequestCard) -> bool:
            is_in_view = {"mine": card["user"] == self._viewer.user, "awaiting": "approve" in card["actions"]}
            pairs = (wanted.state, card["state"]), (asset, card["asset"]["id"]), (wanted.emergency, card["emergency"])
            return is_in_view.get(wanted.view, True) and all(asked in (None, found) for asked, found in pairs)

        with self._records.read() as tx:
            before = request_records.number_of(tx, cursor) if cursor else FOREVER
            if before is None:
                raise unknown_cursor()
            user = wanted.user or (self._viewer.user if wanted.view == "mine" else None)
            shown = filter(self._shows, request_records.newest_first(tx, user, before))
            return first_page(filter(fits, map(self._card, shown)), limit, lambda card: card["id"])

    def _new(self, ask: Ask, longest: int) -> Request:
        if (user := self._viewer.user) is None:
            raise ForbiddenError("access is given to a user, and this token has none", hint="sign in as yourself")
        if (length := ask.seconds * SECOND) > longest:
            raise BadInputError(f"this access can last {format_span(longest)} at most", field="seconds")
        asset = find(self._catalog, Reference(ask.asset))
        columns = tuple(sorted({find_column(self._catalog, asset, it) for it in ask.columns}))
        reason, purpose = without_credentials(ask.reason.strip()), without_credentials(ask.purpose)
        return Request(str(uuid.uuid4()), user, asset.card["id"], columns, reason, length, now(), purpose=purpose)

    def _begin(self, tx: Transaction, request_id: str, action: AccessAction, note: str) -> tuple[Request, Step]:
        request = self._find(tx, request_id)
        if action in self._actions(request):
            return request, Step(self._viewer.name, now(), without_credentials(note.strip()))
        state, needed = request.state(now()), "approved" if action == "revoke" else "pending"
        if state != needed:
            raise ConflictError(f"cannot {action} this request: it is {state}, not {needed}", state=state)
        if action == "withdraw":
            raise ForbiddenError(f"only {request.user} can withdraw this request", hint="you can refuse it")
        raise ForbiddenError(f"nobody can {action} their own request")

    def _save(self, tx: Transaction, request: Request) -> Request:
        target = self._of(request)
        request_records.save(tx, request)
        record(tx, self._viewer, act_of(request, target.asset.card["name"]))
        for notice in notices_of(request, target.asset.card["name"], target.owners):
            post(tx, notice)
        return request

    def _find(self, tx: Transaction, request_id: str) -> Request:
        request = request_records.stored(tx, request_id)
        if request is None or not self._shows(request):
            raise NotFoundError(f"no access request has the id {request_id!r}", hint="`dyeline access list` shows them")
        return request

    def _shows(self, request: Request) -> bool:
        target, user = self._target(request.asset), self._viewer.user
        return target is not None and (self._viewer.has("steward") or user in (request.user, *target.owners))

    def _actions(self, request: Request) -> list[AccessAction]:
        """Of a request that shows: anyone else who sees it may decide it."""
        state = request.state(now())
        if state == "pending":
            return ["withdraw"] if request.user == self._viewer.user else ["approve", "refuse"]
        return ["revoke"] if state == "approved" else []

    def _of(self, request: Request) -> _Target:
        target = self._target(request.asset)
        assert target is not None
        return target

    def _target(self, asset_id: str) -> _Target | None:
        if asset_id not in self._targets:
            try:
                asset = find(self._catalog, Reference(asset_id))
            except NotFoundError:
                self._targets[asset_id] = None
            else:
                self._targets[asset_id] = _Target(asset, self._owners_of(asset))
        return self._targets[asset_id]

    def _owners_of(self, asset: Found) -> list[str]:
        portrait = self._catalog.portrait(asset.number)
        # Any pipeline can name an owner, which must not let it choose who approves.
        owners = portrait.owners if "owners" in portrait.editors else ()
        return [it.removeprefix("user:") for it in self._directory.with_members(owners)]

    def _card(self, request: Request) -> AccessRequestCard:
        decision, end = request.decision, request.end
        return {
            "id": request.id,
            "state": request.state(now()),
            "emergency": request.is_emergency,
            "user": request.user,
            "asset": self._of(request).asset.card,
            "columns": list(request.columns),
            "reason": request.reason,
            "seconds": request.seconds,
            "requested_at": format_time(request.at),
            "decided_by": decision.by if decision else None,
            "decided_at": format_time(decision.at) if decision else None,
            "note": decision.note or None if decision else None,
            "until": format_bound(request.until),
            "ended_by": end.by if end else None,
            "end_note": end.note or None if end else None,
            "actions": self._actions(request),
        }


def _refuse_repeat(tx: Transaction, new: Request) -> None:
    """Access that is about to end can be asked for again, so that there is no gap."""
    pending = 0
    for old in request_records.newest_first(tx, new.user):
        state = old.state(new.at)
        pending += state == "pending"
        if state == "pending" and old.includes(new):
            raise ConflictError(f"request {old.id} already asks for this", hint="withdraw it first", request=old.id)
        outlasts = state == "approved" and (new.is_emergency or old.grant.until >= new.at + new.length)
        if outlasts and old.includes(new):
            raise ConflictError(f"{new.user} has this access until {format_time(old.grant.until)}", request=old.id)
    if pending >= _MOST_PENDING and not new.is_emergency:
        raise ConflictError(f"{new.user} has {pending} requests pending", hint="withdraw some of them")
