"""Stores how a sync ended, schedules the next, and tells administrators what is new."""

from dataclasses import replace

from msgspec import structs

from dyeline.governance.catalog.scans.sources import Registered, source_with_id
from dyeline.governance.policy.warehouses import records
from dyeline.governance.policy.warehouses.comparison import Comparison
from dyeline.governance.policy.warehouses.drift import counted, drift_in
from dyeline.governance.policy.warehouses.reaches import reaches_in, replace_reaches
from dyeline.governance.policy.warehouses.records import Enforced, State
from dyeline.model.answers.enforcement import GrantProbe
from dyeline.model.times import SECOND, now
from dyeline.store.notices import Notice, post
from dyeline.store.store import Store

_RETRY_SECONDS = 15  # in drive mode, where a revocation may be waiting


def keep(
    store: Store, source: Registered, compared: Comparison, probe: GrantProbe | None, *, is_behind: bool = False
) -> Enforced:
    drift, reaches, at = drift_in(compared), reaches_in(compared), now()
    unsettled = {role for it in compared.plan.steps for role in it.roles}.intersection(compared.retired)
    state = State(
        synced_at=at,
        mapped=dict(compared.mapping),
        drift=counted(drift),
        notes=compared.notes(),
        driven=sorted({*compared.mapping, *unsettled}) if compared.settings.mode == "drive" else [],
        roles=sorted(compared.survey.roles.keys() - compared.logins),
        assets=compared.decisions.assets,
        fingerprint=compared.decisions.fingerprint(),
    )
    with store.records.write() as tx:
        before = records.enforced(tx, source.id)
        due_at = _after(at, 1 if is_behind else before.settings.every_seconds)
        after = replace(before, state=structs.replace(state, probe=probe or before.state.probe), due_at=due_at)
        if source_with_id(tx, source.id) is None:
            return after
        records.save(tx, after)
        replace_reaches(tx, source.id, reaches)
        if new := records.replace_drift(tx, source.id, drift):
            words = f"{len(new):,} new differences" if len(new) > 1 else "a new difference"
            summary = f"The grants of {source.name} have {words} from policy. On {new[0]['name']}, {new[0]['summary']}"
            post(tx, Notice(f"grants.drift {source.id} {at}", "grants.drift", summary))
        if probe and probe["failed"] and not new and probe != before.state.probe:
            summary = f"After its grants were applied, {source.name} failed {probe['failed']:,} of the probe's checks"
            post(tx, Notice(f"grants.probe {source.id} {at}", "grants.drift", summary))
    return after


def keep_failure(store: Store, source: Registered, error: str) -> None:
    """The last result stays. One notice is posted for each run of failures."""
    with store.records.write() as tx:
        before, at = records.enforced(tx, source.id), now()
        every = before.settings.every_seconds
        seconds = min(every or _RETRY_SECONDS, _RETRY_SECONDS) if before.settings.mode == "drive" else every
        state = structs.replace(before.state, failed_at=at, error=error)
        records.save(tx, replace(before, state=state, due_at=_after(at, seconds)))
        if before.state.error is None:
            summary = f"The grants of {source.name} could not be synced: {error}"
            post(tx, Notice(f"grants.failed {source.id} {at}", "grants.failed", summary))


def _after(at: int, seconds: int) -> int | None:
    return at + seconds * SECOND if seconds else None
