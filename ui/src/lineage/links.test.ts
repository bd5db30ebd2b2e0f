import { expect, test } from "vitest";

import { choose } from "./choosing";
import { among, edge, many } from "./examples";
import { linksOf, lookOf } from "./links";

const NO_CHOICE = { ids: [], broughtBy: new Map() };

test("links say what has changed since a date", () => {
  const links = linksOf({ ...NO_CHOICE, past: among(["a>b", "old>a"]), today: among(["a>b", "new>a"]) });
  expect(Object.fromEntries(links.map(({ from, change }) => [from, change]))).toEqual({
    a: undefined,
    old: "removed",
    new: "added",
  });
});

test("a link between two cycles lies on neither", () => {
  const today = among(
    ["a>b", "b>a", "b>c", "c>d", "d>c", "x>y"],
    [
      ["a", "b"],
      ["c", "d"],
    ],
  );
  expect(linksOf({ ...NO_CHOICE, today }).map(({ cycle }) => cycle)).toEqual([0, 0, undefined, 1, 1, undefined]);
});

test("a crowd keeps the links that brought its assets in, and a way round each cycle", () => {
  const ids = many("n", 20);
  const tangle = ids.flatMap((from, place) => ids.slice(place + 1).map((to) => `${from}>${to}`));
  const today = among([...ids.map((id) => `a>${id}`), ...tangle, "n1>n0"], [["n0", "n1"]]);
  const links = linksOf({ ...choose("a", [{ from: "a", side: "downstream", found: ids }], []), today });
  expect(links.filter((it) => !it.isSpare).map(({ key }) => key)).toEqual([
    ...ids.map((id) => `a,${id}`),
    "n0,n1",
    "n1,n0",
  ]);
});

test("each confidence has a look of its own, and so has an indirect link", () => {
  const changes = [{}, { confidence: 0.9 }, { confidence: 0.5 }, { kind: "indirect" as const }, { disputed: true }];
  expect(new Set(changes.map((change) => JSON.stringify(lookOf({ ...edge("a>b"), ...change })))).size).toBe(5);
});
