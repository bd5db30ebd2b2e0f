import type { Schema } from "@/api/client";

type Tagged = Pick<Schema<"SubgraphNode">, "tags" | "inherited">;
export type Carrying = "origin" | "inherited";

/** `pii.email` also counts as `pii` and as `sensitive`. */
function withParents(tag: string): string[] {
  const levels = tag.split(".").map((_, place, parts) => parts.slice(0, place + 1).join("."));
  return /^(pii|phi|confidential|restricted)$/.test(levels[0] ?? "") ? [...levels, "sensitive"] : levels;
}

export const tagsOn = (assets: Schema<"SubgraphNode">[]) =>
  [...new Set(assets.flatMap((it) => [it, ...it.columns]).flatMap(({ tags }) => tags.flatMap(withParents)))].sort();

/** Whether any of these has the tag, and whether one has it of its own. */
export function carryingOf(things: Tagged[], tag: string | undefined): Carrying | undefined {
  if (!tag) return undefined;
  const areOwn = things.flatMap(({ tags, inherited }) =>
    tags.filter((it) => withParents(it).includes(tag)).map((it) => !inherited.includes(it)),
  );
  return areOwn.length === 0 ? undefined : areOwn.includes(true) ? "origin" : "inherited";
}
