import type { Schema } from "@/api/client";
import { duration } from "@/kit/format";
import { Checkbox, Input, Select, type Values } from "@/kit/forms";

import styles from "../operations.module.css";

type Source = Schema<"SourceDetail">;

const SCHEDULES: Record<number, string> = {
  0: "Only on request",
  3600: "Every hour",
  21_600: "Every 6 hours",
  86_400: "Every day",
  604_800: "Every week",
};

export const sourcePath = (name: string) => `/sources/${encodeURIComponent(name)}`;

export const schedule = (seconds: number) => SCHEDULES[seconds] ?? `Every ${duration(seconds)}`;

/** An empty field is left out, so that a known source keeps what it has. */
export function settingsIn(values: Values): Schema<"SourceSettings"> {
  const numberIn = (name: string) => (values.text(name) ? Number(values.text(name)) : undefined);
  return {
    name: values.optional("name"),
    every_seconds: numberIn("every_seconds"),
    sample_rows: numberIn("sample_rows"),
    removal_percent: numberIn("removal_percent"),
    free_text: values.checked("free_text") || undefined,
  };
}

export function SettingsFields({ source }: { source?: Source }) {
  const present: Record<string, string> = source
    ? { [source.every_seconds]: schedule(source.every_seconds) }
    : { "": "Default (6 hours)" };
  return (
    <>
      <div className={styles.pair}>
        <Input label="Name" name="name" maxLength={64} required={Boolean(source)} defaultValue={source?.name} />
        <Select
          label="Schedule"
          name="every_seconds"
          options={{ ...SCHEDULES, ...present }}
          defaultValue={source?.every_seconds ?? ""}
        />
        <Input
          label="Rows to sample"
          hint="From each table, never stored. With 0, only names are judged."
          name="sample_rows"
          type="number"
          min={0}
          max={100_000}
          placeholder="200"
          defaultValue={source?.sample_rows}
        />
        <Input
          label="Removal limit, in percent"
          hint="If more of the datasets are gone, removing them waits for approval."
          name="removal_percent"
          type="number"
          min={0}
          max={100}
          placeholder="25"
          defaultValue={source?.removal_percent}
        />
      </div>
      <Checkbox label="Also look for people’s names in prose" name="free_text" defaultChecked={source?.free_text} />
    </>
  );
}
