import { api, paged } from "@/api/client";
import { Button } from "@/kit/Button";
import { capitalised, number } from "@/kit/format";
import { Values } from "@/kit/forms";
import { Card } from "@/kit/Page";
import { Empty, LoadedList } from "@/kit/states";
import { Table } from "@/kit/Table";
import { Time } from "@/kit/text";

import { Download } from "../Download";
import { PersonFields, personIn } from "../PersonFields";

function Accesses() {
  const accesses = api.useInfiniteQuery("get", "/api/v1/privacy/reports/phi-access", {}, paged);
  return (
    <Card title="Who asked to read it" actions={<Download path="reports/phi-access?format=csv">CSV</Download>}>
      <LoadedList query={accesses} empty={<Empty title="Nobody has asked for data tagged phi" />}>
        {(rows) => (
          <Table
            label="Who asked to read health data"
            rows={rows}
            rowKey={(it) => JSON.stringify([it.user, it.namespace, it.table, it.effect, it.purpose])}
            columns={[
              { name: "User", cell: (it) => it.user },
              { name: "Table", cell: (it) => it.table },
              { name: "Columns", cell: (it) => it.columns.join(", ") },
              { name: "Outcome", cell: (it) => capitalised(it.effect) },
              { name: "Purpose", cell: (it) => it.purpose },
              { name: "Times", kind: "number", cell: (it) => number(it.reads) },
              { name: "Last", cell: (it) => <Time at={it.last_at} /> },
            ]}
          />
        )}
      </LoadedList>
    </Card>
  );
}

function Disclosures() {
  const accounting = api.useMutation("post", "/api/v1/privacy/reports/disclosures", {
    gcTime: 0,
    meta: { readOnly: true },
  });
  const found = accounting.data;
  return (
    <Card title="One person's disclosures over six years">
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          accounting.mutate({ body: { identifiers: personIn(new Values(event.currentTarget)) } });
        }}
      >
        <PersonFields required />
        <div className="row">
          <Button type="submit" busy={accounting.isPending}>
            Account for them
          </Button>
          <span className="muted">They are recorded through the API, or imported with the command line.</span>
        </div>
        {found?.disclosures.length === 0 && <Empty title={`None since ${found.since}`} />}
        {found && found.disclosures.length > 0 && (
          <Table
            label="Disclosures"
            rows={found.disclosures}
            rowKey={(it) => it.id}
            columns={[
              { name: "Date", cell: (it) => it.date },
              { name: "Recipient", cell: (it) => [it.recipient, it.address].filter(Boolean).join(", ") },
              { name: "What", cell: (it) => it.description },
              { name: "Purpose", cell: (it) => it.purpose },
            ]}
          />
        )}
      </form>
    </Card>
  );
}

export default function Health() {
  return (
    <>
      <Accesses />
      <Disclosures />
    </>
  );
}
