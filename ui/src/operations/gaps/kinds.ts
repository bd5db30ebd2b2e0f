/** The kinds of gap, those that lose the most lineage first. */
export const GAP_KINDS: Record<string, { name: string; remedy: string } | undefined> = {
  syntax: {
    name: "Does not parse",
    remedy: "The statement was skipped. Send it again with its dialect named, and any template rendered.",
  },
  timeout: {
    name: "Took too long",
    remedy: "The statement was skipped. Split it into smaller ones, or state its edges in the lineage explorer.",
  },
  dynamic: {
    name: "Made at run time",
    remedy: "The SQL is put together as it runs. Upload the database’s query log, which shows what really ran.",
  },
  unsupported: {
    name: "Not supported",
    remedy: "That part was skipped. Upload the body of a procedure that it calls, or state its edges by hand.",
  },
  unknown_schema: {
    name: "Columns not known",
    remedy:
      "Scan the table’s database, or upload its CREATE TABLE or dbt’s catalog.json. The gap then closes by itself.",
  },
  ambiguous: {
    name: "Ambiguous",
    remedy: "Put the table’s name before the column, list an insert’s columns, or scan the tables that it reads.",
  },
  unknown_column: {
    name: "No such column",
    remedy: "Either the SQL is broken or the catalog is behind. Scan the source again, then check the SQL.",
  },
  undeclared: {
    name: "Not declared",
    remedy: "The SQL names a table that the job does not report. Add it to the job’s inputs or outputs.",
  },
};
