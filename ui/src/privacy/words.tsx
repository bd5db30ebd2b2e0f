import type { Schema } from "@/api/client";
import { Badge, type Tone } from "@/kit/Badge";
import { capitalised } from "@/kit/format";

export type Request = Schema<"PrivacyRequest">;
export type Dataset = Schema<"PrivacyDataset">;

interface Status {
  text: string;
  tone: Tone;
}

export const requestPath = (id: string) => `/privacy/requests/${id}`;

export const RIGHTS = { erasure: "Erasure", access: "Access" };

const STAGES: Record<Request["stage"], Status> = {
  unverified: { text: "Identity not checked", tone: "warn" },
  planned: { text: "Awaiting approval", tone: "accent" },
  running: { text: "Running", tone: "accent" },
  incomplete: { text: "Not complete", tone: "warn" },
  complete: { text: "Complete", tone: "good" },
  refused: { text: "Refused", tone: "neutral" },
  withdrawn: { text: "Withdrawn", tone: "neutral" },
};

export function StageBadge({ stage }: Pick<Request, "stage">) {
  return <Badge tone={STAGES[stage].tone}>{STAGES[stage].text}</Badge>;
}

const TONES: Partial<Record<string, Tone>> = {
  purged: "good",
  clear: "good",
  held: "accent",
  due: "accent",
  hidden: "warn",
  waiting: "warn",
  manual: "warn",
  skipped: "warn",
  not_covered: "bad",
  failed: "bad",
};

/** Of a dataset, in a request or in a run of a retention rule. */
export const statusOf = (state: string): Status => ({
  text: capitalised(state.replace("_", " ")),
  tone: TONES[state] ?? "neutral",
});

export function StateBadge({ state }: { state: string }) {
  const { text, tone } = statusOf(state);
  return <Badge tone={tone}>{text}</Badge>;
}
