import { Waypoints } from "lucide-react";
import { Link, useNavigate } from "react-router";

import { api } from "@/api/client";
import { AssetPicker } from "@/kit/AssetPicker";
import { KindIcon, lineagePath } from "@/kit/assets";
import { Card, Page } from "@/kit/Page";
import { Signals } from "@/kit/signals";
import { Empty, Loaded } from "@/kit/states";
import { Table } from "@/kit/Table";

export default function Start() {
  const navigate = useNavigate();
  const important = api.useQuery("get", "/api/v1/search", { params: { query: { q: "", limit: 10 } } });
  return (
    <Page title="Lineage" about="Where an asset's data comes from and where it goes, down to the column.">
      <Card>
        <AssetPicker label="Start from an asset" onPick={({ id }) => void navigate(lineagePath(id))} />
      </Card>
      <Card title="Or from one of the most important">
        <Loaded query={important}>
          {({ items }) =>
            items.length === 0 ? (
              <Empty icon={Waypoints} title="No lineage yet">
                It appears as soon as a pipeline reports a run. <Link to="/">Connect the first one.</Link>
              </Empty>
            ) : (
              <Table
                label="Important assets"
                rows={items}
                rowKey={({ id }) => id}
                columns={[
                  {
                    name: "Asset",
                    cell: (asset) => (
                      <span className="asset-link">
                        <KindIcon kind={asset.kind} />
                        <Link to={lineagePath(asset.id)}>{asset.name}</Link>
                      </span>
                    ),
                  },
                  { name: "In", cell: ({ namespace }) => <span className="muted">{namespace}</span> },
                  { name: "Signals", cell: (asset) => <Signals asset={asset} /> },
                ]}
              />
            )
          }
        </Loaded>
      </Card>
    </Page>
  );
}
