import type { Schema } from "@/api/client";
import { Markdown } from "@/kit/Markdown";
import { Time } from "@/kit/text";

import styles from "./History.module.css";
import { dueDate } from "./task";

type Step = Schema<"TaskStep">;

const WORDS: Record<string, (value: string) => string> = {
  title: (title) => `renamed it “${title}”`,
  description: (text) => (text ? "changed the description" : "removed the description"),
  assignee: (name) => (name ? `assigned it to ${name}` : "unassigned it"),
  due: (time) => (time ? `made it due on ${dueDate(time)}` : "removed the due date"),
  state: (state) => (state === "open" ? "reopened it" : state === "done" ? "marked it done" : "cancelled it"),
};

const together = new Intl.ListFormat("en-GB");

function deeds({ changes }: Step, isFirst: boolean): string {
  const done = Object.entries(changes)
    .filter(([field, value]) => !isFirst || (value && ["assignee", "due"].includes(field)))
    .map(([field, value]) => WORDS[field]?.(typeof value === "string" ? value : "") ?? `changed its ${field}`);
  return together.format(isFirst ? ["opened the task", ...done] : done) || "commented";
}

export function History({ steps }: { steps: Step[] }) {
  return (
    <ol className={styles.history} aria-label="History">
      {steps.map((step, place) => (
        <li key={place}>
          <strong>{step.by}</strong> {deeds(step, place === 0)}{" "}
          <span className="muted small">
            · <Time at={step.at} />
          </span>
          {step.comment && (
            <div className={styles.comment}>
              <Markdown>{step.comment}</Markdown>
            </div>
          )}
        </li>
      ))}
    </ol>
  );
}
