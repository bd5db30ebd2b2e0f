import { ShieldCheck, Undo2 } from "lucide-react";

import { api, http, type Schema } from "@/api/client";
import { Banner } from "@/kit/Badge";
import { useColumns } from "@/kit/ColumnInput";
import { FormButton } from "@/kit/Dialog";
import { Select, TextArea } from "@/kit/forms";
import { Loaded } from "@/kit/states";
import { useCan } from "@/session/session";

import styles from "./edge.module.css";
import type { Ends } from "./EdgePanel";
import { between } from "./statements";

const PATH = "/api/v1/edges/{from_id}/{to_id}/anonymising";

/** Whether tags cross the edge, and a steward's say in that. */
export function Anonymising(ends: Ends) {
  const query = api.useQuery("get", PATH, between(ends));
  const mayEdit = useCan()("steward") && ends.to.state !== "replaced";
  return (
    <section className={styles.part} aria-label="Tags">
      <h3>Tags</h3>
      <Loaded query={query}>
        {(state) => (
          <>
            <p className="muted">{inWords(state)}</p>
            {state.approvals.map(({ by, note, columns }, place) => (
              <Banner key={place} tone="good" icon={ShieldCheck} title={`Approved as anonymising by ${by}.`}>
                {note}
                {state.carries_tags && columns.length > 0 && (
                  <p className="small">Covers {[...new Set(columns.map((it) => it.to_column))].join(", ")}</p>
                )}
              </Banner>
            ))}
            {mayEdit && (
              <div className="row">
                {state.carries_tags && <Approve {...ends} />}
                {state.approvals.length > 0 && <Withdraw {...ends} />}
              </div>
            )}
          </>
        )}
      </Loaded>
    </section>
  );
}

function inWords({ approvals, carries_tags }: Schema<"Anonymising">) {
  if (approvals.length === 0) {
    return carries_tags ? "Tags such as pii flow along this edge." : "No values are copied here, so no tag crosses.";
  }
  return carries_tags
    ? "Tags still cross where no approval covers the column, or where the SQL has changed since."
    : "Tags stop at this edge, until its SQL changes.";
}

function Approve(ends: Ends) {
  return (
    <FormButton
      label="Approve as anonymising"
      icon={ShieldCheck}
      title="Approve as anonymising"
      action="Approve"
      danger
      done="The edge is approved as anonymising."
      onSubmit={(values) =>
        http.PUT(PATH, {
          ...between(ends),
          body: { note: values.text("note"), to_column: values.all("column")[0] || null },
        })
      }
    >
      <p>
        {ends.to.name} and all that is made from it will lose the tags that came along this edge, and the protection
        that rests on them. If the SQL changes, they cross again.
      </p>
      <ColumnChoice id={ends.to.id} />
      <TextArea label="Why can no person be told from the result?" name="note" required maxLength={2000} />
    </FormButton>
  );
}

function ColumnChoice({ id }: { id: string }) {
  const columns = useColumns(id).map((name) => [name, name] as const);
  return (
    <Select
      label="Covers"
      name="column"
      defaultValue=""
      options={{ "": "Every column", ...Object.fromEntries(columns) }}
    />
  );
}

function Withdraw(ends: Ends) {
  return (
    <FormButton
      label="Withdraw approval"
      icon={Undo2}
      title="Withdraw the approval?"
      action="Withdraw"
      done="Tags cross the edge again."
      onSubmit={() => http.DELETE(PATH, between(ends))}
    >
      <p>Every approval of this edge is withdrawn, and tags flow into {ends.to.name} again.</p>
    </FormButton>
  );
}
