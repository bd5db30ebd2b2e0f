import type { Column } from "../asset";

export const VIEWS = {
  "": { name: "All columns", holds: () => true },
  sensitive: {
    name: "Sensitive, or possibly so",
    holds: (it) => it.possibly_sensitive || it.level === "confidential" || it.level === "restricted",
  },
  inherited: { name: "With inherited tags", holds: (it) => it.inherited.length > 0 },
  undescribed: { name: "Without a description", holds: (it) => !it.description },
  deprecated: { name: "Deprecated", holds: (it) => it.deprecation !== null },
} satisfies Record<string, { name: string; holds: (column: Column) => boolean }>;

export type View = keyof typeof VIEWS;

export const viewNamed = (name = "") => (Object.hasOwn(VIEWS, name) ? name : "") as View;

/** Those in the view that have every word, in their name, type, description, tags or terms. */
export function narrowed(columns: Column[], text: string, view: View): Column[] {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  const inView = columns.filter(VIEWS[view].holds);
  if (words.length === 0) return inView;
  return inView.filter(({ name, type, description, tags, terms }) => {
    const said = [name, type, description, ...tags, ...terms.map((it) => it.name)].join(" ").toLowerCase();
    return words.every((word) => said.includes(word));
  });
}

export const columnNamed = (columns: Column[], name: string) =>
  columns.find((it) => it.name === name) ?? columns.find((it) => it.name.toLowerCase() === name.toLowerCase());
