import { ArrowRight } from "lucide-react";
import { Link } from "react-router";

import type { Schema } from "@/api/client";
import { assetPath } from "@/kit/assets";
import { Badge, Banner } from "@/kit/Badge";
import { capitalised, count, number, sentence } from "@/kit/format";
import { type Column, Table } from "@/kit/Table";
import { Cell } from "@/operations/cells";
import { Remarks } from "@/operations/Remarks";

import styles from "../policy.module.css";
import { EffectBadge, RowFilters } from "../verdicts";

type Shift = Schema<"AccessShift">;

const MOST_COLUMNS = 3;

const others = (total: number, shown: number) => (total > shown ? ` and ${number(total - shown)} more` : "");

function Columns({ shift }: { shift: Shift }) {
  const shown = shift.columns.slice(0, MOST_COLUMNS);
  return (
    <>
      <span className="row tight">
        {count(shift.column_count, "column")}
        {shift.sensitive && <Badge tone="dye">Sensitive</Badge>}
      </span>
      {shown.map(({ asset, name, column }, place) => (
        <div key={place} className={`small muted ${styles.wrapped}`}>
          <Link to={assetPath(asset, "access")} target="_blank" className={styles.link}>
            {name}.{column}
          </Link>
          {place === shown.length - 1 && others(shift.column_count, shown.length)}
        </div>
      ))}
    </>
  );
}

function Outcome({ outcome }: { outcome: Shift["before"] }) {
  return (
    <>
      <EffectBadge {...outcome} />
      <RowFilters filters={outcome.row_filters} />
    </>
  );
}

const COLUMNS: Column<Shift>[] = [
  {
    name: "Who",
    width: "26%",
    cell: ({ user_count, users, purpose }) => (
      <Cell note={users.join(", ") + others(user_count, users.length)}>
        {count(user_count, "user")}
        {purpose && `, for ${purpose}`}
      </Cell>
    ),
  },
  { name: "What", cell: (shift) => <Columns shift={shift} /> },
  { name: "Now", cell: ({ before }) => <Outcome outcome={before} /> },
  { name: "Becomes", kind: "actions", cell: () => <ArrowRight className="muted" /> },
  {
    name: "Afterwards",
    cell: ({ after }) => (
      <>
        <Outcome outcome={after} />
        {after.effect === "deny" && <div className="muted small">{capitalised(after.reason)}</div>}
      </>
    ),
  },
];

function Summary({
  preview: { users_gaining, users_losing, shifts, truncated },
}: {
  preview: Schema<"PolicyPreview">;
}) {
  if (shifts.length === 0) {
    return <Banner tone="neutral">Nobody’s access changes{truncated && ", as far as it was tried"}.</Banner>;
  }
  const opensSensitive = shifts.some((it) => it.sensitive && it.direction !== "loses");
  const some = (users: number, verb: string) =>
    users > 0 || truncated ? count(users, `user ${verb}s`, `users ${verb}`) : `nobody ${verb}s`;
  return (
    <Banner tone={opensSensitive ? "warn" : "accent"} title={opensSensitive ? "This opens sensitive data." : undefined}>
      {truncated && "At least "}
      {capitalised(some(users_gaining, "gain"))} access, and {some(users_losing, "lose")}{" "}
      {users_losing > 0 ? "some" : "any"}.
    </Banner>
  );
}

export function Preview({ preview }: { preview: Schema<"PolicyPreview"> }) {
  const { shifts, caveats } = preview;
  return (
    <>
      <Summary preview={preview} />
      {shifts.length > 0 && (
        <div className={styles.framed}>
          <Table label="Changes of access" rows={shifts} rowKey={(it) => shifts.indexOf(it)} columns={COLUMNS} />
        </div>
      )}
      {caveats.length > 0 && (
        <div className="muted small">
          <Remarks remarks={caveats.map(sentence)} />
        </div>
      )}
    </>
  );
}
