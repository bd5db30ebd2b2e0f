/** A scan's state and result, in words. */

import type { Schema } from "@/api/client";
import { Badge, type Tone } from "@/kit/Badge";
import { number } from "@/kit/format";

export type ScanSummary = Schema<"ScanSummary">;

const STATES: Record<ScanSummary["state"], [string, Tone]> = {
  running: ["Running", "accent"],
  complete: ["Complete", "good"],
  incomplete: ["Incomplete", "warn"],
  awaiting_approval: ["Awaiting approval", "warn"],
  failed: ["Failed", "bad"],
  interrupted: ["Interrupted", "bad"],
};

export function ScanState({ scan }: { scan: ScanSummary | null }) {
  const [text, tone] = scan ? STATES[scan.state] : (["Not scanned", "neutral"] as const);
  return <Badge tone={tone}>{text}</Badge>;
}

/** Whether it got as far as comparing the source with the catalog. */
export const hasResult = ({ state }: ScanSummary) => !["running", "failed", "interrupted"].includes(state);

export function changesOf(scan: ScanSummary): string {
  if (!hasResult(scan)) return "";
  const changes = Object.entries(scan.changes).map(([change, total]) => `${number(total)} ${change}`);
  return changes.join(", ") || "No difference";
}

/** Often while a scan runs, and otherwise often enough to notice a scheduled one. */
export const pace = (isRunning: boolean | undefined) => (isRunning ? 2000 : 30_000);
