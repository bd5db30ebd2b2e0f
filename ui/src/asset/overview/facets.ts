import { capitalised } from "@/kit/format";

const LONGEST_NAME = 48;

const spaced = (key: string) => key.replace(/([a-z])([A-Z])|_/g, "$1 $2").toLowerCase();

function named(path: string[]): string {
  const name = capitalised(path.map(spaced).join(" · "));
  return name.length > LONGEST_NAME ? `…${name.slice(-LONGEST_NAME)}` : name;
}

/** What producers said of an asset, as names and values in words. Their bookkeeping (`_producer`) is left out. */
export function flattened(value: unknown, path: string[] = []): [name: string, value: string][] {
  if (Array.isArray(value) && value.every((item) => typeof item !== "object")) return flattened(value.join(", "), path);
  if (typeof value === "object")
    return Object.entries(value ?? {}).flatMap(([key, inner]) =>
      key.startsWith("_") ? [] : flattened(inner, [...path, key]),
    );
  if (typeof value === "boolean") return [[named(path), value ? "Yes" : "No"]];
  return typeof value === "number" || (typeof value === "string" && value) ? [[named(path), String(value)]] : [];
}
