import { useMemo } from "react";

import type { AssetCard } from "@/kit/assets";
import { capitalised, count } from "@/kit/format";
import { AssetNode, type Status } from "@/lineage/canvas/AssetNode";
import { Canvas } from "@/lineage/canvas/Canvas";
import { nodeSize } from "@/lineage/canvas/measures";
import type { Box, Scene, Wire } from "@/lineage/canvas/scene";

import styles from "../privacy.module.css";
import { type Dataset, type Request, statusOf } from "../words";

export const MOST_DRAWN = 150;

export const cardOf = ({ id, asset }: Dataset): AssetCard =>
  asset ?? { id, kind: "table", namespace: "", name: "An asset that you may not see", state: "live", hub: false };

export function planInWords({ action, rows }: Dataset, right: Request["right"]): string {
  const verb = right === "access" ? "Export" : capitalised(action);
  return rows === null || action === "manual" ? verb : `${verb} ${count(rows, "row")}`;
}

function boxOf(dataset: Dataset, request: Request, choose: () => void): Box {
  const status = dataset.state ? statusOf(dataset.state) : undefined;
  const badges: Status[] = [
    { text: planInWords(dataset, request.right), tone: "neutral" },
    ...(status ? [status] : []),
  ];
  const content = <AssetNode asset={cardOf(dataset)} badges={badges} tone={status?.tone} onChoose={choose} />;
  return { id: dataset.id, ...nodeSize(badges.length), tone: status?.tone, content };
}

function sceneOf(request: Request, choose: (id: string) => void): Scene {
  const drawn = new Map(request.datasets.slice(0, MOST_DRAWN).map((it) => [it.id, it]));
  const look = { tone: "neutral", stroke: "solid", weight: "normal" } as const;
  const wires = [...drawn.values()].flatMap(({ id, comes_from, found_by }) =>
    comes_from
      .filter((from) => from !== id && drawn.has(from))
      .map((from): Wire => ({ id: `${from} ${id}`, from, to: id, name: found_by, ...look })),
  );
  const rootsFirst = [...drawn.values()].sort((a, b) => a.comes_from.length - b.comes_from.length);
  const boxes = rootsFirst.map((it) => boxOf(it, request, () => choose(it.id)));
  return { boxes, wires, frame: { key: request.digest ?? "", ids: [] } };
}

/** How the person was followed from one dataset to the next, and how each stands. */
export function PlanDrawing({ request, onChoose }: { request: Request; onChoose: (id: string) => void }) {
  const scene = useMemo(() => sceneOf(request, onChoose), [request, onChoose]);
  return (
    <div className={styles.drawing}>
      <Canvas scene={scene} label="The plan on the lineage graph" />
    </div>
  );
}
