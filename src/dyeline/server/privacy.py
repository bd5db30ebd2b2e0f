"""The parts that serve privacy requests, wired together."""

from dyeline.governance.privacy.planning.planner import Planner
from dyeline.graph.index.index import GraphIndex
from dyeline.store.store import Store


class Privacy:
    def __init__(self, store: Store, index: GraphIndex, *, alone: bool) -> None:
        self.planner = Planner(store, index)

    def get_going(self, case_id: str) -> None:
        """After a request was scheduled. A server's worker takes it up; with no server it is run here."""
