"""Asks what a user may read, and denies when there is no answer."""

from collections.abc import Mapping
from time import monotonic
from typing import Any

import msgspec
from msgspec import Struct

from dyeline.client.connection import Connection
from dyeline.model.access import Effect, Mask
from dyeline.model.caches import Recent
from dyeline.model.errors import BadInputError, DyelineError, ForbiddenError, UnauthenticatedError

KEPT_SECONDS = 15 * 60
_MOST_KEPT = 10_000


class ColumnDecision(Struct, frozen=True):
    """What comes of reading one column of a table."""

    effect: Effect
    mask: Mask | None = None


class Decision(Struct, frozen=True):
    """True if the read may go ahead, with the masks and row filters that it names."""

    allowed: bool = False
    effect: Effect = "deny"
    mask: Mask | None = None
    row_filters: tuple[str, ...] = ()
    policies: tuple[str, ...] = ()
    columns: Mapping[str, ColumnDecision] = {}
    sensitive: bool = True
    stale: bool = False  # from before the server or its database went down
    reason: str | None = None

    def __bool__(self) -> bool:
        return self.allowed


class _Answer(Struct):
    decision: bool
    context: Decision


class Decisions:
    def __init__(self, server: Connection) -> None:
        self._server = server
        self._kept: Recent[bytes, tuple[Decision, float]] = Recent(_MOST_KEPT)

    def ask(self, evaluation: dict[str, Any]) -> Decision:
        asked_at, key = monotonic(), repr(evaluation).encode()
        try:
            decision = _decision_in(self._server.post("/access/v1/evaluation", evaluation), evaluation)
        except (UnauthenticatedError, ForbiddenError):
            self._kept = Recent(_MOST_KEPT)
            raise
        except BadInputError:
            raise
        except (DyelineError, msgspec.ValidationError, RecursionError) as error:
            kept = self._kept.get(key)
            if kept and monotonic() - kept[1] < KEPT_SECONDS:
                return msgspec.structs.replace(kept[0], stale=True)
            return Decision(reason=f"no decision could be had: {error}")
        if not decision.allowed or decision.sensitive:
            self._kept.forget(key)
        elif not decision.stale:
            self._kept.put(key, (decision, asked_at))
        return decision


def _decision_in(document: object, evaluation: dict[str, Any]) -> Decision:
    answer = msgspec.convert(document, _Answer)
    said = answer.context
    is_due = said.effect == "mask" or bool(said.row_filters)
    is_sound = said.effect != "deny" and (said.effect == "mask") == bool(said.mask)
    if answer.decision and (not is_sound or (is_due and not evaluation["context"]["applies_masks"])):
        raise DyelineError("the server's answer contradicts itself")
    return msgspec.structs.replace(said, allowed=answer.decision)
