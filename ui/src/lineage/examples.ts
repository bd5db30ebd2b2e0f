/** Answers of the API in few words, for tests. An asset's id is its name. */

import type { Schema } from "@/api/client";

const card = (id: string) => ({ id, name: id, kind: "table", namespace: "db", state: "live", hub: false }) as const;

/** As in "a>b". */
export function edge(text: string): Schema<"GraphEdge"> {
  const [from = "", to = ""] = text.split(">");
  return { from, to, confidence: 1, jobs: [], kind: "direct" };
}

export function walk(start: string, depths: Record<string, number>, edges: string[]): Schema<"Graph"> {
  const nodes = Object.entries(depths).map(([id, depth]) => ({ ...card(id), depth }));
  return {
    start: card(start),
    nodes,
    edges: edges.map(edge),
    cycles: [],
    truncated: false,
    hidden: false,
    total: nodes.length,
  };
}

export const among = (edges: string[], cycles: string[][] = []): Schema<"Subgraph"> => ({
  nodes: [],
  edges: edges.map(edge),
  cycles,
  flows: [],
});

export const many = (prefix: string, count: number) => Array.from({ length: count }, (_, index) => `${prefix}${index}`);
