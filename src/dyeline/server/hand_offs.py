"""Delivers the steps of an erasure to webhooks, signed as notices are, and to Airflow."""

from dyeline.connectors.airflow import Airflow
from dyeline.consumption.notifications import channels
from dyeline.governance.privacy.saga.hand_offs import Errand, HandOff
from dyeline.model.answers.notifications import NoticeCard
from dyeline.model.answers.privacy_sagas import HandOffKind
from dyeline.model.times import format_time, now

_OUR_DAG = "dyeline_erasure"


class StepNotice(NoticeCard):
    step: dict[str, object]


def usable_hand_off(kind: HandOffKind, url: str, secret: str | None) -> HandOff:
    """A webhook is given a secret if it has none."""
    if kind == "airflow":
        Airflow(url, secret)
    else:
        secret = secret or channels.new_secret()
        channels.service_of(channels.Address(url, secret))
    return HandOff(kind, url, secret)


def send(hand_off: HandOff, errand: Errand) -> str | None:
    if hand_off.kind == "webhook":
        return channels.send(channels.Address(hand_off.url, hand_off.secret), errand.id, _notice(errand))
    airflow = Airflow(hand_off.url, hand_off.secret)
    if errand.job is None:
        return airflow.trigger([_OUR_DAG], errand.id, {"request": errand.request, "asset": errand.asset})
    # OpenLineage names a task DAG.TASK, and either part may hold dots.
    parts = errand.job.name.split(".")
    return airflow.trigger([".".join(parts[:end]) for end in range(len(parts), 0, -1)], errand.id, {})


def _notice(errand: Errand) -> StepNotice:
    job = errand.job
    return {
        "number": 0,
        "at": format_time(now()),
        "kind": "privacy.step",
        "summary": f"A step of the erasure {errand.request} is yours to run",
        "asset": None,
        "step": {
            "request": errand.request,
            "asset": errand.asset,
            "namespace": errand.dataset.namespace,
            "name": errand.dataset.name,
            "action": errand.action,
            "job": job and {"namespace": job.namespace, "name": job.name},
        },
    }
