/** Which assets are drawn, out of all that the walks found. */

import type { Schema } from "@/api/client";

import { type Expansion, MOST_NODES, type Side } from "./view";

type Graph = Schema<"Graph">;

/** One asset's neighbours on one side. */
export interface Step {
  from: string;
  side: Side;
  found: string[];
  /** They are not neighbours: an asset that the viewer may not see lies between. */
  isPastHidden?: boolean;
}

export interface Choice {
  ids: string[];
  /** The step that brought each asset in. The start has none, nor have those that a column or a tag reaches. */
  broughtBy: Map<string, Step>;
  isCapped: boolean;
}

const MOST_ON_A_PATH = 100;
const AT_FIRST = { neighbours: 24, forEachNeighbour: 6, secondHop: 30 };

/** A walk of one or two hops in one direction, as the steps that can be collapsed one by one. */
export function stepsOf({ start, nodes, edges }: Graph, side: Side): Step[] {
  const [near, far] = side === "downstream" ? (["from", "to"] as const) : (["to", "from"] as const);
  const ring = (hops: number) => nodes.filter(({ depth }) => Math.abs(depth) === hops).map(({ id }) => id);
  const [first, second] = [ring(1), ring(2)];
  const onward = first.map((from) => {
    const reached = new Set(edges.filter((edge) => edge[near] === from).map((edge) => edge[far]));
    return { from, side, found: second.filter((id) => reached.has(id)) };
  });
  const stranded = second.filter((id) => !onward.some(({ found }) => found.includes(id)));
  return [
    { from: start.id, side, found: first },
    ...onward,
    { from: start.id, side, found: stranded, isPastHidden: true },
  ].filter(({ found }) => found.length > 0);
}

/** The share of two hops that is drawn at first, so that a hub next door does not crowd out the rest. */
export function trimmed([first, ...onward]: Step[]): Step[] {
  if (!first) return [];
  const neighbours = first.found.slice(0, AT_FIRST.neighbours);
  const reached = onward.filter(({ from }) => from === first.from || neighbours.includes(from));
  const share = Math.max(1, Math.floor(AT_FIRST.secondHop / reached.length));
  const isRoomy = new Set(reached.flatMap(({ found }) => found)).size <= AT_FIRST.neighbours;
  const most = isRoomy ? Infinity : Math.min(share, AT_FIRST.forEachNeighbour);
  return [{ ...first, found: neighbours }, ...reached.map((step) => ({ ...step, found: step.found.slice(0, most) }))];
}

export const assetsOn = (path: Graph | undefined) =>
  path ? [...new Set([path.start, ...path.nodes].map(({ id }) => id))] : [];

/** What a column or a tag reaches comes first, then the steps in their order. A step counts only once its own asset is drawn. */
export function choose(start: string, steps: Step[], expansions: Expansion[], onPath: string[] = []): Choice {
  const ids = new Set([...new Set([start, ...onPath])].slice(0, MOST_ON_A_PATH));
  const broughtBy = new Map<string, Step>();
  const isCollapsed = (step: Step) =>
    expansions.some((it) => !it.count && it.id === step.from && it.side === step.side);
  const waiting = steps.filter((step) => !isCollapsed(step));
  let isCapped = false;
  for (let place; (place = waiting.findIndex(({ from }) => ids.has(from))) >= 0;) {
    const [step] = waiting.splice(place, 1) as [Step];
    for (const id of step.found.filter((it) => !ids.has(it))) {
      isCapped ||= ids.size >= MOST_NODES;
      if (isCapped) break;
      ids.add(id);
      broughtBy.set(id, step);
    }
  }
  return { ids: [...ids], broughtBy, isCapped };
}
