import type { Schema } from "@/api/client";
import { Badge, type Tone } from "@/kit/Badge";
import { number } from "@/kit/format";

export type Sync = Schema<"GrantSync">;
export type Kind = Schema<"GrantDrift">["kind"];

export const MODES: Record<Sync["mode"], { name: string; meaning: string }> = {
  off: { name: "Off", meaning: "Dyeline does not read the source’s grants." },
  mirror: { name: "Mirror", meaning: "Dyeline reads the source’s grants, and reports where they differ from policy." },
  drive: {
    name: "Drive",
    meaning: "Dyeline changes the grants of mapped roles by itself, whenever policy differs from them.",
  },
};

export const KINDS: Record<Kind, { name: string; tone: Tone; meaning: string }> = {
  wider: { name: "Too open", tone: "bad", meaning: "The warehouse allows what policy does not" },
  narrower: { name: "Too closed", tone: "warn", meaning: "Policy allows what the warehouse does not" },
  unmapped: { name: "Unmapped", tone: "dye", meaning: "A role of no user reads sensitive columns" },
};

export const ALL_KINDS = Object.keys(KINDS) as Kind[];

export const driftPath = (source: string) => `/drift/${encodeURIComponent(source)}`;

export const paramsOf = (sync: Pick<Sync, "source">) => ({ path: { name: sync.source } });

export function ModeBadge({ mode }: Pick<Sync, "mode">) {
  return (
    <Badge tone={mode === "drive" ? "accent" : "neutral"} title={MODES[mode].meaning}>
      {MODES[mode].name}
    </Badge>
  );
}

export function DriftBadges({ sync }: { sync: Sync }) {
  const kinds = ALL_KINDS.filter((kind) => sync.drift[kind]);
  return (
    <span className="row tight">
      {sync.error && <Badge tone="bad">Sync failed</Badge>}
      {kinds.map((kind) => (
        <Badge key={kind} tone={KINDS[kind].tone} title={KINDS[kind].meaning}>
          {number(sync.drift[kind] ?? 0)} {KINDS[kind].name.toLowerCase()}
        </Badge>
      ))}
      {!sync.error &&
        kinds.length === 0 &&
        (sync.synced_at ? <Badge tone="good">None</Badge> : <span className="muted">Not known</span>)}
    </span>
  );
}

export const script = (statements: string[]) => statements.map((sql) => sql.replace(/;?\s*$/, ";")).join("\n");
