import { expect, test } from "vitest";

import { fieldsStarted, filtersIn, toggled, unfinished } from "./syntax";

test("filters are told from words", () => {
  expect(filtersIn('orders -TAG:test s3://kind:x owner:"Data Platform" colour:red')).toEqual([
    { field: "tag", value: "test", excludes: true },
    { field: "owner", value: "Data Platform", excludes: false },
  ]);
});

test.each([
  ["orders", "orders tag:pii"],
  ["tag:PII orders", "orders"],
  ['a tag:"pii" b tag:pii', "a b"],
  ["-tag:pii", "tag:pii"],
  ['tag:pii.email owner:"a  b"', 'tag:pii.email owner:"a  b" tag:pii'],
])("toggling tag:pii in %j gives %j", (query, expected) => {
  expect(toggled(query, { field: "tag", value: "pii" })).toBe(expected);
});

test.each([
  ["orders tag:", { before: "orders ", field: "tag", value: "", excludes: false }],
  ['-owner:"Data Pl', { before: "", field: "owner", value: "Data Pl", excludes: true }],
  ["owner:team:an", { before: "", field: "owner", value: "team:an", excludes: false }],
  ['owner:"Data Platform"', undefined],
  ["tag:pii ", undefined],
])("what is unfinished in %j", (text, expected) => {
  expect(unfinished(text)).toEqual(expected);
});

test("the start of a filter's name is completed, but not within a word", () => {
  expect(fieldsStarted("orders -ow")).toEqual([{ field: "owner", text: "orders -owner:" }]);
  expect(fieldsStarted("core.ta")).toEqual([]);
});
