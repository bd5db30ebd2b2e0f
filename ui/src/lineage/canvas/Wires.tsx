import { ViewportPortal } from "@xyflow/react";
import { Fragment } from "react";

import { NODE } from "./measures";
import styles from "./Canvas.module.css";
import { curve, type Layout, pairKey } from "./geometry";
import type { Look, Wire } from "./scene";

// The look is set on the <svg> and inherited, since an exported image keeps no style of what is inside one.
const attributes = ({ tone, stroke, weight }: Look) => ({
  "data-tone": tone,
  "data-stroke": stroke,
  "data-weight": weight,
});

/** Drawn from the layout alone, so that no box has to be measured first. */
export function Wires({ wires, layout }: { wires: Wire[]; layout: Layout }) {
  return (
    <ViewportPortal>
      {wires.map((wire) => {
        const [from, to] = [layout.places[wire.from], layout.places[wire.to]];
        if (!from || !to) return null;
        const route = layout.routes[pairKey(wire.from, wire.to)];
        const { line, arrow } = curve(from, wire.fromY ?? NODE.head / 2, to, wire.toY ?? NODE.head / 2, route);
        return (
          <Fragment key={wire.id}>
            <svg
              className={styles.wire}
              role={wire.onChoose ? "button" : "img"}
              aria-label={wire.name}
              aria-pressed={wire.onChoose && Boolean(wire.isChosen)}
              onClick={wire.onChoose}
              {...attributes(wire)}
            >
              <path d={line} />
              <path d={arrow} fill="currentColor" stroke="none" />
              <path d={line} stroke="transparent" strokeWidth={12} strokeDasharray="none" pointerEvents="stroke">
                <title>{wire.name}</title>
              </path>
            </svg>
            {wire.label && route?.label && (
              <span className={styles.label} data-tone="warn" style={{ left: route.label.x, top: route.label.y }}>
                {wire.label}
              </span>
            )}
          </Fragment>
        );
      })}
    </ViewportPortal>
  );
}

export function WireSample({ look }: { look: Look }) {
  return (
    <svg className={styles.sample} width={22} height={8} aria-hidden {...attributes(look)}>
      <path d="M1,4H21" />
    </svg>
  );
}
