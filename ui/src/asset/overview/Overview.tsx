import { Link } from "react-router";

import { filter, searchPath } from "@/kit/assets";
import { Card, Facts } from "@/kit/Page";

import { useAsset, useCanEdit } from "../asset";
import { Description } from "../editing/Description";
import { EditDomain } from "../editing/fields";
import { Tags } from "../editing/Tags";
import { Terms } from "../editing/Terms";
import { Visibility } from "../editing/Visibility";
import { Entry, None } from "../parts";
import { Checks } from "./Checks";
import { ColumnSummary } from "./ColumnSummary";
import { Identity, Keys, Properties } from "./Identity";
import { Neighbours } from "./Neighbours";
import { OpenTasks } from "./OpenTasks";
import { Owners } from "./Owners";
import { Trust } from "./Trust";

export default function Overview() {
  const asset = useAsset();
  const canEdit = useCanEdit(asset);
  const domain = (
    <Entry edit={canEdit && <EditDomain asset={asset} />}>
      {asset.domain ? <Link to={searchPath(filter("domain", asset.domain))}>{asset.domain}</Link> : <None>None</None>}
    </Entry>
  );
  return (
    <div className="with-aside">
      <div className="stack">
        <Card title="About">
          <div className="stack">
            <Description asset={asset} />
            <Facts
              facts={{
                Domain: domain,
                Tags: <Tags asset={asset} />,
                Terms: <Terms asset={asset} />,
                Columns: asset.columns.length > 0 && <ColumnSummary asset={asset} />,
                "Visible to": <Visibility asset={asset} />,
              }}
            />
          </div>
        </Card>
        <div className="halves" style={{ alignItems: "stretch" }}>
          <Neighbours asset={asset} direction="upstream" />
          <Neighbours asset={asset} direction="downstream" />
        </div>
        {asset.quality.state !== "unchecked" && <Checks asset={asset} />}
        <Keys asset={asset} />
        <Identity asset={asset} />
        <Properties asset={asset} />
      </div>
      <div className="stack">
        <Owners asset={asset} />
        <Trust asset={asset} />
        <OpenTasks asset={asset} />
      </div>
    </div>
  );
}
