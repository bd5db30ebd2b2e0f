import { SearchX, ShieldCheck } from "lucide-react";
import { Link } from "react-router";

import { api, paged, type Schema } from "@/api/client";
import { matches, TextFilter } from "@/governance/parts/filters";
import { Brief } from "@/governance/parts/text";
import { useAddress } from "@/kit/address";
import { Card } from "@/kit/Page";
import { Empty, LoadedList } from "@/kit/states";
import { type Column, Table } from "@/kit/Table";
import { Time } from "@/kit/text";
import { Cell } from "@/operations/cells";

import { policyPath } from "../paths";

const COLUMNS: Column<Schema<"PolicyDetail">>[] = [
  {
    name: "Policy",
    width: "26%",
    cell: ({ name }) => (
      <Cell>
        <Link to={policyPath(name)}>{name}</Link>
      </Cell>
    ),
  },
  { name: "Description", cell: ({ description }) => <Brief>{description}</Brief> },
  { name: "Changed", cell: ({ changed_at }) => <Time at={changed_at} /> },
  { name: "By", cell: ({ changed_by }) => <Brief>{changed_by}</Brief> },
  { name: "Version", kind: "number", cell: ({ version }) => version },
];

export default function Policies() {
  const wanted = useAddress()[0]("q");
  const policies = api.useInfiniteQuery("get", "/api/v1/policies", {}, paged);
  const empty = (
    <Empty icon={ShieldCheck} title="No policy yet, so every read is denied">
      A good first policy allows the columns that are not tagged sensitive.
    </Empty>
  );
  return (
    <>
      <div className="filters">
        <TextFilter name="q" label="Find" size={34} placeholder="A name, or a tag or role in the text" />
      </div>
      <Card>
        <LoadedList query={policies} empty={empty}>
          {(all) => {
            const rows = all.filter(({ name, text }) => matches(wanted, name, text));
            if (rows.length === 0) return <Empty icon={SearchX} title="No policy matches" />;
            return <Table label="Policies" rows={rows} rowKey={(it) => it.name} columns={COLUMNS} />;
          }}
        </LoadedList>
      </Card>
    </>
  );
}
