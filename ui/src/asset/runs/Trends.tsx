import { type ComponentProps, lazy, Suspense } from "react";

import { count, duration, number } from "@/kit/format";
import { Card } from "@/kit/Page";
import { Loading } from "@/kit/states";

import styles from "../Asset.module.css";
import { median, type Point, pointsOf, rowsOf, type Run, secondsOf } from "./measures";

const Plot = lazy(() => import("./Plot"));

function timeUnit(points: Point[]) {
  const longest = Math.max(...points.map(({ value }) => value ?? 0));
  if (longest >= 7200) return { size: 3600, symbol: " h" };
  return longest >= 120 ? { size: 60, symbol: " min" } : { size: 1, symbol: " s" };
}

function Trend({ missing, ...plot }: Omit<ComponentProps<typeof Plot>, "summary"> & { missing: string }) {
  const { name, points, format } = plot;
  const typical = median(points.map(({ value }) => value));
  if (typical === null)
    return (
      <Card title={name}>
        <p className="muted">{missing}</p>
      </Card>
    );
  const failed = points.filter((it) => it.hasFailed).length;
  const summary = `median ${format(typical)} over ${count(points.length, "run")}`;
  const note = (
    <span className="muted small">
      {summary}
      {failed > 0 && <span style={{ color: "var(--bad)" }}> · ✕ {number(failed)} failed</span>}
    </span>
  );
  return (
    <Card title={name} actions={note}>
      <div className={styles.plot}>
        <Suspense fallback={<Loading />}>
          <Plot {...plot} summary={`${name}: ${summary}, ${number(failed)} failed`} />
        </Suspense>
      </div>
    </Card>
  );
}

export function Trends({ runs, assetId }: { runs: Run[]; assetId?: string }) {
  const durations = pointsOf(runs, secondsOf);
  return (
    <div className="halves" style={{ alignItems: "stretch" }}>
      <Trend
        name="Duration"
        points={durations}
        format={duration}
        unit={timeUnit(durations)}
        missing="No run has reported both its start and its end."
      />
      <Trend
        name="Rows written"
        points={pointsOf(runs, (run) => rowsOf(run, assetId))}
        format={(rows) => number(Math.round(rows))}
        unit={{ size: 1, symbol: "" }}
        missing="No run has reported a row count."
      />
    </div>
  );
}
