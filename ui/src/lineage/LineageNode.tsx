import { ChevronDown, ChevronUp, CornerDownRight, Minus, Plus, Tag, TriangleAlert } from "lucide-react";

import { count, number } from "@/kit/format";
import { isProtective } from "@/kit/signals";

import { AssetNode } from "./canvas/AssetNode";
import { NODE } from "./canvas/measures";
import type { Card, Row } from "./cards";
import styles from "./LineageNode.module.css";
import type { Side } from "./view";

export interface NodeActions {
  choose: () => void;
  expand: (side: Side) => void;
  collapse: (side: Side) => void;
  flipColumns: () => void;
  filterColumns: (text: string) => void;
  follow: (row: Row) => void;
}

interface Props {
  card: Card;
  tone: "accent" | "dye" | "faint" | undefined;
  filter: string;
  isStart: boolean;
  isChosen: boolean;
  act: NodeActions;
}

const LINE = { height: NODE.row };

export function LineageNode({ card, filter, act, ...look }: Props) {
  const { asset, hubSide } = card;
  const isSensitive = asset.level === "confidential" || asset.level === "restricted";
  return (
    <AssetNode asset={asset} badges={card.badges} isSensitive={isSensitive} onChoose={act.choose} {...look}>
      {hubSide && (
        <div className={styles.hub} style={LINE}>
          <TriangleAlert />
          <span className="clipped">500+ connections</span>
          <button type="button" onClick={() => act.expand(hubSide)}>
            Load more
          </button>
        </div>
      )}
      {card.hasFilter && (
        <input
          className={`${styles.filter} nopan`}
          style={LINE}
          aria-label="Filter columns"
          placeholder="Filter columns"
          defaultValue={filter}
          onChange={(event) => act.filterColumns(event.target.value)}
        />
      )}
      {card.rows.map((row) => (
        <ColumnRow key={row.name} row={row} onClick={() => act.follow(row)} />
      ))}
      {card.leftOut > 0 && (
        <span className={styles.leftOut} style={LINE}>
          and {number(card.leftOut)} more
        </span>
      )}
      <div className={styles.foot} style={{ height: NODE.foot }}>
        <SideButtons card={card} side="upstream" act={act} />
        {asset.columns.length === 0 ? (
          <span className="muted clipped">No columns known</span>
        ) : (
          <button type="button" className={styles.flip} aria-expanded={card.isOpen} onClick={act.flipColumns}>
            <span className="clipped">{count(asset.columns.length, "column")}</span>
            {card.isOpen ? <ChevronUp /> : <ChevronDown />}
          </button>
        )}
        <SideButtons card={card} side="downstream" act={act} />
      </div>
    </AssetNode>
  );
}

function ColumnRow({ row, onClick }: { row: Row; onClick: () => void }) {
  const tags = row.tags.map((tag) => (row.inherited.includes(tag) ? `${tag} (inherited)` : tag)).join(", ");
  const isInherited = row.carrying ? row.carrying === "inherited" : row.tags.length === row.inherited.length;
  const Mark = isInherited ? CornerDownRight : Tag;
  return (
    <button
      type="button"
      className={styles.row}
      style={LINE}

      aria-pressed={row.isChosen}
      title={[row.name, row.type, tags].filter(Boolean).join("\n")}
      data-lit={row.isLit}
      data-carrying={row.carrying}
      onClick={onClick}
    >
      <span className="clipped">{row.name}</span>
      {tags && <Mark data-protective={row.tags.some(isProtective)} />}
      <small className="clipped">{row.type?.toLowerCase()}</small>
    </button>
  );
}

/** Collapsing and expanding are one button wherever only one applies, so that the focus stays on it. */
function SideButtons({ card, side, act }: { card: Card; side: Side; act: NodeActions }) {
  const { missing, canCollapse } = card.sides[side];
  const expand = {
    label: `Expand ${side}: ${brief(missing)} not drawn`,
    icon: Plus,
    text: brief(missing),
    run: act.expand,
  };
  const collapse = { label: `Collapse ${side}`, icon: Minus, text: "", run: act.collapse };
  return (
    <span className={styles.side} data-side={side}>
      {[...(missing > 0 ? [expand] : []), ...(canCollapse ? [collapse] : [])].map((it, place) => (
        <button
          key={place}
          type="button"
          aria-label={it.label}
          title={it.label}
          data-more={it === expand}
          onClick={() => it.run(side)}
        >
          <it.icon />
          {it.text}
        </button>
      ))}
    </span>
  );
}

const brief = (value: number) => value.toLocaleString("en", { notation: "compact" });
