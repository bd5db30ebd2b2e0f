/** What a reader gets of a column, and which policies decided it. */

import { Ban, Eye, VenetianMask } from "lucide-react";
import { Fragment } from "react";
import { Link } from "react-router";

import type { Schema } from "@/api/client";
import { Badge } from "@/kit/Badge";
import { capitalised } from "@/kit/format";
import { Nothing } from "@/kit/text";
import { useCan } from "@/session/session";

import { type Mask, MASKS } from "./masks";
import { policyPath } from "./paths";
import styles from "./policy.module.css";

export type Effect = Schema<"Authorization">["effect"];

/** It is built in, and has no page. */
const APPROVED = "(approved request)";

export const EFFECTS = {
  allow: { name: "Allowed", tone: "good", icon: Eye },
  mask: { name: "Masked", tone: "warn", icon: VenetianMask },
  deny: { name: "Denied", tone: "bad", icon: Ban },
} as const;

export const EFFECT_OPTIONS = { "": "Any", allow: "Allowed", mask: "Masked", deny: "Denied" };

export function EffectBadge({ effect, mask }: { effect: Effect; mask?: Mask | null }) {
  const { name, ...look } = EFFECTS[effect];
  return <Badge {...look}>{mask ? MASKS[mask] : name}</Badge>;
}

export function PolicyNames({ names }: { names: readonly string[] }) {
  const mayOpen = useCan()("admin");
  if (names.length === 0) return <Nothing />;
  return (
    <span className={styles.wrapped}>
      {names.map((name, place) => (
        <Fragment key={name}>
          {place > 0 && ", "}
          {name === APPROVED ? (
            "Approved request"
          ) : mayOpen ? (
            <Link className={styles.link} to={policyPath(name)}>
              {name}
            </Link>
          ) : (
            name
          )}
        </Fragment>
      ))}
    </span>
  );
}

export function Why({ policies, reason }: { policies: readonly string[]; reason: string | null }) {
  if (policies.join() === APPROVED) return <span className="muted">An approved request permits it</span>;
  return (
    <>
      {reason && (
        <span className="muted">{policies.length > 0 ? `${capitalised(reason)}: ` : capitalised(reason)}</span>
      )}
      {policies.length > 0 && <PolicyNames names={policies} />}
    </>
  );
}

export function RowFilters({ filters }: { filters: readonly string[] }) {
  return filters.map((filter) => (
    <div key={filter} className={`small ${styles.wrapped}`}>
      <span className="muted">Only rows where</span> <code>{filter}</code>
    </div>
  ));
}

export function ColumnName({ name, sensitive }: { name: string; sensitive?: boolean }) {
  return (
    <span className="row tight">
      <code className={styles.wrapped}>{name}</code>
      {sensitive && <Badge tone="dye">Sensitive</Badge>}
    </span>
  );
}
