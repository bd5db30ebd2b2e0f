import type { AssetCard } from "@/kit/assets";

export const platformOf = (namespace: string) => namespace.split(":")[0] ?? namespace;

/** The end of a name tells assets apart, so it is what a node shows first. Only some kinds of name have parts. */
export function splitName({ name, kind }: Pick<AssetCard, "name" | "kind">) {
  const pattern =
    kind === "file" ? /^(.*)\/([^/]+)\/?$/ : kind === "table" || kind === "view" ? /^(.*)\.([^.]+)$/ : null;
  const [, parent = "", leaf = name] = pattern?.exec(name) ?? [];
  return { leaf, parent };
}
