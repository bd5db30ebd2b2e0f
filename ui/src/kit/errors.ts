import { ApiError } from "@/api/client";

import { sentence } from "./format";

/** What went wrong and what to do next, in the server's words. */
export function describe(error: unknown): string {
  const hint = error instanceof ApiError ? error.problem.hint : undefined;
  return [error instanceof Error ? error.message : "something went wrong", hint]
    .flatMap((part) => (part ? [sentence(part)] : []))
    .join(" ");
}
