/** Where each box stands, from left to right. It runs in a worker. */

import dagre from "@dagrejs/dagre";

import { type Layout, type Outline, pairKey, type Point, type Route } from "./geometry";

const LABEL = { width: 144, height: 36, labelpos: "c" };

export function layOut({ boxes, links }: Outline): Layout {
  const graph = new dagre.graphlib.Graph();
  graph.setGraph({ rankdir: "LR", ranksep: 64, nodesep: 18, edgesep: 14 });
  for (const { id, width, height } of boxes) graph.setNode(id, { width, height });
  for (const { from, to, isLabelled } of links) graph.setEdge(from, to, isLabelled ? { ...LABEL } : {});
  dagre.layout(graph as Parameters<typeof dagre.layout>[0]);

  const layout: Layout = { places: {}, routes: {} };
  for (const { id, width, height } of boxes) {
    const centre = graph.node(id) as Point;
    layout.places[id] = { x: centre.x - width / 2, y: centre.y - height / 2, width, height };
  }
  for (const { from, to, isLabelled } of links) {
    const { points, x, y } = graph.edge(from, to) as Point & { points: Point[] };
    // Dagre's points alternate between the gaps and the ranks that an edge crosses.
    const route: Route = { lanes: points.slice(1, -1).filter((_, index) => index % 2 === 1) };
    layout.routes[pairKey(from, to)] = isLabelled ? { ...route, label: { x, y } } : route;
  }
  return layout;
}
