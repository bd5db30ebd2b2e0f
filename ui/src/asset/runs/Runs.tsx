import { Play } from "lucide-react";
import type { ComponentProps } from "react";

import { Badge, type Tone } from "@/kit/Badge";
import { capitalised, duration, number } from "@/kit/format";
import { Card } from "@/kit/Page";
import { Empty, LoadedList } from "@/kit/states";
import { Nothing } from "@/kit/text";

import styles from "../Asset.module.css";
import { OpenableTable } from "../OpenableTable";
import { JobLink } from "../parts";
import { useView } from "../view";
import { rowsOf, type Run, secondsOf } from "./measures";
import { RunDetails } from "./RunDetails";
import { Trends } from "./Trends";

export const RUNS_AT_ONCE = 50;

const TONES: Record<Run["state"], Tone> = {
  unknown: "neutral",
  started: "accent",
  running: "accent",
  completed: "good",
  aborted: "warn",
  failed: "bad",
};

export function StateBadge({ state }: Pick<Run, "state">) {
  return <Badge tone={TONES[state]}>{capitalised(state)}</Badge>;
}

const minute = (time: string) => new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });

const shown = (value: number | null, format: (value: number) => string) =>
  value === null ? <Nothing /> : format(value);

/** The runs of a job, or with `assetId` those that wrote an asset. The plots cover the runs that are loaded. */
export function Runs(props: {
  query: ComponentProps<typeof LoadedList<Run>>["query"];
  assetId?: string;
  empty: string;
}) {
  const { assetId } = props;
  const [get, change] = useView();
  const empty = (
    <Card>
      <Empty icon={Play} title="No runs">
        {props.empty}
      </Empty>
    </Card>
  );
  return (
    <LoadedList query={props.query} empty={empty}>
      {(runs) => (
        <>
          <Trends runs={runs} assetId={assetId} />
          <Card>
            <OpenableTable
              label="Runs"
              rows={runs}
              // Two jobs may use the same run id.
              rowKey={(run) => (assetId ? `${run.job.id}.${run.id}` : run.id)}
              open={get("run")}
              onOpen={(run) => change({ run })}
              details={(run) => <RunDetails run={run} />}
              columns={[
                {
                  name: "Started",
                  width: "185px",
                  cell: (run) => <time dateTime={run.started_at}>{minute(run.started_at)}</time>,
                },
                { name: "State", width: "100px", cell: (run) => <StateBadge state={run.state} /> },
                assetId !== undefined && { name: "Job", cell: (run) => <JobLink job={run.job} /> },
                { name: "Duration", kind: "number", width: "80px", cell: (run) => shown(secondsOf(run), duration) },
                { name: "Rows", kind: "number", width: "120px", cell: (run) => shown(rowsOf(run, assetId), number) },
                {
                  name: "Error",
                  width: assetId ? "26%" : undefined,
                  cell: (run) => <span className={styles.brief}>{run.error}</span>,
                },
              ]}
            />
          </Card>
        </>
      )}
    </LoadedList>
  );
}
