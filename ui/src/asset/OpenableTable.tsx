import { ChevronRight } from "lucide-react";
import { Fragment, type ReactNode } from "react";

import { classes } from "@/kit/format";
import { type Column, TableHead } from "@/kit/Table";

import styles from "./Asset.module.css";

/** A table whose first cell opens a row's details beneath it. */
export function OpenableTable<Row>(props: {
  label: string;
  rows: readonly Row[];
  rowKey: (row: Row) => string;
  columns: (Column<Row> | false)[];
  open: string | undefined;
  onOpen: (key: string | undefined) => void;
  details: (row: Row) => ReactNode;
}) {
  const columns = props.columns.filter((column) => column !== false);
  return (
    <div className={classes("table", styles.fixed)}>
      <table aria-label={props.label}>
        <TableHead columns={columns} />
        <tbody>
          {props.rows.map((row) => {
            const key = props.rowKey(row);
            const isOpen = key === props.open;
            const toggle = () => props.onOpen(isOpen ? undefined : key);
            return (
              <Fragment key={key}>
                <tr className={classes(isOpen && styles.open)}>
                  {columns.map(({ name, kind, cell }, place) => (
                    <td key={name} className={kind}>
                      {place > 0 ? (
                        cell(row)
                      ) : (
                        <button type="button" className={styles.opener} aria-expanded={isOpen} onClick={toggle}>
                          <ChevronRight />
                          {cell(row)}
                        </button>
                      )}
                    </td>
                  ))}
                </tr>
                {isOpen && (
                  <tr className={styles.opened}>
                    <td colSpan={columns.length}>{props.details(row)}</td>
                  </tr>
                )}
              </Fragment>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}
