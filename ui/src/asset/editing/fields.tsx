/** The buttons that edit one field of an asset each. */

import { useState } from "react";

import { http, type Schema } from "@/api/client";
import { Badge } from "@/kit/Badge";
import { classes } from "@/kit/format";
import { Input, Select, type Values } from "@/kit/forms";

import { type Asset, pathOf } from "../asset";
import styles from "../Asset.module.css";
import { Remove } from "./Remove";
import { Suggesting } from "./Suggesting";
import { EditButton } from "./versions";

const UNITS = { minutes: 60, hours: 3600, days: 86_400 };

function patching(asset: Asset, change: (values: Values) => Schema<"Description">) {
  return (values: Values, version: string) =>
    http.PATCH("/api/v1/assets/{asset_id}", { params: { path: pathOf(asset) }, body: { ...change(values), version } });
}

function OwnerFields({ initial }: { initial: string[] }) {
  const [owners, setOwners] = useState(initial);
  return (
    <>
      <div className={classes("row tight", styles.chips)}>
        {owners.map((owner) => (
          <Badge key={owner}>
            {owner}
            <input type="hidden" name="kept" value={owner} />
            <Remove label={`Remove ${owner}`} onClick={() => setOwners(owners.filter((it) => it !== owner))} />
          </Badge>
        ))}
      </div>
      <Suggesting
        from="owners"
        label="Add owners"
        name="typed"
        hint="People or teams, separated by commas."
        except={owners}
        onPick={(owner) => setOwners([...owners, owner])}
      />
    </>
  );
}

export function EditOwners({ asset }: { asset: Asset }) {
  const save = patching(asset, (values) => ({ owners: [...values.all("kept"), ...values.list("typed")] }));
  return (
    <EditButton asset={asset} label="Edit the owners" title="Owners" onSubmit={save}>
      <OwnerFields initial={asset.owners} />
    </EditButton>
  );
}

export function EditDomain({ asset }: { asset: Asset }) {
  const save = patching(asset, (values) => ({ domain: values.text("domain") }));
  return (
    <EditButton asset={asset} label="Edit the domain" title="Domain" onSubmit={save}>
      <Suggesting from="domains" label="Domain" name="domain" initial={asset.domain} hint="Leave it empty for none." />
    </EditButton>
  );
}

function SlaFields({ seconds }: { seconds: number | null }) {
  const unit = seconds ? ((["days", "hours"] as const).find((it) => seconds % UNITS[it] === 0) ?? "minutes") : "hours";
  // Fixed when the form opens, so that a refresh cannot change the unit under a typed amount.
  const [initial] = useState({ unit, amount: seconds ? seconds / UNITS[unit] : "" });
  return (
    <>
      <p>It counts as stale once its last write is older than this. Leave it empty for no SLA.</p>
      <div className="filters">
        <Input label="Fresh within" name="amount" type="number" min={0} step="any" defaultValue={initial.amount} />
        <Select
          label="Unit"
          name="unit"
          defaultValue={initial.unit}
          options={{ minutes: "minutes", hours: "hours", days: "days" }}
        />
      </div>
    </>
  );
}

export function EditSla({ asset }: { asset: Asset }) {
  const save = patching(asset, (values) => ({
    fresh_within: Math.round(Number(values.text("amount")) * UNITS[values.text("unit") as keyof typeof UNITS]),
  }));
  return (
    <EditButton asset={asset} label="Edit the freshness SLA" title="Freshness SLA" onSubmit={save}>
      <SlaFields seconds={asset.freshness.fresh_within} />
    </EditButton>
  );
}
