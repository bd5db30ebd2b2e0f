/** The edges among the drawn assets: how sure each is, what has changed, and which close a cycle. */

import type { Schema } from "@/api/client";

import { pairKey } from "./canvas/geometry";
import type { Look } from "./canvas/scene";
import type { Survey } from "./survey";
import type { Side } from "./view";

type Edge = Schema<"GraphEdge">;

export interface Link extends Edge {
  key: string;
  /** Since the chosen date. */
  change?: "added" | "removed";
  /** Which cycle it lies on. */
  cycle?: number;
  /** In a crowd, it is drawn only for the chosen asset. */
  isSpare: boolean;
}

// Beyond these a drawing is a tangle, and slow to lay out.
const CROWD = { linksForEachAsset: 2, least: 48, most: 260 };

export function linksOf({ today, past, ids, broughtBy }: Pick<Survey, "today" | "past" | "ids" | "broughtBy">): Link[] {
  const keyed = (edges: Edge[]) => new Map(edges.map((edge) => [pairKey(edge.from, edge.to), edge]));
  const [now, then] = [keyed(today.edges), keyed((past ?? today).edges)];
  const all = new Map([...now, ...then]);
  const cycles = new Map((past ?? today).cycles.flatMap((members, cycle) => members.map((id) => [id, cycle] as const)));
  const isCrowded = all.size > Math.min(CROWD.most, Math.max(CROWD.least, CROWD.linksForEachAsset * ids.length));
  const brought = (id: string, by: string, side: Side) =>
    broughtBy.get(id)?.from === by && broughtBy.get(id)?.side === side;
  const links = [...all].map(([key, edge]): Link => {
    const isOnCycle = then.has(key) && cycles.get(edge.from) === cycles.get(edge.to);
    return {
      ...edge,
      key,
      change: !then.has(key) ? "added" : !now.has(key) ? "removed" : undefined,
      cycle: isOnCycle ? cycles.get(edge.from) : undefined,
      isSpare: isCrowded && !brought(edge.to, edge.from, "downstream") && !brought(edge.from, edge.to, "upstream"),
    };
  });
  const loops = new Set(links.flatMap(({ cycle }) => (cycle === undefined ? [] : shortestLoop(links, cycle))));
  return links.map((link) => (loops.has(link) ? { ...link, isSpare: false } : link));
}

/** A way round a cycle from its first link. One can have hundreds of links, and this is enough to show it. */
function shortestLoop(links: Link[], cycle: number): Link[] {
  const members = links.filter((link) => link.cycle === cycle);
  const [first] = members as [Link];
  const ways = new Map([[first.to, [first]]]);
  for (const [at, way] of ways) {
    for (const link of members) if (link.from === at && !ways.has(link.to)) ways.set(link.to, [...way, link]);
  }
  return ways.get(first.from) ?? [];
}

export const CERTAINTIES = [
  { least: 1, name: "Stated", stroke: "solid", weight: "normal" },
  { least: 0.9, name: "Parsed", stroke: "solid", weight: "thin" },
  { least: 0, name: "Uncertain", stroke: "dashed", weight: "normal" },
] as const;

export const certaintyOf = ({ confidence }: Pick<Edge, "confidence">) =>
  CERTAINTIES.find(({ least }) => confidence >= least) ?? CERTAINTIES[2];

export function lookOf(link: Pick<Link, "confidence" | "kind" | "disputed" | "change" | "cycle">): Look {
  const { stroke, weight } =
    link.kind === "indirect" ? ({ stroke: "dotted", weight: "bold" } as const) : certaintyOf(link);
  const isTroubled = link.disputed || link.cycle !== undefined;
  const tone = link.change
    ? ({ added: "good", removed: "bad" } as const)[link.change]
    : isTroubled
      ? "warn"
      : "neutral";
  return { tone, stroke, weight };
}

/** What the look of a link says, in words. */
export const remarksOn = (link: Link) =>
  [
    certaintyOf(link).name.toLowerCase(),
    link.kind === "indirect" && "indirect",
    link.disputed && "disputed",
    link.cycle !== undefined && "circular",
    link.change && `${link.change} since`,
  ].filter((remark) => typeof remark === "string");

/** How many of an asset's neighbours on one side are drawn, and how many are not, at whichever time has more. */
export function neighboursOf({ today, past }: Pick<Survey, "today" | "past">, id: string, side: Side) {
  const tallies = (past ? [today, past] : [today]).map(({ nodes, edges }) => {
    const drawn = edges.filter((edge) => (side === "upstream" ? edge.to : edge.from) === id).length;
    return { drawn, missing: (nodes.find((node) => node.id === id)?.[side] ?? 0) - drawn };
  });
  return tallies.reduce((most, it) => (it.missing > most.missing ? it : most));
}
