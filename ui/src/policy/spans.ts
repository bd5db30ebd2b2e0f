import { count } from "@/kit/format";

export const [HOUR, DAY] = [3600, 86_400];

export function span(seconds: number): string {
  if (seconds % DAY === 0) return count(seconds / DAY, "day");
  if (seconds % HOUR === 0) return count(seconds / HOUR, "hour");
  return seconds % 60 === 0 ? count(seconds / 60, "minute") : count(seconds, "second");
}

/** The options of a `Select`. */
export const spans = (lengths: number[]) => Object.fromEntries(lengths.map((seconds) => [seconds, span(seconds)]));
