import { expect, test } from "vitest";

import { curve, type Rect, shiftInto, steadied } from "./geometry";
import { layOut } from "./layout";
import { splitName } from "./names";

function laidOut(...pairs: string[]) {
  const boxes = [...new Set(pairs.flatMap((pair) => pair.split("")))].map((id) => ({ id, width: 200, height: 80 }));
  return layOut({ boxes, links: pairs.map(([from = "", to = ""]) => ({ from, to, isLabelled: false })) });
}

test("data flows from left to right, and a long edge passes beside the box between", () => {
  const { places, routes } = laidOut("ab", "bc", "ac");
  const { a, b, c } = places as Record<"a" | "b" | "c", Rect>;
  expect(a.x + a.width < b.x && b.x + b.width < c.x).toBe(true);
  const lanes = routes["a,c"]?.lanes.map(({ x, y }) => [x, y < b.y || y > b.y + b.height]);
  expect(lanes).toEqual([[b.x + b.width / 2, true]]);
});

test("the anchor stays where it was", () => {
  const [before, after] = [laidOut("ab"), laidOut("ab", "xa", "ya", "bc")];
  expect(after.places.b).not.toEqual(before.places.b);
  expect(steadied(after, before, ["gone", "b"]).places.b).toEqual(before.places.b);
});

test("a wire ends on the side that faces where it came from", () => {
  const [left, right] = [0, 300].map((x) => ({ x, y: 0, width: 200, height: 80 })) as [Rect, Rect];
  expect(curve(left, 20, right, 60).arrow).toMatch(/^M300,60l-/);
  expect(curve(right, 20, left, 20).arrow).toMatch(/^M200,\d+l\d/);
});

test("what is in sight is not moved", () => {
  expect([-50, 100, 450].map((start) => shiftInto(start, 100, 500, 10))).toEqual([60, 0, -60]);
});

test.each([
  ["table", "shop.core.orders", "orders"],
  ["file", "/out/rates.csv", "rates.csv"],
  ["stream", "users.cdc", "users.cdc"],
  ["table", "orders", "orders"],
] as const)("the %s %s is shown as %s", (kind, name, leaf) => {
  expect(splitName({ kind, name }).leaf).toBe(leaf);
});
