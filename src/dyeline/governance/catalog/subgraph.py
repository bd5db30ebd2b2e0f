"""All that a drawing shows of many assets at once: their columns, tags and signals, and the edges among them."""

from collections.abc import Iterable, Mapping

from dyeline.governance.catalog.assets import known_columns, signals
from dyeline.governance.catalog.stewardship.vitals import Vitals, vitals_of
from dyeline.governance.catalog.tags.marks import WHOLE, InForce, Marks, marks_of
from dyeline.governance.catalog.tags.spreading import Field
from dyeline.graph.projection.describing import decode_portrait
from dyeline.graph.queries.catalog import CARD, Catalog
from dyeline.graph.rules.portraits import Portrait
from dyeline.graph.traversal.subgraph import count_neighbours, edges_among
from dyeline.graph.traversal.topology import Terrain
from dyeline.model.answers.catalog import AssetCard
from dyeline.model.answers.lineage import Subgraph, SubgraphNode, TagFlow
from dyeline.model.tags import level_of, with_parents


def subgraph_of(terrain: Terrain, ids: Iterable[str], tag: str | None) -> Subgraph:
    """An id that is unknown, hidden or merged away is left out."""
    tx, cards = terrain.catalog.tx, _cards(terrain.catalog, ids)
    sql = "SELECT asset, portrait FROM portraits WHERE asset IN :assets"
    stored: dict[int, bytes] = dict(tx.rows(sql, assets=cards))
    portraits = {asset: decode_portrait(stored.get(asset, b"{}")) for asset in cards}
    marks, vitals = marks_of(tx, cards), vitals_of(tx, portraits)
    tags = {asset: InForce(portraits[asset], marks.get(asset, Marks())) for asset in cards}
    edges, cycles = edges_among(terrain, cards)
    return {
        "nodes": [_node(terrain, it, cards[it], portraits[it], tags[it], vitals[it]) for it in cards],
        "edges": edges,
        "cycles": cycles,
        "flows": _flows(terrain.catalog, cards, tags, tag) if tag else [],
    }


def _cards(catalog: Catalog, ids: Iterable[str]) -> dict[int, AssetCard]:
    sql = f"SELECT {CARD} FROM assets WHERE id IN :ids AND merged_into IS NULL"
    return catalog.visible(sorted(catalog.tx.rows(sql, ids={id_.lower() for id_ in ids})))


def _node(
    terrain: Terrain, asset: int, card: AssetCard, portrait: Portrait, tags: InForce, vitals: Vitals
) -> SubgraphNode:
    return {
        **card,
        **signals(terrain.catalog, portrait, vitals),
        "description": portrait.description or None,
        "owners": list(portrait.owners),
        "tags": tags.on(WHOLE),
        "inherited": tags.inherited(WHOLE),
        "level": level_of(tags.everywhere()),
        "columns": [
            {"name": it.name, "type": it.type, "tags": tags.on(it.name), "inherited": tags.inherited(it.name)}
            for it in known_columns(portrait, tags)
        ],
        "upstream": count_neighbours(terrain, asset, downstream=False),
        "downstream": count_neighbours(terrain, asset, downstream=True),
    }


def _flows(catalog: Catalog, cards: Mapping[int, AssetCard], tags: Mapping[int, InForce], tag: str) -> list[TagFlow]:
    carriers = [asset for asset in cards if any(tag in with_parents(it) for it in tags[asset].everywhere())]
    steps = {
        (cards[tail]["id"], offer.from_column, cards[head]["id"], offer.column)
        for tail, head, offer in Field(catalog.tx).offers("to_asset", carriers)
        if tail in cards and tail != head and tag in with_parents(offer.tag)
    }
    return [
        {"from": tail, "from_column": from_column or None, "to": head, "to_column": to_column or None}
        for tail, from_column, head, to_column in sorted(steps)
    ]
