import type { Schema } from "@/api/client";
import { LongTable } from "@/impact/LongTable";
import { count, sentence } from "@/kit/format";
import { Card } from "@/kit/Page";
import type { Column } from "@/kit/Table";
import { Cell } from "@/operations/cells";

import styles from "../policy.module.css";
import { PolicyNames } from "../verdicts";

type Case = Schema<"Unexpressed">;

const COLUMNS: Column<Case>[] = [
  { name: "Where", cell: ({ asset, column }) => <Cell note={column}>{asset}</Cell> },
  { name: "User", cell: ({ user }) => <Cell>{user}</Cell> },
  { name: "Policies", cell: ({ policies }) => <PolicyNames names={policies} /> },
];

/** By reason, since one reason may hold for hundreds of tables. */
export function Unexpressed({ cases }: { cases: Case[] }) {
  const reasons = [...new Set(cases.map(({ reason }) => reason))];
  return (
    <Card title="Not expressed, and what the export does instead">
      <ul className={styles.entries}>
        {reasons.map((reason) => {
          const rows = cases.filter((it) => it.reason === reason);
          return (
            <li key={reason}>
              <details>
                <summary className={styles.wrapped}>
                  {sentence(reason)} <span className="muted">{count(rows.length, "case")}</span>
                </summary>
                <LongTable step={10} label="Cases" rows={rows} rowKey={(it) => rows.indexOf(it)} columns={COLUMNS} />
              </details>
            </li>
          );
        })}
      </ul>
    </Card>
  );
}
