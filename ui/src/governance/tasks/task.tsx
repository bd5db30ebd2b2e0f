/** How a task's state and due date read. */

import { CircleCheck, CircleDot, CircleSlash } from "lucide-react";

import type { Schema } from "@/api/client";
import { Badge } from "@/kit/Badge";
import { dateTime } from "@/kit/format";
import { Nothing } from "@/kit/text";

export type Task = Schema<"TaskCard">;

export const STATES = {
  open: { name: "Open", tone: "accent", icon: CircleDot },
  done: { name: "Done", tone: "good", icon: CircleCheck },
  cancelled: { name: "Cancelled", tone: "neutral", icon: CircleSlash },
} as const satisfies Record<Task["state"], unknown>;

export function State({ state }: Pick<Task, "state">) {
  const { name, tone, icon } = STATES[state];
  return <Badge {...{ tone, icon }}>{name}</Badge>;
}

/** A due date lasts to its end in UTC, which east of there is already the next day. */
export const dueDate = (due: string) =>
  new Date(due).toLocaleDateString("en-GB", { dateStyle: "medium", timeZone: "UTC" });

export function Due({ task: { due, overdue } }: { task: Task }) {
  if (!due) return <Nothing />;
  return (
    <span className="row tight">
      <time dateTime={due} title={dateTime(due)}>
        {dueDate(due)}
      </time>
      {overdue && <Badge tone="bad">Overdue</Badge>}
    </span>
  );
}
