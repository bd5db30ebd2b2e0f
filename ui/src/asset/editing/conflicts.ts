import { ApiError } from "@/api/client";
import { ago, duration } from "@/kit/format";

interface Conflict {
  by: string;
  at: string;
  value: string | number | string[] | { note: string } | null;
}

function inWords(value: Conflict["value"]): string {
  if (typeof value === "number") return value ? duration(value) : "";
  if (Array.isArray(value)) return value.join(", ");
  return typeof value === "string" ? value : (value?.note ?? "");
}

/** Another person changed the same field while the form was open. */
export class Overtaken extends Error {
  /** Who, and when. */
  readonly summary: string;
  readonly theirs: string;

  private constructor(
    { by, at, value }: Conflict,
    readonly version: string,
  ) {
    const [summary, theirs] = [`This was changed by ${by} ${ago(at)}`, inWords(value)];
    super(`${summary}${theirs && `, to “${theirs}”`}. Yours is not saved: send it again to replace theirs.`);
    this.summary = summary;
    this.theirs = theirs;
  }

  static from(error: unknown): Overtaken | undefined {
    if (!(error instanceof ApiError)) return undefined;
    const { conflicts, version } = error.problem as { conflicts?: Conflict[]; version?: string };
    return conflicts?.[0] && version ? new Overtaken(conflicts[0], version) : undefined;
  }
}
