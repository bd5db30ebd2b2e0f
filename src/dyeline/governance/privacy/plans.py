"""What erasing one person would do. A plan holds their keys, so it is only ever stored encrypted."""

from msgspec import Struct

from dyeline.model.erasure import Action, Sought
from dyeline.model.names import AssetName
from dyeline.model.rows import Selection


class Identifier(Struct, frozen=True, order=True):
    kind: str  # such as "email"
    value: str

    def __repr__(self) -> str:
        return f"Identifier({self.kind})"


class Step(Struct, frozen=True):
    """One dataset. Only `rows` holds anything of the person."""

    asset: str  # its id
    name: AssetName
    action: Action
    found_by: str  # in words, such as "customer_id refers to shop.customer"
    comes_from: tuple[str, ...] = ()  # the assets through which it was reached
    after: tuple[str, ...] = ()  # the assets whose steps come first: its sources, and its children
    source: str | None = None  # the id of the registered source that holds it
    rows: Selection | None = None
    count: int | None = None  # None if it could not be counted
    columns: tuple[str, ...] = ()  # to anonymise
    reason: str | None = None  # why it is kept, or is manual
    obstacle: str | None = None  # why it is not covered: no connector, no way to the rows, or the store is down
    review: str | None = None  # why a person must look before it runs, such as an implausibly large match
    job: str | None = None  # the id of the job that recomputes it, unless it is a materialised view
    purge_after: int | None = None  # microseconds from the delete to a forced purge; None for never
    hand_off: str | None = None  # the name of what runs it in our place


class Plan(Struct, frozen=True):
    steps: tuple[Step, ...]  # in an order in which they can run
    traces: tuple[str, ...]
    gaps: tuple[str, ...]  # why there may be copies that it lacks
    digest: str  # keyed, of the person and of all that the steps would do. It is the same while nothing changes

    def __repr__(self) -> str:
        return f"Plan({self.digest})"

    def sought_in(self, step: Step, erased_at: int | None = None) -> Sought | None:
        return step.rows and Sought(step.rows, step.columns, self.traces, erased_at)
