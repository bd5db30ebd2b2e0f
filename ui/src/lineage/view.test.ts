import { expect, test } from "vitest";

import { MOST_NODES, readView, type View, writeView } from "./view";

test("a view comes back from its address", () => {
  const view: View = {
    expansions: [
      { id: "0a-1", side: "upstream", count: 0 },
      { id: "0b-2", side: "downstream", count: 44 },
    ],
    flipped: ["0a-1", "0b-2"],
    column: "a b&c=_é",
    of: "0b-2",
    indirect: true,
    tag: "pii.email",
    date: "2024-02-29",
    node: "0a-1",
    edge: "0a-1,0b-2",
  };
  expect(readView(new URLSearchParams(writeView(view).toString()))).toEqual(view);
  expect(writeView(readView(new URLSearchParams())).toString()).toBe("");
});

test.each(["2025-02-30", "0002-01-01", "yesterday"])("%s is not a date", (date) => {
  expect(readView(new URLSearchParams({ date })).date).toBeUndefined();
});

test("an address cannot ask for more than a view holds", () => {
  const { expansions } = readView(new URLSearchParams({ open: "nonsense_0a.sideways.3_0a.down.99999" }));
  expect(expansions).toEqual([{ id: "0a", side: "downstream", count: MOST_NODES }]);
});
