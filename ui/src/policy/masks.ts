import type { Schema } from "@/api/client";

export type Mask = Schema<"MaskedColumn">["mask"];

/** What a reader gets, the strictest first. */
export const MASKS: Record<Mask, string> = {
  null: "Null",
  redact: "Redacted",
  hash: "Hashed",
  token: "Tokenised",
  year: "Year only",
  domain: "Domain only",
  last4: "Last four",
};
