import { Link } from "react-router";

import { api, paged } from "@/api/client";
import { Card } from "@/kit/Page";
import { Empty, LoadedList } from "@/kit/states";
import { Table } from "@/kit/Table";
import { Time } from "@/kit/text";

import { Cell } from "../cells";
import { changesOf, pace, ScanState } from "./scans";

export function History({ name, shown, isRunning }: { name: string; shown?: number; isRunning: boolean }) {
  const params = { path: { name }, query: { limit: 10 } };
  const options = { ...paged, refetchInterval: pace(isRunning) };
  const scans = api.useInfiniteQuery("get", "/api/v1/sources/{name}/scans", { params }, options);
  const link = (number: number) =>
    number === shown ? <strong aria-current>Scan {number}</strong> : <Link to={`?scan=${number}`}>Scan {number}</Link>;
  return (
    <Card title="History">
      <LoadedList query={scans} empty={<Empty title="No scan yet" />}>
        {(rows) => (
          <Table
            label="Scans"
            rows={rows}
            rowKey={(scan) => scan.number}
            columns={[
              { name: "Scan", cell: (scan) => <Cell note={<Time at={scan.started_at} />}>{link(scan.number)}</Cell> },
              {
                name: "Result",
                cell: (scan) => (
                  <Cell note={changesOf(scan)}>
                    <ScanState scan={scan} />
                  </Cell>
                ),
              },
            ]}
          />
        )}
      </LoadedList>
    </Card>
  );
}
