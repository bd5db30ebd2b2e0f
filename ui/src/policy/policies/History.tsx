import { FileDiff, History as HistoryIcon, Undo2 } from "lucide-react";
import { useState } from "react";

import { api, http, paged, type Schema } from "@/api/client";
import { ClearFilters } from "@/governance/parts/filters";
import { Brief, Names } from "@/governance/parts/text";
import { useAddress } from "@/kit/address";
import { Button } from "@/kit/Button";
import { Dialog } from "@/kit/Dialog";
import { Card } from "@/kit/Page";
import { Empty, Loaded, LoadedList } from "@/kit/states";
import { type Column, Table } from "@/kit/Table";
import { Time } from "@/kit/text";

import { Review } from "../editing/Review";
import styles from "../policy.module.css";
import { Differences } from "./Differences";

function Changes({ version, onClose }: { version: number; onClose: () => void }) {
  const detail = api.useQuery("get", "/api/v1/policy-versions/{version}", { params: { path: { version } } });
  return (
    <Dialog wide title={`Version ${version}`} onClose={onClose}>
      <Loaded query={detail}>
        {({ actor, at, note, differences }) => (
          <div className="stack">
            <p className={`muted ${styles.wrapped}`}>
              By {actor}, <Time at={at} />. {note}
            </p>
            <Differences differences={differences} />
          </div>
        )}
      </Loaded>
    </Dialog>
  );
}

function Rollback({ version, onClose }: { version: number; onClose: () => void }) {
  const send = (body: { dry_run?: boolean; note?: string; version?: number }) =>
    http.POST("/api/v1/policy-versions/{version}/rollback", { params: { path: { version } }, body });
  return (
    <Review
      title={`Put all policies back to version ${version}?`}
      action="Roll back"
      done={`The policies are as in version ${version}`}
      danger
      onClose={onClose}
      dryRun={() => send({ dry_run: true })}
      apply={(note, seen) => send({ note, version: seen })}
    />
  );
}

function Actions({ version, isInForce }: { version: number; isInForce: boolean }) {
  const [open, setOpen] = useState<"changes" | "rollback">();
  const dialog = { version, onClose: () => setOpen(undefined) };
  return (
    <>
      {!isInForce && (
        <Button icon={Undo2} onClick={() => setOpen("rollback")}>
          Roll back to this
        </Button>
      )}
      <Button icon={FileDiff} onClick={() => setOpen("changes")}>
        Changes
      </Button>
      {open === "changes" && <Changes {...dialog} />}
      {open === "rollback" && <Rollback {...dialog} />}
    </>
  );
}

const columnsWith = (latest?: number): Column<Schema<"PolicyVersion">>[] => [
  { name: "Version", width: "1%", cell: ({ version }) => version },
  { name: "When", cell: ({ at }) => <Time at={at} /> },
  { name: "By", cell: ({ actor }) => <Brief>{actor}</Brief> },
  { name: "Policies", cell: ({ policies }) => <Names names={policies} /> },
  { name: "Note", cell: ({ note }) => <Brief>{note}</Brief> },
  {
    name: "Actions",
    kind: "actions",
    cell: (it) => <Actions version={it.version} isInForce={it.version === latest} />,
  },
];

export default function History() {
  const policy = useAddress()[0]("policy");
  const versions = api.useInfiniteQuery("get", "/api/v1/policy-versions", { params: { query: { policy } } }, paged);
  const latest = api.useQuery("get", "/api/v1/policy-versions", { params: { query: { limit: 1 } } }).data?.items[0];
  return (
    <Card title={policy && `Versions that changed ${policy}`} actions={<ClearFilters names={["policy"]} />}>
      <LoadedList query={versions} empty={<Empty icon={HistoryIcon} title="No version yet" />}>
        {(rows) => (
          <Table label="Versions" rows={rows} rowKey={(it) => it.version} columns={columnsWith(latest?.version)} />
        )}
      </LoadedList>
    </Card>
  );
}
