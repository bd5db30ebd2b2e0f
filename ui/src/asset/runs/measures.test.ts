import { expect, test } from "vitest";

import { median, rowsOf, secondsOf } from "./measures";

test("a run that reported only its end, or has not ended, has no duration", () => {
  const started_at = "2025-03-01T00:00:00Z";
  expect(secondsOf({ started_at, ended_at: "2025-03-01T00:01:30Z" })).toBe(90);
  expect(secondsOf({ started_at, ended_at: started_at })).toBeNull();
  expect(secondsOf({ started_at, ended_at: null })).toBeNull();
});

test("no count of rows differs from a count of zero", () => {
  const run = { outputs: [{ id: "a", rows: 0 }, { id: "b", rows: 5 }, { id: "c" }, { id: "d", rows: 2 }] };
  expect(["a", "b", "c", undefined].map((id) => rowsOf(run, id))).toEqual([0, 5, null, 7]);
});

test("the median passes over unknown values", () => {
  expect([[], [null], [10, null, 2, 9], [1, 10, 2, 4]].map(median)).toEqual([null, null, 9, 3]);
});
