/** What the view is showing, and all that it leaves out. */

import { Droplet, EyeOff, History, Info, type LucideIcon, RefreshCcw, Route, TriangleAlert, X } from "lucide-react";
import type { ReactNode } from "react";
import { Link as Anchor } from "react-router";

import { impactPath } from "@/kit/assets";
import type { Tone } from "@/kit/Badge";
import { IconButton } from "@/kit/Button";
import { describe } from "@/kit/errors";
import { capitalised, count, date, number } from "@/kit/format";
import { Checkbox } from "@/kit/forms";

import type { Card } from "./cards";
import { assetsOn } from "./choosing";
import styles from "./Explorer.module.css";
import type { Link } from "./links";
import type { Survey } from "./survey";
import { MOST_NODES, type View } from "./view";
import { CYCLE_LABEL } from "./wiring";

interface Props {
  survey: Survey;
  cards: Card[];
  links: Link[];
  view: View;
  change: (changes: Partial<View>) => void;
}

function Notice(props: { tone: Tone; icon: LucideIcon; actions?: ReactNode; children: ReactNode }) {
  return (
    <div className={styles.notice} data-tone={props.tone}>
      <props.icon />
      <p>{props.children}</p>
      {props.actions}
    </div>
  );
}

export function Notices(props: Props) {
  return (
    <div className={styles.notices} role="status" aria-label="About this view">
      <PathNotice {...props} />
      <TagNotice {...props} />
      <DateNotice {...props} />
      <CycleNotice {...props} />
      <CutNotice {...props} />
      {props.survey.passedHidden && (
        <Notice tone="neutral" icon={EyeOff}>
          This lineage passes through assets that you may not see.
        </Notice>
      )}
    </div>
  );
}

function PathNotice({ survey: { path, pathError, ids }, view, change }: Props) {
  const stop = (
    <IconButton
      icon={X}
      label="Stop following the column"
      onClick={() => change({ column: undefined, of: undefined })}
    />
  );
  if (!path) {
    return (
      pathError && (
        <Notice tone="warn" icon={TriangleAlert} actions={stop}>
          {describe(pathError)}
        </Notice>
      )
    );
  }
  const upstream = path.nodes.filter(({ depth }) => depth < 0).length;
  const downstream = path.nodes.length - upstream;
  const source = upstream > 0 ? `comes from ${count(upstream, "column")}` : "has no known source";
  const reach = downstream > 0 ? `reaches ${count(downstream, "column")}` : "is not known to go further";
  const isCut = path.truncated || assetsOn(path).some((id) => !ids.includes(id));
  const untraced = path.untraced?.length ?? 0;
  const actions = (
    <>
      <Checkbox
        label="Filters and joins too"
        checked={view.indirect}
        onChange={() => change({ indirect: !view.indirect })}
      />
      {stop}
    </>
  );
  return (
    <Notice tone="accent" icon={Route} actions={actions}>
      <strong>{path.start.column}</strong>
      {path.truncated ? ` is linked to ${count(path.total, "column")}.` : ` ${source} and ${reach}.`}
      {isCut && " Only the nearest are drawn."}
      {untraced > 0 &&
        ` It may go further: ${count(untraced, "asset has", "assets have")} edges without column lineage.`}{" "}
      <Anchor to={impactPath(path.start.id, path.start.column)}>Impact of a change</Anchor>
    </Notice>
  );
}

function TagNotice({ survey: { question, carriers, ids }, cards, change }: Props) {
  if (!question.tag) return null;
  const those = (carrying: Card["carrying"]) => cards.filter((card) => card.carrying === carrying).length;
  const stop = <IconButton icon={X} label="Stop showing the tag" onClick={() => change({ tag: undefined })} />;
  return (
    <Notice tone="dye" icon={Droplet} actions={stop}>
      <strong>{question.tag}</strong> is set on {number(those("origin"))} of the assets drawn, and inherited by{" "}
      {number(those("inherited"))} more.
      {(carriers?.isCut || carriers?.ids.some((id) => !ids.includes(id))) && " It may flow further than is drawn."}
    </Notice>
  );
}

function DateNotice({ survey: { question }, links, change }: Props) {
  if (!question.date) return null;
  const those = (wanted: Link["change"]) => links.filter((link) => link.change === wanted).length;
  const stop = <IconButton icon={X} label="Back to today" onClick={() => change({ date: undefined })} />;
  return (
    <Notice tone="neutral" icon={History} actions={stop}>
      Since <strong>{date(`${question.date}T12:00`)}</strong>, among the assets drawn: {count(those("added"), "edge")}{" "}
      added, {number(those("removed"))} removed. Columns, tags and health are as they are today.
    </Notice>
  );
}

function CycleNotice({ survey: { past, today }, cards }: Props) {
  const members = (past ?? today).cycles.flat();
  const names = cards.filter(({ asset }) => members.includes(asset.id)).map(({ asset }) => asset.name);
  if (names.length === 0) return null;
  return (
    <Notice tone="warn" icon={RefreshCcw}>
      <strong>{capitalised(CYCLE_LABEL)}</strong> among {names.slice(0, 3).join(", ")}
      {names.length > 3 && ` and ${number(names.length - 3)} more`}.
    </Notice>
  );
}

function CutNotice({ survey, cards: [start], links }: Props) {
  const spare = links.filter((link) => link.isSpare).length;
  const isHub = Boolean(start?.hubSide);
  const parts = [
    start &&
      isHub &&
      `This hub has more than 500 connections (${number(start.asset.upstream)} upstream, ${number(start.asset.downstream)} downstream). The most important are drawn first.`,
    !isHub && survey.isCut && "Two hops hold more than is drawn at first: expand an asset to see the rest.",
    survey.isCapped && `A view holds ${MOST_NODES} assets, so some are left out. Collapse some, or start from another.`,
    spare > 0 && `${count(spare, "edge shows", "edges show")} only when an asset at either end is chosen.`,
  ].filter(Boolean);
  if (parts.length === 0) return null;
  const isWarning = isHub || survey.isCapped;
  return (
    <Notice tone={isWarning ? "warn" : "neutral"} icon={isWarning ? TriangleAlert : Info}>
      {parts.join(" ")}
    </Notice>
  );
}
