import { ShieldAlert } from "lucide-react";
import type { ReactNode } from "react";

import { type AssetCard, KindIcon } from "@/kit/assets";
import { Badge, type Tone } from "@/kit/Badge";

import styles from "./AssetNode.module.css";
import { badgesHeight, NODE } from "./measures";
import { platformOf, splitName } from "./names";

export interface Status {
  text: string;
  tone: Tone;
}

interface Props {
  asset: AssetCard;
  badges: Status[];
  /** The colour of its outline. A faint one is beside the point. */
  tone?: Tone | "faint";
  isStart?: boolean;
  isSensitive?: boolean;
  isChosen?: boolean;
  onChoose?: () => void;
  children?: ReactNode;
}

/** An asset on a canvas. `nodeSize` gives the size of its box. */
export function AssetNode({ asset, badges, tone, isStart, isSensitive, isChosen, onChoose, children }: Props) {
  const { leaf, parent } = splitName(asset);
  return (
    <div className={styles.node} role="group" aria-label={asset.name} data-tone={tone} data-start={isStart}>
      <button
        type="button"
        className={styles.head}
        style={{ height: NODE.head }}
        title={`${asset.name}\n${asset.namespace}`}
        aria-pressed={Boolean(isChosen)}
        onClick={onChoose}
      >
        <KindIcon kind={asset.kind} />
        <span className={styles.names}>
          <strong className="clipped">{leaf}</strong>
          <span className="muted clipped">{[platformOf(asset.namespace), parent].filter(Boolean).join(" · ")}</span>
        </span>
        {isSensitive && <ShieldAlert className={styles.sensitive} role="img" aria-label="Sensitive" />}
      </button>
      {badges.length > 0 && (
        <div className={styles.badges} style={{ height: badgesHeight(badges.length) }}>
          {badges.map((badge) => (
            <Badge key={badge.text} tone={badge.tone}>
              {badge.text}
            </Badge>
          ))}
        </div>
      )}
      {children}
    </div>
  );
}
