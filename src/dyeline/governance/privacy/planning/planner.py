"""Finds every dataset that holds a person, and what to do in each."""

from collections.abc import Sequence

from dyeline.governance.privacy.plans import Identifier, Plan
from dyeline.graph.index.index import GraphIndex
from dyeline.store.store import Store


class Planner:
    def __init__(self, store: Store, index: GraphIndex) -> None:
        self._store = store
        self._index = index

    def plan(self, person: Sequence[Identifier], *, purge_now: bool = False, earlier: Plan | None = None) -> Plan:
        """Changes nothing. A store that is down gives steps with an obstacle, and is no error.

        `purge_now` is the operator's choice to force every purge at once. With `earlier`, the keys that it resolved
        count as found, though the rows that led to them may be gone, and no new key is taken from a root.
        """
        raise NotImplementedError
