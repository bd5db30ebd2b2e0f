"""Running erasures: single steps, hand-offs, backups and replay."""

from typing import Literal

from typing_extensions import TypedDict

from dyeline.model.answers.privacy import Stage
from dyeline.model.erasure import Action, State

HandOffKind = Literal["webhook", "airflow"]


class HandOffCard(TypedDict):
    name: str
    kind: HandOffKind


class SavedHandOff(HandOffCard):
    secret: str | None  # one that was made just now, and is never shown again


class BackupCard(TypedDict):
    id: str
    source: str
    label: str
    taken_at: str
    expires_at: str


class Replay(TypedDict):
    requests: list[str]
    unreplayable: list[str]  # their identifiers and keys have been destroyed


class ErasureStep(TypedDict):
    asset: str
    namespace: str
    name: str
    action: Action
    state: State | None
    reason: str | None
    erased_at: str | None
    verified_at: str | None
    attested_at: str | None
    pending: bool  # something was said of it that has yet to be acted on
    handed_off: bool
    rows_to_approve: int | None
    task: str | None


class ErasureRun(TypedDict):
    request: str
    stage: Stage
    pending: bool  # a server's pass is due, or running
    next_at: str | None
    steps: list[ErasureStep]


class RowMatch(TypedDict):
    columns: list[str]
    keys: list[list[str]]
    ignore_case: bool


class RowsToErase(TypedDict):
    blank: list[str]  # the columns to anonymise; none if the rows are to be deleted
    any_of: list[RowMatch]
    unless: list[RowMatch]


class StepRows(TypedDict):
    parts: list[RowsToErase]  # in the order in which to erase them
