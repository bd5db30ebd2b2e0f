import { useState } from "react";

import { AssetPicker } from "@/kit/AssetPicker";
import { Input } from "@/kit/forms";
import { Card } from "@/kit/Page";
import { useCan } from "@/session/session";

import { Download } from "../Download";

export default function Provenance() {
  const [asset, setAsset] = useState("");
  const [day, setDay] = useState("");
  const path = (format: string) =>
    `reports/provenance/${encodeURIComponent(asset)}?${new URLSearchParams({ format, ...(day && { as_of: `${day}T23:59:59Z` }) })}`;
  return (
    <Card title="A pack for an auditor">
      <div className="stack">
        <p className="muted">A report's sources, jobs, runs, code versions and approvals, as they stood on a date.</p>
        <div className="halves">
          {useCan()("read") ? (
            <AssetPicker label="Report or table" onPick={({ id }) => setAsset(id)} />
          ) : (
            <Input label="The asset's id" onChange={({ target }) => setAsset(target.value.trim())} />
          )}
          <Input
            type="date"
            label="As of"
            hint="The end of that day in UTC. Now, if left empty."
            value={day}
            onChange={({ target }) => setDay(target.value)}
          />
        </div>
        {asset && (
          <div className="row">
            <Download path={path("json")} name="provenance.json">
              Signed JSON
            </Download>
            <Download path={path("csv")}>CSV</Download>
          </div>
        )}
      </div>
    </Card>
  );
}
