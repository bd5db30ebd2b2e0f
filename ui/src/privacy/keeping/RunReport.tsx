import { api } from "@/api/client";
import { AssetLink } from "@/kit/assets";
import { Dialog } from "@/kit/Dialog";
import { date, dateTime, number, sentence } from "@/kit/format";
import { Empty, Loaded } from "@/kit/states";
import { Table } from "@/kit/Table";
import { Nothing } from "@/kit/text";

import { StateBadge } from "../words";

export function RunReport({ id, onClose }: { id: string; onClose: () => void }) {
  const run = api.useQuery("get", "/api/v1/privacy/retention/runs/{run_id}", { params: { path: { run_id: id } } });
  return (
    <Dialog
      title={run.data ? `${run.data.dry_run ? "Dry run" : "Run"} of ${run.data.rule}` : "Run"}
      wide
      onClose={onClose}
    >
      <Loaded query={run}>
        {({ cutoff, datasets, dry_run, hidden }) => (
          <div className="stack">
            <p className="muted">
              Rows from before {dateTime(cutoff)}. {dry_run && "Nothing was changed."}{" "}
              {hidden && "It also covers assets that you may not see."}
            </p>
            {datasets.length === 0 ? (
              <Empty title="It covers no dataset" />
            ) : (
              <Table
                label="Datasets"
                rows={datasets}
                rowKey={(it) => it.asset.id}
                columns={[
                  { name: "Dataset", cell: (it) => <AssetLink asset={it.asset} /> },
                  { name: "State", cell: (it) => <StateBadge state={it.state} /> },
                  { name: "Rows", kind: "number", cell: (it) => (it.rows === null ? <Nothing /> : number(it.rows)) },
                  { name: "Spared by holds", kind: "number", cell: (it) => number(it.spared) },
                  {
                    name: "Note",
                    cell: (it) => [it.until && `Until ${date(it.until)}.`, it.reason && sentence(it.reason)].join(" "),
                  },
                ]}
              />
            )}
          </div>
        )}
      </Loaded>
    </Dialog>
  );
}
