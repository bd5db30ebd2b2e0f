import { expect, test } from "vitest";

import { type Row, rowsToShow } from "./cards";
import { many } from "./examples";
import { carryingOf } from "./tags";

const ROWS: Row[] = many("c", 300).map((name) => ({
  name,
  type: null,
  tags: [],
  inherited: [],
  isLit: name === "c250",
  isChosen: false,
}));

function shown(isOpen: boolean, filter = "") {
  const { rows, leftOut } = rowsToShow(ROWS, isOpen, filter);
  return [rows.map(({ name }) => name), leftOut];
}

test("a wide table shows its lit column, however far down, and counts the rest", () => {
  expect(shown(false)).toEqual([["c250"], 0]);
  expect(shown(true)).toEqual([[...many("c", 11), "c250"], 288]);
  expect(shown(true, " C299")).toEqual([["c299"], 0]);
});

test("a tag counts as its parents, and one set here outranks one inherited", () => {
  const inherited = { tags: ["pii.email"], inherited: ["pii.email"] };
  const carrying = ["pii.email", "pii", "sensitive", "pi", "pii.phone"].map((tag) => carryingOf([inherited], tag));
  expect(carrying).toEqual(["inherited", "inherited", "inherited", undefined, undefined]);
  expect(carryingOf([inherited, { tags: ["pii.phone"], inherited: [] }], "pii")).toBe("origin");
});
