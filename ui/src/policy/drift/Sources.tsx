import { useQuery } from "@tanstack/react-query";
import { Database } from "lucide-react";
import { Link } from "react-router";

import { http } from "@/api/client";
import { everyPage } from "@/asset/lists";
import { number } from "@/kit/format";
import { Card, Page } from "@/kit/Page";
import { Empty, Loaded } from "@/kit/states";
import { type Column, Table } from "@/kit/Table";
import { Nothing, Time } from "@/kit/text";
import { Cell } from "@/operations/cells";

import { DriftBadges, driftPath, ModeBadge, type Sync } from "./sync";

/** A source whose mode has never been set has no sync. */
const COLUMNS: Column<{ name: string; sync?: Sync }>[] = [
  {
    name: "Source",
    cell: ({ name }) => (
      <Cell>
        <Link to={driftPath(name)}>{name}</Link>
      </Cell>
    ),
  },
  { name: "Mode", cell: ({ sync }) => <ModeBadge mode={sync?.mode ?? "off"} /> },
  { name: "Drift", cell: ({ sync }) => (sync ? <DriftBadges sync={sync} /> : <Nothing />) },
  { name: "Last sync", cell: ({ sync }) => <Time at={sync?.synced_at} /> },
  { name: "Mapped roles", kind: "number", cell: ({ sync }) => number(Object.keys(sync?.mapped ?? {}).length) },
];

async function readSources() {
  const [sources, syncs] = await Promise.all([
    everyPage((query) => http.GET("/api/v1/sources", { params: { query } })),
    everyPage((query) => http.GET("/api/v1/grants", { params: { query } })),
  ]);
  return sources.map(({ name }) => ({ name, sync: syncs.find((it) => it.source === name) }));
}

export default function Sources() {
  const sources = useQuery({ queryKey: ["sources and their grants"], queryFn: readSources, staleTime: 0 });
  const add = (
    <Link className="button" to="/sources">
      Add a source
    </Link>
  );
  const empty = (
    <Empty icon={Database} title="No source yet" action={add}>
      Add a warehouse as a source, and Dyeline compares its grants with the policies.
    </Empty>
  );
  return (
    <Page title="Drift" about="Where the grants in a warehouse differ from what the policies say.">
      <Card>
        <Loaded query={sources}>
          {(rows) =>
            rows.length === 0 ? empty : <Table label="Sources" rows={rows} rowKey={(it) => it.name} columns={COLUMNS} />
          }
        </Loaded>
      </Card>
    </Page>
  );
}
