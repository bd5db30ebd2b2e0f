"""How a chosen set of assets is connected: to one another, and to the rest."""

from collections.abc import Mapping
from typing import cast

from dyeline.graph.traversal.drawing import circles
from dyeline.graph.traversal.edge_list import among, edges_of
from dyeline.graph.traversal.topology import NONE, Terrain, as_numbers
from dyeline.model.answers.catalog import AssetCard
from dyeline.model.answers.lineage import GraphEdge, Start


def edges_among(terrain: Terrain, cards: Mapping[int, AssetCard]) -> tuple[list[GraphEdge], list[list[str]]]:
    """Every edge between two of these assets, and the cycles that those edges form."""
    if not cards:
        return [], []
    nodes = as_numbers(terrain.topology.node(asset, None) for asset in cards)
    ends = cast(list[Start], list(cards.values()))
    links = among(nodes, [terrain.topology.links(nodes, nodes, downstream=True)])
    cycles = [[ends[index]["id"] for index in group] for group in circles(len(ends), *links[:2])]
    return edges_of(terrain, nodes, ends, links), cycles


def count_neighbours(terrain: Terrain, asset: int, *, downstream: bool) -> int:
    """Only those that the viewer may see."""
    topology = terrain.topology
    nearest = next(topology.levels(topology.node(asset, None), downstream=downstream), NONE)
    return int((~terrain.census.hidden(topology.assets(nearest))).sum()) if len(nearest) else 0
