import { expect, test } from "vitest";

import { indent } from "./indent";

test("JSON is laid out as JSON.stringify would", () => {
  const value = { text: 'a "b", {c}: [d] \\', empty: {}, none: [], nested: [{ yes: true }, null, -1.5] };
  expect(indent(JSON.stringify(value))).toBe(JSON.stringify(value, null, 2));
});

test("long numbers and repeated keys stay as they were sent", () => {
  expect(indent('{"id":9007199254740993,"id":1.0}')).toBe('{\n  "id": 9007199254740993,\n  "id": 1.0\n}');
});

test("what is not JSON is left alone", () => {
  expect(indent('{"cut": "of')).toBe('{"cut": "of');
});
