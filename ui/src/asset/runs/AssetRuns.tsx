import { api, paged } from "@/api/client";

import { pathOf, useAsset } from "../asset";
import { Runs, RUNS_AT_ONCE } from "./Runs";

export default function AssetRuns() {
  const asset = useAsset();
  const params = { path: pathOf(asset), query: { limit: RUNS_AT_ONCE } };
  const runs = api.useInfiniteQuery("get", "/api/v1/assets/{asset_id}/runs", { params }, paged);
  return <Runs query={runs} assetId={asset.id} empty="No pipeline has reported writing it." />;
}
