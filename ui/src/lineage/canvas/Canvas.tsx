import "@xyflow/react/base.css";

import { useMutation } from "@tanstack/react-query";
import {
  Background,
  MiniMap,
  type Node,
  type NodeProps,
  Panel,
  ReactFlow,
  ReactFlowProvider,
  useReactFlow,
} from "@xyflow/react";
import { ImageDown, Maximize, ZoomIn, ZoomOut } from "lucide-react";
import { type FocusEvent, useEffectEvent, useLayoutEffect, useMemo, useRef } from "react";

import { IconButton } from "@/kit/Button";
import { Failed, Loading } from "@/kit/states";

import styles from "./Canvas.module.css";
import { around, type Layout, type Rect, shiftInto } from "./geometry";
import { saveImage } from "./image";
import type { Box, Scene } from "./scene";
import { useLayout } from "./useLayout";
import { Wires } from "./Wires";

type BoxNode = Node<{ box: Box }>;

const NODE_TYPES = { box: ({ data }: NodeProps<BoxNode>) => data.box.content };
const ZOOM = { least: 0.05, legible: 0.6, easy: 0.85, most: 1.6 };
const MARGIN = 24;

interface Props {
  scene: Scene;
  /** Also the name of an exported image. */
  label: string;
  /** A box that is brought into sight. */
  chosen?: string;
  isBusy?: boolean;
  onClickAway?: () => void;
}

/** Boxes and wires, laid out from left to right, with a minimap and export. It fills a flex container. */
export function Canvas(props: Props) {
  const { laid, error, isPending } = useLayout(props.scene);
  return (
    <section className={styles.canvas} aria-label={props.label} aria-busy={isPending || Boolean(props.isBusy)}>
      {error ? (
        <Failed error={error} />
      ) : laid ? (
        <ReactFlowProvider>
          <Drawing {...props} scene={laid.scene} layout={laid.layout} />
        </ReactFlowProvider>
      ) : (
        <Loading />
      )}
    </section>
  );
}

function Drawing({ scene, layout, label, chosen, onClickAway }: Props & { layout: Layout }) {
  const flow = useReactFlow();
  const frame = useRef<HTMLDivElement>(null);
  const nodes = useMemo(() => scene.boxes.flatMap((box) => nodeOf(box, layout.places[box.id])), [scene, layout]);
  const everything = () => around([...Object.values(layout.places), ...bendsOf(layout)], MARGIN);
  const image = useMutation({
    mutationFn: (viewport: HTMLElement) => saveImage(viewport, everything(), label),
    meta: { readOnly: true },
  });

  /** If it cannot all be shown at that zoom, the first box is kept in sight. */
  function fit(bounds: Rect, leastZoom: number, first?: Rect) {
    const { clientWidth: width = 0, clientHeight: height = 0 } = frame.current ?? {};
    // What is too tall to fit anyway may as well be easy to read.
    const upright = height / bounds.height < leastZoom ? ZOOM.easy : height / bounds.height;
    const zoom = Math.min(1, Math.max(leastZoom, Math.min(width / bounds.width, upright)));
    let x = width / 2 - (bounds.x + bounds.width / 2) * zoom;
    let y = height / 2 - (bounds.y + bounds.height / 2) * zoom;
    if (first && bounds.height * zoom > height + 1) y = height / 2 - (first.y + first.height / 2) * zoom;
    if (first) x += shiftInto(first.x * zoom + x, first.width * zoom, width, MARGIN * zoom);
    void flow.setViewport({ x, y, zoom });
  }

  function reveal(place: Rect | undefined) {
    if (!place || !frame.current) return;
    const { x, y, zoom } = flow.getViewport();
    void flow.setViewport({
      x: x + shiftInto(place.x * zoom + x, place.width * zoom, frame.current.clientWidth, 8),
      y: y + shiftInto(place.y * zoom + y, place.height * zoom, frame.current.clientHeight, 8),
      zoom,
    });
  }

  function onFocus({ target }: FocusEvent) {
    const id = target.matches(":focus-visible") && target.closest<HTMLElement>("[data-id]")?.dataset.id;
    if (id) reveal(layout.places[id]);
  }

  const reframe = useEffectEvent(() => {
    const framed = (scene.frame?.ids ?? []).flatMap((id) => layout.places[id] ?? []);
    const first = framed[0] ?? layout.places[scene.boxes[0]?.id ?? ""];
    fit(framed.length > 0 ? around(framed, MARGIN) : everything(), ZOOM.legible, first);
  });
  const revealChosen = useEffectEvent(() => reveal(layout.places[chosen ?? ""]));
  useLayoutEffect(() => {
    if (flow.viewportInitialized) reframe();
  }, [flow.viewportInitialized, scene.frame?.key]);
  useLayoutEffect(() => {
    if (flow.viewportInitialized) revealChosen();
  }, [flow.viewportInitialized, chosen]);

  function exportImage() {
    const viewport = frame.current?.querySelector<HTMLElement>(".react-flow__viewport");
    if (viewport) image.mutate(viewport);
  }

  return (
    <ReactFlow
      ref={frame}
      nodes={nodes}
      nodeTypes={NODE_TYPES}
      minZoom={ZOOM.least}
      maxZoom={ZOOM.most}
      nodesDraggable={false}
      nodesConnectable={false}
      nodesFocusable={false}
      elementsSelectable={false}
      zoomOnDoubleClick={false}
      deleteKeyCode={null}
      selectionKeyCode={null}
      panActivationKeyCode={null}
      paneDragThreshold={4}
      disableKeyboardA11y
      onPaneClick={onClickAway}
      onFocus={onFocus}
    >
      <Background gap={20} />
      <Wires wires={scene.wires} layout={layout} />
      <Panel position="bottom-left" className={styles.tools}>
        <IconButton icon={ZoomIn} label="Zoom in" onClick={() => void flow.zoomIn()} />
        <IconButton icon={ZoomOut} label="Zoom out" onClick={() => void flow.zoomOut()} />
        <IconButton icon={Maximize} label="Fit everything" onClick={() => fit(everything(), ZOOM.least)} />
        <IconButton icon={ImageDown} label="Export as PNG" busy={image.isPending} onClick={exportImage} />
      </Panel>
      <MiniMap<BoxNode>
        ariaLabel="Minimap"
        width={148}
        height={92}
        pannable
        zoomable
        nodeColor={({ data }) =>
          `var(--${data.box.tone && data.box.tone !== "neutral" ? data.box.tone : "line-strong"})`
        }
      />
    </ReactFlow>
  );
}

function nodeOf(box: Box, place: Rect | undefined): BoxNode[] {
  if (!place) return [];
  const { x, y, width, height } = place;
  return [{ id: box.id, type: "box", position: { x, y }, width, height, data: { box } }];
}

function bendsOf({ routes }: Layout): Rect[] {
  const points = Object.values(routes).flatMap(({ lanes, label }) => (label ? [...lanes, label] : lanes));
  return points.map((point) => ({ ...point, width: 0, height: 0 }));
}
