import { Link } from "react-router";

import { api, type Schema } from "@/api/client";
import { lineagePath } from "@/kit/assets";
import { capitalised, number } from "@/kit/format";
import { Card } from "@/kit/Page";
import { Loaded } from "@/kit/states";

import type { Asset } from "../asset";
import { AssetList, JobLink } from "../parts";

const EMPTY = { upstream: "Nothing is known to feed it.", downstream: "Nothing is known to read it." };

export function Neighbours({ asset, direction }: { asset: Asset; direction: "upstream" | "downstream" }) {
  const query = api.useQuery("get", "/api/v1/neighbours", { params: { query: { id: asset.id, direction, limit: 6 } } });

  function via(edges: Schema<"GraphEdge">[], other: string) {
    const job = edges.find((it) => (direction === "upstream" ? it.from : it.to) === other)?.jobs[0];
    return (
      job && (
        <>
          via <JobLink job={job} />
        </>
      )
    );
  }

  return (
    <Card title={capitalised(direction)}>
      <Loaded query={query}>
        {({ nodes, edges, total, hidden }) => (
          <div className="stack tight">
            <AssetList
              assets={nodes}
              empty={hidden ? "" : EMPTY[direction]}
              note={({ id, kind }) => (kind === "consumer" ? "hidden consumer" : via(edges, id))}
            />
            {total > nodes.length && <Link to={lineagePath(asset.id)}>See all {number(total)} in the lineage</Link>}
            {hidden && <span className="muted small">Some assets are hidden from you.</span>}
          </div>
        )}
      </Loaded>
    </Card>
  );
}
