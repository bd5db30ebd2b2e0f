import type { Schema } from "@/api/client";
import { Badge } from "@/kit/Badge";

import styles from "../policy.module.css";

function Line({ text }: { text: string }) {
  if (text.startsWith("+")) return <ins data-tone="good">{text}</ins>;
  if (text.startsWith("-")) return <del data-tone="bad">{text}</del>;
  const hunk = /^@@ \S+ \+(\d+)/.exec(text);
  return hunk ? <span data-tone="neutral"> From line {hunk[1]}</span> : <span>{text}</span>;
}

/** Without the files' names, or a heading for a part that starts at the top. */
function linesOf(diff: string): string[] {
  const lines = diff.replace(/\n$/, "").split("\n");
  return lines.slice(lines.findIndex((it) => it.startsWith("@@"))).filter((it) => !/^(\\|@@ \S+ \+[01]\b)/.test(it));
}

export function Differences({ differences }: { differences: Schema<"PolicyDifference">[] }) {
  if (differences.length === 0) return <p className="muted">No policy differs.</p>;
  return differences.map(({ name, before, after, diff }) => (
    <div key={name} className="stack tight">
      <div className="row">
        <strong className={styles.wrapped}>{name}</strong>
        <Badge>{before === null ? "Added" : after === null ? "Removed" : "Changed"}</Badge>
      </div>
      <pre className={styles.diff}>
        {linesOf(diff).map((text, place) => (
          <Line key={place} text={text} />
        ))}
      </pre>
    </div>
  ));
}
