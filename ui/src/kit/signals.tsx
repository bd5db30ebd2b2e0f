/** How far an asset can be trusted, and how sensitive it is. */

import { Archive, BadgeCheck, CircleCheck, CircleX, Clock, CornerDownRight, ShieldAlert } from "lucide-react";
import type { ReactNode } from "react";

import type { Schema } from "@/api/client";

import { Badge } from "./Badge";
import { ago, capitalised, count } from "./format";

type Hit = Schema<"Hit">;

export const isProtective = (tag: string) => /^(pii|phi|confidential|restricted|sensitive|region)(\.|$)/.test(tag);

export function Tag(props: { name: string; inherited?: boolean; title?: string; children?: ReactNode }) {
  return (
    <Badge
      tone={isProtective(props.name) ? "dye" : "neutral"}
      icon={props.inherited ? CornerDownRight : undefined}
      title={props.title ?? (props.inherited ? "Inherited from upstream" : undefined)}
    >
      {props.name}
      {props.children}
    </Badge>
  );
}

export function FreshnessBadge({ freshness: { state, last_written } }: Pick<Hit, "freshness">) {
  if (!last_written) return state && <Badge icon={Clock}>No write seen</Badge>;
  return (
    <Badge tone={state === "stale" ? "bad" : state === "fresh" ? "good" : "neutral"} icon={Clock}>
      {state ? `${capitalised(state)} ·` : "Written"} {ago(last_written)}
    </Badge>
  );
}

export function QualityBadge({ quality: { state, passed, failed } }: Pick<Hit, "quality">) {
  if (state === "unchecked") return null;
  return state === "failing" ? (
    <Badge tone="bad" icon={CircleX}>
      {count(failed, "check")} failing
    </Badge>
  ) : (
    <Badge tone="good" icon={CircleCheck}>
      {count(passed, "check")} passing
    </Badge>
  );
}

export function CertificationBadge({ certification }: Pick<Hit, "certification">) {
  if (!certification) return null;
  const holds = certification.state === "certified";
  return (
    <Badge tone={holds ? "accent" : "warn"} icon={BadgeCheck} title={certification.reason ?? `By ${certification.by}`}>
      {holds ? "Certified" : "Certification lapsed"}
    </Badge>
  );
}

export function LevelBadge({ level }: Pick<Hit, "level">) {
  const isSensitive = level === "confidential" || level === "restricted";
  return (
    level && (
      <Badge tone={isSensitive ? "dye" : "neutral"} icon={isSensitive ? ShieldAlert : undefined}>
        {capitalised(level)}
      </Badge>
    )
  );
}

export function Signals({
  asset,
}: {
  asset: Pick<Hit, "deprecation" | "certification" | "freshness" | "quality" | "level">;
}) {
  return (
    <span className="row tight">
      {asset.deprecation && (
        <Badge tone="warn" icon={Archive}>
          Deprecated
        </Badge>
      )}
      <CertificationBadge certification={asset.certification} />
      <FreshnessBadge freshness={asset.freshness} />
      <QualityBadge quality={asset.quality} />
      <LevelBadge level={asset.level} />
    </span>
  );
}
