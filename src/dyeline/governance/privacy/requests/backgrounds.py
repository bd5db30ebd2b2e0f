"""What Article 15 wants said of a dataset besides its rows."""

from msgspec import Struct

from dyeline.governance.privacy.plans import Plan
from dyeline.governance.privacy.requests.veil import HIDDEN, Veil
from dyeline.governance.privacy.retention.rules import retention_of
from dyeline.graph.queries.catalog import Catalog
from dyeline.model.viewer import Viewer
from dyeline.store.store import Store

# Any officer may download an export, so beyond its own datasets it names only what is hidden from nobody.
_ANYONE = Viewer("anyone", frozenset({"read"}))
_EVER = "SELECT DISTINCT {} FROM evidence WHERE {} = :asset AND known_to IS NULL AND confidence > 0"
_SOURCES, _READERS = _EVER.format("from_asset", "to_asset"), _EVER.format("to_asset", "from_asset")


class Background(Struct, frozen=True):
    sources: tuple[str, ...] = ()
    recipients: tuple[str, ...] = ()
    retention: tuple[str, ...] = ()


def backgrounds_of(store: Store, plan: Plan) -> dict[str, Background]:
    names, found = {step.asset: step.name.name for step in plan.steps}, {}
    retention = {asset: retention_of(store, asset) for asset in names}
    with store.projections.read() as tx:
        catalog = Catalog(tx, _ANYONE)
        for step in plan.steps:
            asset = tx.value("SELECT number FROM assets WHERE id = :id", id=step.asset)
            sources = _neighbours(catalog, _SOURCES, asset) or tuple(names[it] for it in step.comes_from if it in names)
            # A hold's reason may be privileged, so the person is not given it unread.
            kept = ("kept for a legal reason",) if step.action == "keep" else retention[step.asset]
            found[step.asset] = Background(sources, _neighbours(catalog, _READERS, asset), kept)
    return found


def public_gaps(store: Store, plan: Plan) -> list[str]:
    with store.projections.read() as tx:
        return list(map(Veil(Catalog(tx, _ANYONE)).over, plan.gaps))


def _neighbours(catalog: Catalog, sql: str, asset: int) -> tuple[str, ...]:
    numbers = catalog.tx.values(sql, asset=asset)
    cards = catalog.cards(numbers)
    named = {_with_owners(card["name"], catalog.portrait(number).owners) for number, card in cards.items()}
    return (*sorted(named), *([HIDDEN] if len(cards) < len(numbers) else []))


def _with_owners(name: str, owners: tuple[str, ...]) -> str:
    return f"{name}, of {' and '.join(owners)}" if owners else name
