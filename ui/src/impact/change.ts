import type { Schema } from "@/api/client";

export type ChangeKind = Schema<"Impact">["change"];

/** The question, as the API takes it. */
export interface Change {
  id: string;
  change: ChangeKind;
  column?: string;
  limit?: number;
}

export const CHANGES: Record<ChangeKind, string> = {
  drop_table: "Drop the whole asset",
  drop_column: "Drop a column",
  rename_column: "Rename a column",
  retype_column: "Change a column's type",
};

const DOING: Record<ChangeKind, string> = {
  drop_table: "Dropping",
  drop_column: "Dropping",
  rename_column: "Renaming",
  retype_column: "Changing the type of",
};

export const isChangeKind = (text = ""): text is ChangeKind => Object.hasOwn(CHANGES, text);

export const inWords = ({ change, start }: Schema<"Impact">) =>
  `${DOING[change]} ${start.name}${start.column ? `.${start.column}` : ""}`;
