"""Records name assets by their ids. This is what a viewer may see of those today."""

from collections.abc import Iterable

from dyeline.graph.queries.catalog import Catalog
from dyeline.model.answers.catalog import AssetCard


def cards_by_id(catalog: Catalog, asset_ids: Iterable[str]) -> dict[str, AssetCard]:
    """An id that was merged away gives the asset that absorbed it. Hidden ones are left out."""
    sql = "SELECT id, coalesce(merged_into, number) FROM assets WHERE id IN :ids ORDER BY name, id"
    numbers = dict(catalog.tx.rows(sql, ids=asset_ids))
    cards = catalog.cards(set(numbers.values()))
    return {asset_id: cards[number] for asset_id, number in numbers.items() if number in cards}
