import { Database } from "lucide-react";
import { Link } from "react-router";

import { api, paged, type Schema } from "@/api/client";
import { number, sentence } from "@/kit/format";
import { Card, Page } from "@/kit/Page";
import { Empty, LoadedList } from "@/kit/states";
import { type Column, Table } from "@/kit/Table";
import { Nothing, Time } from "@/kit/text";

import { Cell } from "../cells";
import { AddSource } from "./AddSource";
import { changesOf, hasResult, pace, ScanState } from "./scans";
import { sourcePath } from "./settings";

const COLUMNS: Column<Schema<"SourceDetail">>[] = [
  {
    name: "Source",
    width: "32%",
    cell: ({ name, url }) => (
      <Cell note={url}>
        <Link to={sourcePath(name)}>{name}</Link>
      </Cell>
    ),
  },
  { name: "State", cell: ({ last_scan }) => <ScanState scan={last_scan} /> },
  { name: "Last scan", cell: ({ last_scan }) => <Time at={last_scan?.started_at} /> },
  {
    name: "Result",
    cell: ({ last_scan: scan }) => <Cell>{scan && (scan.error ? sentence(scan.error) : changesOf(scan))}</Cell>,
  },
  { name: "Next scan", cell: ({ next_scan_at }) => (next_scan_at ? <Time at={next_scan_at} /> : "On request") },
  {
    name: "Datasets",
    kind: "number",
    cell: ({ last_scan }) => (last_scan && hasResult(last_scan) ? number(last_scan.datasets) : <Nothing />),
  },
];

export default function Sources() {
  const sources = api.useInfiniteQuery(
    "get",
    "/api/v1/sources",
    {},
    {
      ...paged,
      refetchInterval: ({ state }) =>
        pace(state.data?.pages.some(({ items }) => items.some((it) => it.last_scan?.state === "running"))),
    },
  );
  const empty = (
    <Empty icon={Database} title="No source yet">
      Add a database, a warehouse or a lake. Its tables join the catalog, and columns with personal data are tagged.
    </Empty>
  );
  return (
    <Page
      title="Sources"
      about="Systems that Dyeline reads for itself, to keep the catalog true and to find personal data."
      actions={<AddSource variant="primary" />}
    >
      <Card>
        <LoadedList query={sources} empty={empty}>
          {(rows) => <Table label="Sources" rows={rows} rowKey={(it) => it.name} columns={COLUMNS} />}
        </LoadedList>
      </Card>
    </Page>
  );
}
