/** Places and curves. */

export interface Point {
  x: number;
  y: number;
}

export interface Rect extends Point {
  width: number;
  height: number;
}

/** All that a layout depends on. */
export interface Outline {
  boxes: { id: string; width: number; height: number }[];
  links: { from: string; to: string; isLabelled: boolean }[];
}

export interface Route {
  /** Where it passes between the boxes of each rank that it crosses. */
  lanes: Point[];
  label?: Point;
}

export interface Layout {
  places: Record<string, Rect>;
  routes: Record<string, Route>;
}

const ARROW = 6;
const HOOK = 44;
const RETURN_DROP = 18;

export const pairKey = (from: string, to: string) => `${from},${to}`;

function mapped<Value>(record: Record<string, Value>, change: (value: Value) => Value) {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));
}

/** The new layout, moved as a whole so that the first of `anchors` that both have stays where it was. */
export function steadied(layout: Layout, before: Layout | undefined, anchors: (string | undefined)[]): Layout {
  const anchor = anchors.find((id) => id && layout.places[id] && before?.places[id]) ?? "";
  const [was, is] = [before?.places[anchor], layout.places[anchor]];
  if (!was || !is) return layout;
  const move = <Spot extends Point>(spot: Spot) => ({ ...spot, x: spot.x + was.x - is.x, y: spot.y + was.y - is.y });
  return {
    places: mapped(layout.places, move),
    routes: mapped(layout.routes, ({ lanes, label }) => ({ lanes: lanes.map(move), label: label && move(label) })),
  };
}

export function around(rects: Rect[], margin = 0): Rect {
  const x = Math.min(...rects.map((it) => it.x)) - margin;
  const y = Math.min(...rects.map((it) => it.y)) - margin;
  return {
    x,
    y,
    width: Math.max(...rects.map((it) => it.x + it.width)) + margin - x,
    height: Math.max(...rects.map((it) => it.y + it.height)) + margin - y,
  };
}

/** The least move along one axis that brings a span inside a window. The start of one too long for it wins. */
export function shiftInto(start: number, length: number, window: number, margin: number): number {
  return Math.max(margin - start, Math.min(0, window - margin - start - length));
}

/** SVG paths for a line and its arrowhead. `fromY` and `toY` are measured from the top of each box. */
export function curve(from: Rect, fromY: number, to: Rect, toY: number, route: Route = { lanes: [] }) {
  const isBeside = Math.abs(to.x - from.x) < from.width;
  const way = to.x > from.x && !isBeside ? 1 : -1;
  // One that runs backwards keeps below those that run forwards.
  const drop = way < 0 && !isBeside ? RETURN_DROP : 0;
  const start = { x: from.x + (way > 0 || isBeside ? from.width : 0), y: from.y + fromY + drop };
  const tip = { x: to.x + (way > 0 ? 0 : to.width), y: to.y + toY + drop };
  const end = { x: tip.x - way * ARROW, y: tip.y };
  const arrow = `M${tip.x},${tip.y}l${-way * (ARROW + 1)},-3.5v7z`;
  if (isBeside) {
    const bend = `C${start.x + HOOK},${start.y} ${end.x + HOOK},${end.y} ${end.x},${end.y}`;
    return { line: `M${start.x},${start.y}${bend}`, arrow };
  }
  const crossings = route.lanes.flatMap(({ x, y }) => [-1, 1].map((side) => ({ x: x + (side * from.width) / 2, y })));
  const stops = [...crossings, ...(route.label ? [route.label] : [])].sort((a, b) => way * (a.x - b.x));
  let [line, at] = [`M${start.x},${start.y}`, start];
  for (const stop of [...stops, end]) {
    const middle = (at.x + stop.x) / 2;
    line += `C${middle},${at.y} ${middle},${stop.y} ${stop.x},${stop.y}`;
    at = stop;
  }
  return { line, arrow };
}
