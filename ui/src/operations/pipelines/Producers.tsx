import { RadioTower } from "lucide-react";
import { Fragment } from "react";
import { Link } from "react-router";

import { api, paged, type Schema } from "@/api/client";
import { Badge } from "@/kit/Badge";
import { number } from "@/kit/format";
import { Card } from "@/kit/Page";
import { Empty, LoadedList } from "@/kit/states";
import { type Column, Table } from "@/kit/Table";
import { Time } from "@/kit/text";

import { Cell, JobLink } from "../cells";

type Producer = Schema<"Producer">;

const JOBS_NAMED = 3;

function State({ producer }: { producer: Producer }) {
  if (producer.quiet) return <Badge tone="bad">Quiet</Badge>;
  if (producer.expected_by) return <Badge tone="good">Active</Badge>;
  return <Badge title="It has not run often enough to tell when it is late">No rhythm yet</Badge>;
}

function Overdue({ producer }: { producer: Producer }) {
  const named = producer.longest_quiet.slice(0, JOBS_NAMED);
  const others = producer.quiet_jobs - named.length;
  const links = named.map((job, place) => (
    <Fragment key={job.id}>
      {place > 0 && ", "}
      <JobLink job={job} />
    </Fragment>
  ));
  return <Cell note={others > 0 && `and ${number(others)} more`}>{links.length > 0 && links}</Cell>;
}

const COLUMNS: Column<Producer>[] = [
  {
    name: "Producer",
    cell: ({ namespace }) => (
      <Cell>
        <Link to={`/pipelines/jobs?${new URLSearchParams({ namespace })}`}>{namespace}</Link>
      </Cell>
    ),
  },
  { name: "State", cell: (producer) => <State producer={producer} /> },
  { name: "Last event", cell: ({ last_event_at }) => <Time at={last_event_at} /> },
  { name: "Next due", cell: ({ expected_by }) => <Time at={expected_by} /> },
  { name: "Overdue jobs", cell: (producer) => <Overdue producer={producer} /> },
  { name: "Jobs", kind: "number", cell: ({ jobs }) => number(jobs) },
];

export default function Producers() {
  const producers = api.useInfiniteQuery("get", "/api/v1/producers", {}, { ...paged, refetchInterval: 60_000 });
  const empty = (
    <Empty icon={RadioTower} title="No pipeline has reported a run">
      <Link to="/pipelines/connect">Connect one</Link>, and it is listed here with its last event.
    </Empty>
  );
  return (
    <Card>
      <LoadedList query={producers} empty={empty}>
        {(rows) => <Table label="Producers" rows={rows} rowKey={(it) => it.namespace} columns={COLUMNS} />}
      </LoadedList>
    </Card>
  );
}
