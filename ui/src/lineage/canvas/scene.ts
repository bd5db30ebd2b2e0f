/** What a canvas draws. It knows nothing of where that came from. */

import type { ReactNode } from "react";

import type { Tone } from "@/kit/Badge";

import { type Outline, pairKey } from "./geometry";

export interface Box {
  id: string;
  width: number;
  height: number;
  content: ReactNode;
  /** Its colour on the minimap. */
  tone?: Tone;
}

export interface Look {
  tone: Tone | "faint";
  stroke: "solid" | "dashed" | "dotted";
  weight: "thin" | "normal" | "bold";
}

export interface Wire extends Look {
  id: string;
  from: string;
  to: string;
  /** From the top of each box. The default is its heading. */
  fromY?: number;
  toY?: number;
  /** What is read aloud, and shown on hovering. */
  name: string;
  label?: string;
  /** A loose wire is drawn without moving any box. */
  isLoose?: boolean;
  isChosen?: boolean;
  onChoose?: () => void;
}

export interface Scene {
  /** The first is the one that the view is about. */
  boxes: Box[];
  wires: Wire[];
  /** The box that stays where it is when the others move. */
  anchor?: string;
  /** The view is fitted to these boxes, or else to all, whenever `key` changes. */
  frame?: { key: string; ids: string[] };
}

export function outlineOf({ boxes, wires }: Scene): Outline {
  const links = new Map<string, Outline["links"][number]>();
  for (const { from, to, label, isLoose } of wires) {
    const key = pairKey(from, to);
    if (!isLoose) links.set(key, { from, to, isLabelled: Boolean(label) || Boolean(links.get(key)?.isLabelled) });
  }
  return {
    boxes: boxes.map(({ id, width, height }) => ({ id, width, height })),
    // In an order of their own, so that the order of drawing moves nothing.
    links: [...links].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, link]) => link),
  };
}
