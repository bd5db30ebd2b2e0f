"""Records name assets by their ids. This is what a viewer may see of those today."""

from collections.abc import Iterable

from dyeline.graph.queries.catalog import Catalog
from dyeline.graph.queries.finding import Reference, find
from dyeline.model.answers.catalog import AssetCard


def cards_by_id(catalog: Catalog, asset_ids: Iterable[str]) -> dict[str, AssetCard]:
    """An id that was merged away gives the asset that absorbed it. Hidden ones are left out."""
    sql = "SELECT id, coalesce(merged_into, number) FROM assets WHERE id IN :ids ORDER BY name, id"
    numbers: dict[str, int] = dict(catalog.tx.rows(sql, ids=asset_ids))
    cards = catalog.cards(set(numbers.values()))
    return {asset_id: cards[number] for asset_id, number in numbers.items() if number in cards}


def ids_of(catalog: Catalog, given: Iterable[str]) -> list[str]:
    """The present ids of assets that a caller names by id. One that they may not see is not found."""
    return [find(catalog, Reference(it)).card["id"] for it in given]
