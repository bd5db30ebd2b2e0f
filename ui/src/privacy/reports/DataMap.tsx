import { api, type Schema } from "@/api/client";
import { number } from "@/kit/format";
import { Card, Figure } from "@/kit/Page";
import { Empty, Loaded } from "@/kit/states";
import { Table } from "@/kit/Table";

import { Download } from "../Download";

const SHOWN = 12;

function Groups({ name, groups }: { name: string; groups: Schema<"DataMapGroup">[] }) {
  const title = `By ${name.toLowerCase()}`;
  return (
    <Card
      title={title}
      actions={groups.length > SHOWN && <span className="muted small">{`${SHOWN} of ${number(groups.length)}`}</span>}
    >
      <Table
        label={title}
        rows={groups.slice(0, SHOWN)}
        rowKey={(it) => it.value ?? ""}
        columns={[
          { name, cell: (it) => it.value ?? <span className="muted">None</span> },
          { name: "Assets", kind: "number", cell: (it) => number(it.assets) },
          { name: "Out of reach", kind: "number", cell: (it) => number(it.not_erasable) },
        ]}
      />
    </Card>
  );
}

export default function DataMap() {
  return (
    <Loaded query={api.useQuery("get", "/api/v1/privacy/reports/map")}>
      {(map) =>
        map.assets === 0 ? (
          <Empty title="No asset is tagged as personal">Scan a source, or tag a column as pii.</Empty>
        ) : (
          <>
            <div className="row">
              <Download path="reports/map?format=csv">Summary as CSV</Download>
              <Download path="reports/map/assets?format=csv">Every asset as CSV</Download>
              {map.hidden && <span className="muted">Assets that you may not see are left out.</span>}
            </div>
            <div className="figures">
              <Figure name="Assets with personal data">{number(map.assets)}</Figure>
              <Figure
                name="Out of reach"
                tone={map.not_erasable ? "warn" : "good"}
                note="No registered source can erase from them"
              >
                {number(map.not_erasable)}
              </Figure>
            </div>
            <div className="halves">
              <Groups name="System" groups={map.by_namespace} />
              <Groups name="Tag" groups={map.by_tag} />
              <Groups name="Owner" groups={map.by_owner} />
              <Groups name="Region" groups={map.by_region} />
            </div>
          </>
        )
      }
    </Loaded>
  );
}
