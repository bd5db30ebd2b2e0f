"""Webhooks and Airflow installations that run steps in our place. Their addresses are never shown again."""

from collections.abc import Callable
from dataclasses import dataclass

import msgspec
from msgspec import Struct

from dyeline.audit.trail import Act, record
from dyeline.governance.privacy.saga.assets import job_name
from dyeline.governance.privacy.saga.erasures import Chore, commit
from dyeline.model.answers.privacy_sagas import HandOffCard, HandOffKind
from dyeline.model.erasure import Action
from dyeline.model.errors import NotFoundError
from dyeline.model.names import AssetName
from dyeline.model.times import now
from dyeline.model.viewer import Viewer
from dyeline.store.database import Transaction
from dyeline.store.store import Store


class HandOff(Struct, frozen=True):
    kind: HandOffKind
    url: str
    secret: str | None = None  # signs a webhook, or is Airflow's token

    def __repr__(self) -> str:
        return f"HandOff({self.kind})"


@dataclass(frozen=True, slots=True)
class Errand:
    """All that a hand-off is sent. It holds nothing of the person."""

    id: str  # the same when a delivery is repeated
    request: str
    asset: str
    dataset: AssetName
    action: Action
    job: AssetName | None


Send = Callable[[HandOff, Errand], str | None]
"""Returns why it did not arrive, or None if it did."""


def list_hand_offs(tx: Transaction) -> list[HandOffCard]:
    return [{"name": name, "kind": kind} for name, kind in sorted(tx.rows("SELECT name, kind FROM erasure_hand_offs"))]


def set_hand_off(tx: Transaction, actor: Viewer, name: str, hand_off: HandOff) -> None:
    tx.run(
        """INSERT INTO erasure_hand_offs (name, kind, sealed) VALUES (:name, :kind, :sealed)
        ON CONFLICT (name) DO UPDATE SET kind = :kind, sealed = :sealed""",
        name=name,
        kind=hand_off.kind,
        sealed=tx.keys.seal(msgspec.json.encode(hand_off)),
    )
    record(tx, actor, Act("privacy.hand_off.set", name, {"kind": hand_off.kind}))


def remove_hand_off(tx: Transaction, actor: Viewer, name: str) -> None:
    if not tx.run("DELETE FROM erasure_hand_offs WHERE name = :name", name=name):
        raise NotFoundError(f"no hand-off is named {name!r}", hint="`dyeline privacy hand-off list` shows them")
    record(tx, actor, Act("privacy.hand_off.remove", name))


def is_released(chore: Chore) -> bool:
    """Whether the hand-off has asked us to run the step ourselves."""
    return chore.progress.handed_at is not None and chore.word.released_round == chore.progress.round


def hand_over(store: Store, send: Send, chore: Chore) -> bool:
    """Whether it has been reported done. If not, the step has its state."""
    progress, name = chore.progress, chore.step.hand_off
    if progress.handed_at is None:
        progress.round, progress.handed_at, progress.is_delivered = progress.round + 1, now(), False
        progress.has_begun = True
        commit(store.records, [chore])  # the answer may come before the delivery returns
    if chore.word.reported_round == progress.round:
        if chore.word.reported_done:
            return True
        progress.handed_at = None
        chore.postpone("waiting", f"{name} reported a failure, and will be asked again")
    elif not progress.is_delivered and (failure := _deliver(store, send, chore)):
        chore.postpone("not_covered", f"it could not be handed to {name}: {failure}")
    else:
        progress.is_delivered = True
        chore.postpone("waiting", f"it has been handed to {name}")
    return False


def _deliver(store: Store, send: Send, chore: Chore) -> str | None:
    step, request = chore.step, chore.erasure.case.id
    with store.records.read() as tx:
        sealed = tx.value("SELECT sealed FROM erasure_hand_offs WHERE name = :name", name=step.hand_off)
    if (stored := sealed and store.keys.unseal(sealed)) is None:
        return "set it up with `dyeline privacy hand-off set`"
    job = job_name(store.projections, step.job) if step.job else None
    errand_id = f"dyeline_{request}_{step.asset}_{chore.progress.round}"
    return send(
        msgspec.json.decode(stored, type=HandOff), Errand(errand_id, request, step.asset, step.name, step.action, job)
    )
