import type { ReactNode } from "react";

import { Badge } from "@/kit/Badge";
import { Nothing } from "@/kit/text";

import styles from "./parts.module.css";

/** At most two lines. */
export function Brief({ muted, children }: { muted?: boolean; children: ReactNode }) {
  if (!children) return <Nothing />;
  return (
    <span
      className={muted ? `${styles.brief} muted` : styles.brief}
      title={typeof children === "string" ? children : undefined}
    >
      {children}
    </span>
  );
}

export function Names({ names, most = 4 }: { names: readonly string[]; most?: number }) {
  if (names.length === 0) return <Nothing />;
  const rest = names.slice(most);
  return (
    <span className="row tight">
      {names.slice(0, most).map((name) => (
        <Badge key={name} title={name}>
          <span className={styles.name}>{name}</span>
        </Badge>
      ))}
      {rest.length > 0 && <Badge title={rest.join(", ")}>+{rest.length} more</Badge>}
    </span>
  );
}
