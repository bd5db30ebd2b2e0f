import { expect, test } from "vitest";

import { credentialsIn, localPath } from "./arrival";

test.each(["//example.org", "/\\example.org", "/\t/example.org", "https://example.org", "javascript:0", "", null])(
  "%j is no page of ours",
  (next) => expect(localPath(next)).toBe("/"),
);

test("a page of ours keeps its query", () => expect(localPath("/?q=größe a/b")).toBe("/?q=größe a/b"));

test("only a link or a token is a credential", () => {
  expect(["#link=a", "#token=b", "#content", ""].map(credentialsIn)).toEqual([
    { link: "a" },
    { token: "b" },
    undefined,
    undefined,
  ]);
});
