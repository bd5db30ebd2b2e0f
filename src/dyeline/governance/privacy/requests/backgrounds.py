"""What Article 15 wants said of a dataset besides its rows."""

from msgspec import Struct

from dyeline.governance.privacy.plans import Plan
from dyeline.store.store import Store


class Background(Struct, frozen=True):
    sources: tuple[str, ...]
    recipients: tuple[str, ...]
    retention: tuple[str, ...]


def backgrounds_of(store: Store, plan: Plan) -> dict[str, Background]:
    names = {step.asset: step.name.name for step in plan.steps}
    return {
        step.asset: Background(
            tuple(names[it] for it in step.comes_from if it in names),
            tuple(other.name.name for other in plan.steps if step.asset in other.comes_from),
            (),
        )
        for step in plan.steps
    }
