import type { Schema } from "@/api/client";

type Verdict = Schema<"ColumnVerdict">;

const ORDER = ["allow", "mask", "deny"];

/** Columns that fare the same for the same reason, the most open first. */
export function alike(verdicts: Verdict[]): (Verdict & { names: string[] })[] {
  const groups = new Map<string, Verdict & { names: string[] }>();
  for (const verdict of verdicts) {
    const key = JSON.stringify([verdict.effect, verdict.mask, verdict.policies, verdict.reason]);
    const group = groups.get(key) ?? { ...verdict, names: [] };
    group.names.push(verdict.column);
    groups.set(key, group);
  }
  return [...groups.values()].sort((a, b) => ORDER.indexOf(a.effect) - ORDER.indexOf(b.effect));
}
