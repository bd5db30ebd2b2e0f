/** The filters in a query, read as the server reads them. The query's text is the only state that a search has. */

import { filter } from "@/kit/assets";

export const FIELDS = {
  tag: "with a tag, on a column too",
  owner: "owned by",
  kind: "table, dashboard, stream…",
  column: "with a column of this name",
  domain: "in a domain",
  term: "linked to a glossary term",
  level: "by sensitivity",
  is: "certified, stale, failing…",
  has: "owner, description…",
  namespace: "in one system",
  platform: "snowflake, kafka…",
  state: "live, dropped or replaced",
};

export const STANDINGS = ["certified", "fresh", "stale", "failing", "lapsed", "deprecated"];

export type Field = keyof typeof FIELDS;

export interface Filter {
  field: Field;
  value: string;
  excludes?: boolean;
}

const NAMES = Object.keys(FIELDS).join("|");
const FILTER = new RegExp(`(?<!\\S)(-?)(${NAMES}):(?:"([^"]*)"|(\\S+))`, "gi");
const UNFINISHED = new RegExp(`(?<!\\S)(-?)(${NAMES}):(?:"([^"]*)|([^\\s"]*))$`, "i");

function read([, minus, field = "", quoted, bare]: RegExpExecArray | (string | undefined)[]): Filter {
  return { field: field.toLowerCase() as Field, value: quoted ?? bare ?? "", excludes: minus === "-" };
}

export const filtersIn = (query: string) => [...query.matchAll(FILTER)].map(read);

export const written = ({ field, value, excludes }: Filter) => (excludes ? "-" : "") + filter(field, value);

export const same = (one: Filter, other: Filter) =>
  one.field === other.field && one.value.toLowerCase() === other.value.toLowerCase();

export function without(query: string, goes: (filter: Filter) => boolean): string {
  const left = query.replace(new RegExp(`${FILTER.source}\\s*`, "gi"), (...match: string[]) =>
    goes(read(match)) ? "" : (match[0] ?? ""),
  );
  return left.trim();
}

/** Takes the filter out if it is there. Otherwise it is put in, in place of its opposite. */
export function toggled(query: string, wanted: Filter): string {
  const isThere = filtersIn(query).some((it) => same(it, wanted) && !it.excludes === !wanted.excludes);
  const rest = without(query, (it) => same(it, wanted));
  return isThere ? rest : `${rest} ${written(wanted)}`.trim();
}

/** The filter that is being typed at the end, and the text before it. */
export function unfinished(text: string): (Filter & { before: string }) | undefined {
  const match = UNFINISHED.exec(text);
  return match ? { ...read(match), before: text.slice(0, match.index) } : undefined;
}

/** The names of filters that the last word may be the start of, each with the text that it would make. */
export function fieldsStarted(text: string): { field: Field; text: string }[] {
  const start = /(?<=(?:^|\s)-?)[a-z]{2,}$/i.exec(text)?.[0].toLowerCase();
  if (!start) return [];
  return (Object.keys(FIELDS) as Field[])
    .filter((field) => field.startsWith(start))
    .map((field) => ({ field, text: `${text.slice(0, -start.length)}${field}:` }));
}
