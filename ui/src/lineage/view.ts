/** The whole view, as it stands in the address. */

export type Side = "upstream" | "downstream";

export const SIDES = ["upstream", "downstream"] as const;

/** How many of an asset's neighbours on one side were asked for. With 0 that side is collapsed. */
export interface Expansion {
  id: string;
  side: Side;
  count: number;
}

export interface View {
  expansions: Expansion[];
  /** Assets whose list of columns is not as it starts: open for the first asset, and shut for the others. */
  flipped: string[];
  column?: string;
  /** The asset that has the column, if it is not the first. */
  of?: string;
  /** Whether the column is also followed where it only filters, joins, groups or sorts. */
  indirect: boolean;
  tag?: string;
  /** As in 2025-03-01. */
  date?: string;
  node?: string;
  /** The ids of its ends, with a comma between. */
  edge?: string;
}

export const MOST_NODES = 150;

/** Whatever makes no sense is left out. */
export function readView(parameters: URLSearchParams): View {
  const text = (name: string) => parameters.get(name) || undefined;
  const list = (name: string) => text(name)?.split("_").slice(0, MOST_NODES) ?? [];
  const date = text("date") ?? "";
  return {
    expansions: list("open").flatMap((item) => {
      const [, id, side, count] = /^([\da-f-]+)\.(up|down)\.(\d+)$/.exec(item) ?? [];
      return id ? [{ id, side: `${side}stream` as Side, count: Math.min(Number(count), MOST_NODES) }] : [];
    }),
    flipped: list("rows"),
    column: text("column"),
    of: text("of"),
    indirect: parameters.has("indirect"),
    tag: text("tag"),
    date: isDate(date) ? date : undefined,
    node: text("node"),
    edge: text("edge"),
  };
}

export function writeView({ expansions, flipped, indirect, ...texts }: View): URLSearchParams {
  const values = {
    ...texts,
    indirect: indirect ? "1" : "",
    open: expansions.map(({ id, side, count }) => `${id}.${side.replace("stream", "")}.${count}`).join("_"),
    rows: flipped.join("_"),
  };
  return new URLSearchParams(Object.entries(values).filter(([, value]) => value));
}

export function isDate(text: string): boolean {
  const time = Date.parse(text);
  return /^(19[7-9]|2\d\d)\d-\d\d-\d\d$/.test(text) && !Number.isNaN(time) && dayOf(time) === text;
}

export const dayOf = (time: number) => new Date(time).toISOString().slice(0, 10);

/** A date stands for the end of that day in UTC, so that a link shows everyone the same. */
export const momentOf = (date: string | undefined) => date && `${date}T23:59:59Z`;

export function withExpansion(expansions: Expansion[], changed: Expansion): Expansion[] {
  const place = expansions.findIndex(({ id, side }) => id === changed.id && side === changed.side);
  return place < 0 ? [...expansions, changed] : expansions.with(place, changed);
}

export const toggled = (ids: string[], id: string) => (ids.includes(id) ? ids.filter((it) => it !== id) : [...ids, id]);
