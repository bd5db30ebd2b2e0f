/** What each node shows, and so how tall it is. */

import type { Schema } from "@/api/client";

import type { Status } from "./canvas/AssetNode";
import { badgesHeight, NODE, nodeSize } from "./canvas/measures";
import { type Link, neighboursOf } from "./links";
import type { Survey } from "./survey";
import { type Carrying, carryingOf } from "./tags";
import type { Side } from "./view";

export type Asset = Schema<"SubgraphNode">;

export interface Row extends Schema<"TaggedColumn"> {
  isLit: boolean;
  isChosen: boolean;
  carrying?: Carrying;
}

export interface Card {
  asset: Asset;
  badges: Status[];
  isLit: boolean;
  carrying?: Carrying;
  isOpen: boolean;
  hasFilter: boolean;
  rows: Row[];
  /** The columns that would be rows if there were room. */
  leftOut: number;
  sides: Record<Side, { drawn: number; missing: number; canCollapse: boolean }>;
  /** The side on which a hub has more to load. */
  hubSide?: Side;
}

const MOST_ROWS = { open: 12, shut: 5 };

function badgesOf(asset: Asset, carrying: Carrying | undefined, links: Link[]): Status[] {
  const its = links.filter(({ from, to }) => from === asset.id || to === asset.id);
  const areAll = (change: Link["change"]) => its.length > 0 && its.every((link) => link.change === change);
  const badges: (Status | false)[] = [
    asset.state !== "live" && { text: asset.state === "dropped" ? "Dropped" : "Replaced", tone: "neutral" },
    asset.freshness.state === "stale" && { text: "Stale", tone: "bad" },
    asset.quality.state === "failing" && { text: "Failing", tone: "bad" },
    asset.deprecation !== null && { text: "Deprecated", tone: "warn" },
    areAll("added") && { text: "Joined since", tone: "good" },
    areAll("removed") && { text: "Left since", tone: "bad" },
    carrying !== undefined && { text: carrying === "origin" ? "Tag set here" : "Inherits tag", tone: "dye" },
  ];
  return badges.filter((badge) => badge !== false);
}

function allRows(asset: Asset, { path, question }: Survey): Row[] {
  const onPath = path ? [path.start, ...path.nodes].filter(({ id }) => id === asset.id) : [];
  const lit = new Map(onPath.map(({ column = "" }) => [column.toLowerCase(), column]));
  const listed = new Set(asset.columns.map(({ name }) => name.toLowerCase()));
  // Lineage can name a column that the schema no longer has.
  const unlisted = [...lit].flatMap(([key, name]) =>
    listed.has(key) ? [] : { name, type: null, tags: [], inherited: [] },
  );
  return [...asset.columns, ...unlisted].map((column) => ({
    ...column,
    isLit: lit.has(column.name.toLowerCase()),
    isChosen: path?.start.id === asset.id && path.start.column?.toLowerCase() === column.name.toLowerCase(),
    carrying: carryingOf([column], question.tag),
  }));
}

/** Those that are lit or tagged always show, and get the room first. The order is that of the schema. */
export function rowsToShow(rows: Row[], isOpen: boolean, filter: string) {
  const rank = (row: Row) => [row.isChosen, row.isLit, row.carrying, true].findIndex(Boolean);
  const matches = (row: Row) => row.name.toLowerCase().includes(filter.trim().toLowerCase());
  const isFiltered = isOpen && filter.trim() !== "";
  const wanted = rows.filter((row) =>
    isFiltered ? row.isChosen || matches(row) : isOpen || row.isLit || row.carrying,
  );
  const kept = new Set(wanted.toSorted((a, b) => rank(a) - rank(b)).slice(0, isOpen ? MOST_ROWS.open : MOST_ROWS.shut));
  return { rows: wanted.filter((row) => kept.has(row)), leftOut: wanted.length - kept.size };
}

export function cardsOf(survey: Survey, links: Link[], flipped: string[], filters: Record<string, string>): Card[] {
  const steps = [...survey.broughtBy.values()];
  const assets = survey.today.nodes.toSorted((a, b) => Number(b.id === survey.start) - Number(a.id === survey.start));
  return assets.map((asset) => {
    const rows = allRows(asset, survey);
    const isOpen = flipped.includes(asset.id) !== (asset.id === survey.start);
    const hasFilter = isOpen && rows.length > MOST_ROWS.open;
    const carrying = carryingOf([asset, ...asset.columns], survey.question.tag);
    const sideOf = (side: Side) => ({
      ...neighboursOf(survey, asset.id, side),
      canCollapse: steps.some((step) => step.from === asset.id && step.side === side),
    });
    const sides = { upstream: sideOf("upstream"), downstream: sideOf("downstream") };
    const busier = sides.upstream.missing > sides.downstream.missing ? "upstream" : "downstream";
    return {
      asset,
      badges: badgesOf(asset, carrying, asset.id === survey.start ? [] : links),
      isLit: rows.some((row) => row.isLit),
      carrying,
      isOpen,
      hasFilter,
      ...rowsToShow(rows, isOpen, hasFilter ? (filters[asset.id] ?? "") : ""),
      sides,
      hubSide: asset.hub && sides[busier].missing > 0 ? busier : undefined,
    };
  });
}

const linesAboveRows = (card: Card) => Number(Boolean(card.hubSide)) + Number(card.hasFilter);

export const sizeOf = (card: Card) =>
  nodeSize(
    card.badges.length,
    (linesAboveRows(card) + card.rows.length + Number(card.leftOut > 0)) * NODE.row + NODE.foot,
  );

/** The middle of a column's row, from the top of its node. Undefined if it has no row. */
export function rowMiddle(card: Card, column: string | null | undefined): number | undefined {
  const place = card.rows.findIndex(({ name }) => name.toLowerCase() === column?.toLowerCase());
  if (place < 0) return undefined;
  return NODE.head + badgesHeight(card.badges.length) + (linesAboveRows(card) + place + 0.5) * NODE.row;
}
