/** The lines of the explorer: between assets, along a column's path, and where a tag flows. */

import { pairKey } from "./canvas/geometry";
import type { Look, Wire } from "./canvas/scene";
import { type Card, rowMiddle } from "./cards";
import { type Link, lookOf, remarksOn } from "./links";
import type { Survey } from "./survey";
import type { View } from "./view";

type Cards = Map<string, Card>;

interface Ends {
  from: string;
  to: string;
  from_column?: string | null;
  to_column?: string | null;
}

const MOST_OVERLAID_PAIRS = 200;

export const CYCLE_LABEL = "circular dependency detected";
export const PATH_LOOK: Look = { tone: "accent", stroke: "solid", weight: "bold" };
export const FLOW_LOOK: Look = { tone: "dye", stroke: "solid", weight: "bold" };
export const HIDDEN_LOOK: Look = { tone: "neutral", stroke: "dashed", weight: "thin" };

function wireOf(cards: Cards, purpose: string, ends: Ends, look: Look, remarks: string[]): Wire[] {
  const [from, to] = [cards.get(ends.from), cards.get(ends.to)];
  if (!from || !to || from === to) return [];
  const named = ({ asset }: Card, column?: string | null) => (column ? `${asset.name}.${column}` : asset.name);
  const [fromY, toY] = [rowMiddle(from, ends.from_column), rowMiddle(to, ends.to_column)];
  const name = `${named(from, ends.from_column)} to ${named(to, ends.to_column)} (${remarks.join(", ")})`;
  return [
    { ...look, id: [purpose, ends.from, fromY, ends.to, toY].join(), from: ends.from, to: ends.to, fromY, toY, name },
  ];
}

function overlaysOf({ path, today, question }: Survey, cards: Cards): Wire[] {
  const flows = today.flows.flatMap((flow) =>
    wireOf(cards, "flow", flow, FLOW_LOOK, [`carries ${question.tag ?? ""}`]),
  );
  const lit = (path?.edges ?? []).flatMap((edge) =>
    wireOf(cards, "path", edge, { ...PATH_LOOK, stroke: lookOf(edge).stroke }, [edge.transformation ?? edge.kind]),
  );
  // Columns without a row share their node's heading, and so a wire.
  return [...new Map([...flows, ...lit].map((wire) => [wire.id, wire])).values()];
}

function pastHidden({ broughtBy }: Survey, cards: Cards): Wire[] {
  return [...broughtBy].flatMap(([id, step]) => {
    const ends = step.side === "downstream" ? { from: step.from, to: id } : { from: id, to: step.from };
    return step.isPastHidden ? wireOf(cards, "hidden", ends, HIDDEN_LOOK, ["through a hidden asset"]) : [];
  });
}

/** Among very many wires, those that are not needed to join their ends up. */
function needless(wires: Wire[]): Set<string> {
  const pairs = new Map(wires.map((wire) => [pairKey(wire.from, wire.to), wire]));
  const [joined, spare] = [new Set<string>(), new Set<string>()];
  for (const [key, { from, to }] of pairs.size > MOST_OVERLAID_PAIRS ? pairs : []) {
    if (joined.has(from) && joined.has(to)) spare.add(key);
    joined.add(from).add(to);
  }
  return spare;
}

/** In the order of drawing. `choose` is given the key of a link. */
export function wiresOf(
  survey: Survey,
  links: Link[],
  drawn: Card[],
  chosen: Pick<View, "node" | "edge">,
  choose: (key: string) => void,
): Wire[] {
  const cards = new Map(drawn.map((card) => [card.asset.id, card]));
  const keyOf = ({ from, to }: Ends) => pairKey(from, to);
  const isNear = (ends: Ends) => ends.from === chosen.node || ends.to === chosen.node || keyOf(ends) === chosen.edge;
  const overlays = overlaysOf(survey, cards);
  const [overlaid, spare] = [new Set(overlays.map(keyOf)), needless(overlays)];
  const isDimmed = Boolean(survey.path ?? survey.question.tag);
  const labelled = new Set(new Map(links.filter((it) => !it.isSpare).map((it) => [it.cycle, it])).values());
  const plain = links.flatMap((link) => {
    const look = lookOf(link);
    const isCovered = overlaid.has(link.key) && !spare.has(link.key) && look.tone === "neutral";
    const tone = isDimmed && look.tone === "neutral" && !isNear(link) ? "faint" : look.tone;
    const label = link.cycle !== undefined && labelled.has(link) ? CYCLE_LABEL : undefined;
    const wires = isCovered ? [] : wireOf(cards, "link", link, { ...look, tone }, remarksOn(link));
    return wires.map((wire) => ({ ...wire, label, isLoose: link.isSpare }));
  });
  const choosable = [...plain, ...overlays.map((wire) => ({ ...wire, isLoose: spare.has(keyOf(wire)) }))]
    .filter((wire) => !wire.isLoose || isNear(wire))
    .map((wire) => ({ ...wire, isChosen: keyOf(wire) === chosen.edge, onChoose: () => choose(keyOf(wire)) }));
  return [...pastHidden(survey, cards), ...choosable];
}
