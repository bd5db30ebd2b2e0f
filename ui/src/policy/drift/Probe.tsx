import type { Schema } from "@/api/client";
import { Badge, Banner } from "@/kit/Badge";
import { capitalised, count, number } from "@/kit/format";
import { Card } from "@/kit/Page";
import { type Column, Table } from "@/kit/Table";
import { Cell } from "@/operations/cells";

import styles from "../policy.module.css";

const TONES = { passed: "good", failed: "bad", untested: "warn" } as const;

const COLUMNS: Column<Schema<"ProbeFinding">>[] = [
  { name: "Outcome", cell: ({ outcome }) => <Badge tone={TONES[outcome]}>{capitalised(outcome)}</Badge> },
  { name: "As", cell: ({ role }) => <Cell>{role}</Cell> },
  { name: "On", cell: ({ name }) => <Cell>{name}</Cell> },
  { name: "Check", cell: ({ check, detail }) => <Cell note={detail}>{capitalised(check)}</Cell> },
];

/** What happened when Dyeline tried to read as each restricted role. */
export function Probe({ probe: { passed, failed, untested, findings } }: { probe: Schema<"GrantProbe"> }) {
  const total = passed + failed + untested;
  const tone = failed ? "bad" : untested || !passed ? "warn" : "good";
  return (
    <Card title="Probe">
      <div className="stack">
        <Banner tone={tone}>
          Reading as each role, {count(passed, "check")} passed, {number(failed)} failed and {number(untested)} could
          not be made.
        </Banner>
        {findings.length > 0 && (
          <details open={tone !== "good"}>
            <summary>{findings.length < total ? `The first ${findings.length} checks` : "The checks"}</summary>
            <div className={styles.framed}>
              <Table label="Checks" rows={findings} rowKey={(it) => findings.indexOf(it)} columns={COLUMNS} />
            </div>
          </details>
        )}
      </div>
    </Card>
  );
}
