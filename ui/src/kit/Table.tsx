import type { ReactNode } from "react";

import { classes } from "./format";

export interface Column<Row> {
  name: string;
  cell: (row: Row) => ReactNode;
  /** Numbers and actions stand at the right, and the heading of actions is only read aloud. */
  kind?: "number" | "actions";
  width?: string;
}

export function TableHead<Row>({ columns }: { columns: Column<Row>[] }) {
  return (
    <thead>
      <tr>
        {columns.map(({ name, kind, width }) => (
          <th key={name} scope="col" className={kind} style={{ width }}>
            <span className={classes(kind === "actions" && "unseen")}>{name}</span>
          </th>
        ))}
      </tr>
    </thead>
  );
}

export function Table<Row>(props: {
  label: string;
  rows: readonly Row[];
  rowKey: (row: Row) => string | number;
  columns: (Column<Row> | false)[];
}) {
  const columns = props.columns.filter((column) => column !== false);
  return (
    <div className="table" role="group" aria-label={props.label} tabIndex={0}>
      <table aria-label={props.label}>
        <TableHead columns={columns} />
        <tbody>
          {props.rows.map((row) => (
            <tr key={props.rowKey(row)}>
              {columns.map(({ name, kind, cell }) => (
                <td key={name} className={kind}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
