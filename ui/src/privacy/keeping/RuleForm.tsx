import { Pencil, Plus } from "lucide-react";

import { http, type Schema } from "@/api/client";
import { AssetPicker } from "@/kit/AssetPicker";
import { FormButton } from "@/kit/Dialog";
import { Checkbox, Input, Select, type Values } from "@/kit/forms";
import { useCan } from "@/session/session";

export type Rule = Schema<"RetentionRule">;

export function RuleForm({ rule }: { rule?: Rule }) {
  const canSearch = useCan()("read");
  const save = (values: Values) =>
    http.PUT("/api/v1/privacy/retention/rules/{name}", {
      params: { path: { name: rule?.name ?? values.text("name") } },
      body: {
        tag: values.optional("tag"),
        asset: canSearch ? values.optional("asset") : rule?.asset?.id,
        action: values.text("action") === "anonymise" ? "anonymise" : "delete",
        after_days: Number(values.text("days")),
        time_column: values.text("time"),
        columns: values.list("columns"),
        every_hours: Number(values.text("hours")),
        force_purge: values.checked("purge"),
      },
    });
  const button = rule
    ? { label: `Edit ${rule.name}`, icon: Pencil, iconOnly: true }
    : ({ label: "New rule", icon: Plus, variant: "primary" } as const);
  return (
    <FormButton {...button} title={rule?.name ?? "New retention rule"} action="Save" onSubmit={save}>
      {!rule && <Input name="name" label="Name" required />}
      <div className="halves">
        <Input name="tag" label="Everything with the tag" defaultValue={rule?.tag ?? ""} />
        {canSearch && <AssetPicker name="asset" label="Or one asset" initial={rule?.asset} />}
        <Select
          name="action"
          label="Action"
          options={{ delete: "Delete rows", anonymise: "Anonymise columns" }}
          defaultValue={rule?.action}
        />
        <Input
          name="columns"
          label="Columns to anonymise"
          placeholder="The tagged ones"
          defaultValue={rule?.columns.join(", ")}
        />
        <Input name="days" type="number" min={1} label="After days" defaultValue={rule?.after_days} required />
        <Input name="time" label="By the column" defaultValue={rule?.time_column} required />
      </div>
      <Input
        name="hours"
        type="number"
        min={0}
        label="Every so many hours"
        hint="0 for only by hand."
        defaultValue={rule?.every_hours ?? 24}
        required
      />
      <Checkbox
        name="purge"
        label="Purge history at once, though that locks tables and ends time travel"
        defaultChecked={rule?.force_purge}
      />
      <p className="muted">A new or changed rule removes nothing until it is enabled.</p>
    </FormButton>
  );
}
