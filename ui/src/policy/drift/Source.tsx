import { GitCompareArrows, RefreshCw } from "lucide-react";
import { useParams } from "react-router";

import { api } from "@/api/client";
import { LongTable } from "@/impact/LongTable";
import { Banner } from "@/kit/Badge";
import { Button } from "@/kit/Button";
import { number, sentence } from "@/kit/format";
import { Card, Facts, Figure, Page } from "@/kit/Page";
import { Empty, Loaded } from "@/kit/states";
import type { Column } from "@/kit/Table";
import { Time } from "@/kit/text";
import { Cell } from "@/operations/cells";
import { Remarks } from "@/operations/Remarks";

import { span } from "../spans";
import { Differences } from "./Differences";
import { PlanButton } from "./Plan";
import { Probe } from "./Probe";
import { Settings } from "./Settings";
import { ALL_KINDS, KINDS, ModeBadge, MODES, paramsOf, type Sync } from "./sync";

const ROLES: Column<[string, string | null]>[] = [
  { name: "Role", cell: ([role]) => <Cell>{role}</Cell> },
  { name: "User", cell: ([, user]) => <Cell>{user ?? <span className="muted">Exempt</span>}</Cell> },
];

function Aside({ sync }: { sync: Sync }) {
  const roles = Object.entries({ ...sync.mapped, ...sync.roles });
  return (
    <div className="stack">
      <Card title="Sync">
        <div className="stack">
          <Facts
            facts={{
              Mode: <ModeBadge mode={sync.mode} />,
              Every: sync.mode !== "off" && sync.every_seconds > 0 && span(sync.every_seconds),
              Last: sync.synced_at ? <Time at={sync.synced_at} /> : "Never",
              Next: sync.next_at && <Time at={sync.next_at} />,
            }}
          />
          {sync.notes.length > 0 && <Remarks remarks={sync.notes.map(sentence)} />}
        </div>
      </Card>
      <Card title="Roles">
        {roles.length > 0 ? (
          <LongTable step={20} label="Roles" rows={roles} rowKey={([role]) => role} columns={ROLES} />
        ) : (
          <p className="muted">No role is mapped to a user. Map them in the settings.</p>
        )}
      </Card>
    </div>
  );
}

function Totals({ drift }: Pick<Sync, "drift">) {
  return (
    <div className="figures">
      {ALL_KINDS.map((kind) => {
        const [{ name, meaning }, total] = [KINDS[kind], drift[kind] ?? 0];
        return (
          <Figure key={kind} name={name} note={meaning} tone={total ? (kind === "wider" ? "bad" : "warn") : undefined}>
            {number(total)}
          </Figure>
        );
      })}
    </div>
  );
}

function Grants({ sync }: { sync: Sync }) {
  const syncing = api.useMutation("post", "/api/v1/sources/{name}/grants/sync");
  const actions = (
    <>
      <Settings sync={sync} />
      {sync.mode !== "off" && (
        <>
          <Button icon={RefreshCw} busy={syncing.isPending} onClick={() => syncing.mutate({ params: paramsOf(sync) })}>
            Sync now
          </Button>
          <PlanButton sync={sync} />
        </>
      )}
    </>
  );
  return (
    <Page title={`Drift in ${sync.source}`} about={MODES[sync.mode].meaning} actions={actions}>
      {sync.error && (
        <Banner tone="bad" title="The last sync failed.">
          {sentence(sync.error)} {sync.synced_at && "What is shown is from the last one that worked."}
        </Banner>
      )}
      {sync.synced_at && <Totals drift={sync.drift} />}
      {sync.probe && <Probe probe={sync.probe} />}
      <div className="with-aside">
        {sync.synced_at ? (
          <Differences key={sync.synced_at} sync={sync} />
        ) : (
          <Card>
            <Empty icon={GitCompareArrows} title="Its grants have not been read">
              {sync.mode === "off" ? "Choose a mode in the settings." : "Sync now, or wait for the next sync."}
            </Empty>
          </Card>
        )}
        <Aside sync={sync} />
      </div>
    </Page>
  );
}

const isDue = (sync?: Sync) => Date.parse(sync?.next_at ?? "") <= Date.now();

export default function Source() {
  const params = paramsOf({ source: useParams().source ?? "" });
  const query = api.useQuery(
    "get",
    "/api/v1/sources/{name}/grants",
    { params },
    { refetchInterval: ({ state }) => (isDue(state.data) ? 1000 : 15_000) },
  );
  return <Loaded query={query}>{(sync) => <Grants key={sync.source} sync={sync} />}</Loaded>;
}
