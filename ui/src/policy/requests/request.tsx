import { Siren } from "lucide-react";

import type { Schema } from "@/api/client";
import { Badge, type Tone } from "@/kit/Badge";

import { DAY, HOUR } from "../spans";

export type Request = Schema<"AccessRequestCard">;

export const STATES: Record<Request["state"], { name: string; tone: Tone }> = {
  pending: { name: "Pending", tone: "warn" },
  approved: { name: "In force", tone: "good" },
  refused: { name: "Refused", tone: "neutral" },
  withdrawn: { name: "Withdrawn", tone: "neutral" },
  revoked: { name: "Revoked", tone: "neutral" },
  expired: { name: "Expired", tone: "neutral" },
};

export const REQUEST_LENGTHS = [HOUR, 8 * HOUR, DAY, 7 * DAY, 30 * DAY, 90 * DAY, 365 * DAY];

export function State({ request: { state, emergency } }: { request: Request }) {
  return (
    <span className="row tight">
      {emergency && (
        <Badge tone="bad" icon={Siren}>
          Emergency
        </Badge>
      )}
      <Badge tone={STATES[state].tone}>{STATES[state].name}</Badge>
    </span>
  );
}
