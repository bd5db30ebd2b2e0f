import { Workflow } from "lucide-react";

import { api, paged, type Schema } from "@/api/client";
import { useAddress } from "@/kit/address";
import { Card } from "@/kit/Page";
import { Empty, LoadedList } from "@/kit/states";
import { type Column, Table } from "@/kit/Table";

import { Cell, JobLink } from "../cells";
import { Filters } from "../Filters";

const COLUMNS: Column<Schema<"JobCard">>[] = [
  {
    name: "Job",
    width: "50%",
    cell: (job) => (
      <Cell>
        <JobLink job={job} />
      </Cell>
    ),
  },
  { name: "Producer", cell: ({ namespace }) => <Cell>{namespace}</Cell> },
];

export default function Jobs() {
  const [address] = useAddress();
  const query = { namespace: address("namespace"), name: address("name"), limit: 50 };
  const jobs = api.useInfiniteQuery("get", "/api/v1/jobs", { params: { query } }, paged);
  const empty =
    query.name || query.namespace ? (
      <Empty icon={Workflow} title="No job matches">
        Give a job’s whole name, or the part after a dot.
      </Empty>
    ) : (
      <Empty icon={Workflow} title="No job yet">
        Jobs come from pipelines’ events, dbt projects and SQL scripts.
      </Empty>
    );
  return (
    <>
      <Filters fields={{ name: "Job’s name", namespace: "Producer" }} />
      <Card>
        <LoadedList query={jobs} empty={empty}>
          {(rows) => <Table label="Jobs" rows={rows} rowKey={(job) => job.id} columns={COLUMNS} />}
        </LoadedList>
      </Card>
    </>
  );
}
