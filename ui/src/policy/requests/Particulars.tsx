import { api, type Schema } from "@/api/client";
import { Names } from "@/governance/parts/text";
import { AssetLink } from "@/kit/assets";
import { Banner } from "@/kit/Badge";
import { dateTime, sentence } from "@/kit/format";
import { Facts } from "@/kit/Page";
import { Loaded } from "@/kit/states";
import { type Column, Table } from "@/kit/Table";
import { Time } from "@/kit/text";

import styles from "../policy.module.css";
import { span } from "../spans";
import { ColumnName, EffectBadge, Why } from "../verdicts";
import { type Request, State } from "./request";

const OUTLOOK: Column<Schema<"RequestedColumn">>[] = [
  { name: "Column", cell: (it) => <ColumnName {...it} /> },
  { name: "With this access", cell: (it) => <EffectBadge {...it} /> },
  { name: "Why", cell: (it) => <Why {...it} /> },
];

function Outlook({ id }: { id: string }) {
  const params = { path: { request_id: id } };
  return (
    <Loaded query={api.useQuery("get", "/api/v1/access-requests/{request_id}", { params })}>
      {({ outlook, warnings }) => (
        <>
          {warnings.map((warning) => (
            <Banner key={warning} tone="warn">
              {sentence(warning)}
            </Banner>
          ))}
          {outlook.length > 0 && (
            <div className={styles.framed}>
              <Table label="With this access" rows={outlook} rowKey={(it) => it.name} columns={OUTLOOK} />
            </div>
          )}
        </>
      )}
    </Loaded>
  );
}

const step = (by: string | null, note: string | null) => by && (note ? `${by}: ${note}` : by);

/** All that is known of a request, and what its user gets by it. */
export function Particulars({ request }: { request: Request }) {
  return (
    <>
      <Facts
        facts={{
          State: <State request={request} />,
          Asset: <AssetLink asset={request.asset} />,
          Columns: request.columns.length > 0 ? <Names names={request.columns} most={12} /> : "All",
          Reason: request.reason,
          Asked: (
            <>
              <Time at={request.requested_at} />, for {span(request.seconds)}
            </>
          ),
          "Decided by": step(request.decided_by, request.note),
          "Ended by": step(request.ended_by, request.end_note),
          Until: request.until && dateTime(request.until),
        }}
      />
      <Outlook id={request.id} />
    </>
  );
}
