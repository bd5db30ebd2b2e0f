import { expect, test } from "vitest";

import { flattened } from "./facets";

test("facets become names and values in words", () => {
  const storage = { _producer: "x", fileFormat: "parquet", is_sorted: false, keys: ["a", "b"], none: null, empty: [] };
  expect(flattened({ storage, levels: [{ size: 0 }] })).toEqual([
    ["Storage · file format", "parquet"],
    ["Storage · is sorted", "No"],
    ["Storage · keys", "a, b"],
    ["Levels · 0 · size", "0"],
  ]);
});
