/** Lists of names, one on each line: a group from a directory may have commas in its name. */

import { TextArea, type Values } from "@/kit/forms";

import { Cell } from "./cells";

export const linesIn = (values: Values, name: string) =>
  values
    .text(name)
    .split("\n")
    .flatMap((line) => line.trim() || []);

export function LinesField({
  items,
  hint = "",
  ...field
}: {
  label: string;
  name: string;
  hint?: string;
  items?: string[];
}) {
  return <TextArea {...field} rows={2} hint={`One on each line. ${hint}`} defaultValue={items?.join("\n")} />;
}

export function Lines({ items = [], otherwise }: { items?: string[]; otherwise?: string }) {
  return items.length > 0 ? items.map((item, place) => <Cell key={place}>{item}</Cell>) : <Cell>{otherwise}</Cell>;
}
