import { type ComponentProps, useState } from "react";

import { Button } from "@/kit/Button";
import { number } from "@/kit/format";
import { Table } from "@/kit/Table";

/** The whole answer is here already, but ten thousand rows would be slow to draw. */
export function LongTable<Row>({ step, ...table }: ComponentProps<typeof Table<Row>> & { step: number }) {
  const [shown, setShown] = useState(step);
  return (
    <>
      <Table {...table} rows={table.rows.slice(0, shown)} />
      {table.rows.length > shown && (
        <div className="more">
          <span className="muted small">
            {number(shown)} of {number(table.rows.length)}
          </span>
          <Button onClick={() => setShown(shown * 2)}>Show more</Button>
        </div>
      )}
    </>
  );
}
