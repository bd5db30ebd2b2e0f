import { expect, test } from "vitest";

import { choose, type Step, stepsOf, trimmed } from "./choosing";
import { many, walk } from "./examples";
import { MOST_NODES } from "./view";

const step = (from: string, found: string[]): Step => ({ from, side: "downstream", found });
const collapsed = (id: string) => ({ id, side: "downstream", count: 0 }) as const;
const DIAMOND = stepsOf(walk("a", { b: 1, c: 1, d: 2, e: 2 }, ["a>b", "a>c", "b>d", "c>d", "b>e"]), "downstream");

test("collapsing removes what only that asset brought in, and all beyond it", () => {
  const steps = [...DIAMOND, step("e", ["f"])];
  expect(choose("a", steps, []).ids).toEqual(["a", "b", "c", "d", "e", "f"]);
  expect(choose("a", steps, [collapsed("b")]).ids).toEqual(["a", "b", "c", "d"]);
  expect(choose("a", steps, [collapsed("a")]).ids).toEqual(["a"]);
});

test("a step waits for its asset, and a cycle ends", () => {
  expect(choose("a", [step("c", ["a", "d"]), step("b", ["c"]), step("a", ["b"])], []).ids).toEqual([
    "a",
    "b",
    "c",
    "d",
  ]);
});

test("an asset beyond a hidden one is kept, and marked", () => {
  expect(stepsOf(walk("a", { b: -1, c: -2, d: -2 }, ["b>a", "c>b"]), "upstream")).toEqual([
    { from: "a", side: "upstream", found: ["b"] },
    { from: "b", side: "upstream", found: ["c"] },
    { from: "a", side: "upstream", found: ["d"], isPastHidden: true },
  ]);
});

test("a full view says so, and keeps a column's path", () => {
  const full = choose("a", [step("a", many("n", 400))], [], ["far"]);
  expect([full.ids.length, full.isCapped, full.ids.includes("far")]).toEqual([MOST_NODES, true, true]);
  expect(choose("a", [step("a", many("n", MOST_NODES - 1))], []).isCapped).toBe(false);
});

test("a hub next door leaves room for the rest, and a small graph is drawn whole", () => {
  const steps = trimmed([step("a", ["hub", "b"]), step("hub", many("n", 70)), step("b", ["c"])]);
  expect(steps.map(({ found }) => found.length)).toEqual([2, 6, 1]);
  const small = [step("a", ["b"]), step("b", many("n", 12))];
  expect(trimmed(small)).toEqual(small);
});
