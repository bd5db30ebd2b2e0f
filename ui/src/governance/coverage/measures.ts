import type { Schema } from "@/api/client";
import { filter, searchPath } from "@/kit/assets";

export type Counts = Omit<Schema<"Coverage">, "domains"> & { domain?: string };

export interface Measure {
  name: string;
  part: "owned" | "described" | "classified" | "fresh" | "certified";
  whole: "assets" | "with_sla";
  /** What the rest are, and the search that lists them. */
  rest: string;
  search: string;
}

export const MEASURES: Measure[] = [
  { name: "Owned", part: "owned", whole: "assets", rest: "without an owner", search: "-has:owner" },
  { name: "Described", part: "described", whole: "assets", rest: "not described", search: "-has:description" },
  { name: "Classified", part: "classified", whole: "assets", rest: "not classified", search: "-has:classification" },
  { name: "Fresh", part: "fresh", whole: "with_sla", rest: "not fresh", search: "has:sla -is:fresh" },
  { name: "Certified", part: "certified", whole: "assets", rest: "not certified", search: "-is:certified" },
];

export const liveAssetsPath = (search: string, domain?: string) =>
  searchPath(["state:live", domain && filter("domain", domain), search].filter(Boolean).join(" "));

/** Only all is 100%, and only none is 0%. */
export function percentage(part: number, whole: number): string {
  const share = (100 * part) / whole;
  return share > 0 && share < 1 ? "<1%" : `${part < whole ? Math.min(Math.round(share), 99) : 100}%`;
}
