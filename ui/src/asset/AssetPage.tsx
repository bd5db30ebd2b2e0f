import { Lock, Network, Zap } from "lucide-react";
import { Link, Navigate, Outlet, useLocation, useParams } from "react-router";

import { api } from "@/api/client";
import { assetPath, filter, impactPath, KindIcon, KINDS, lineagePath, searchPath } from "@/kit/assets";
import { Badge, Banner } from "@/kit/Badge";
import { Tabs, Title } from "@/kit/Page";
import { Signals } from "@/kit/signals";
import { Loaded } from "@/kit/states";
import { CopyButton } from "@/kit/text";
import { useCan } from "@/session/session";

import type { Asset } from "./asset";
import styles from "./Asset.module.css";
import { Follow } from "./Follow";
import { PossiblySensitive } from "./parts";
import { TABS } from "./tabs";
import { Warnings } from "./Warnings";

function Head({ asset }: { asset: Asset }) {
  return (
    <header className="page-head">
      <div className={styles.head}>
        <div className={styles.name} data-retired={asset.state !== "live" || asset.deprecation !== null}>
          <KindIcon kind={asset.kind} />
          <h1 className={styles.brief} title={asset.name}>
            {asset.name}
          </h1>
          <CopyButton text={asset.name} label="Copy the name" />
        </div>
        <div className="row">
          <span className="muted">
            {KINDS[asset.kind].name} in{" "}
            <Link to={searchPath(filter("namespace", asset.namespace))}>{asset.namespace}</Link>
          </span>
          <Signals asset={asset} />
          {asset.possibly_sensitive && <PossiblySensitive />}
          {asset.visible_to.length > 0 && <Badge icon={Lock}>Limited visibility</Badge>}
        </div>
      </div>
      <div className="row">
        <Follow asset={asset} />
        <Link className="button" to={impactPath(asset.id)}>
          <Zap />
          Impact
        </Link>
        <Link className="button" data-variant="primary" to={lineagePath(asset.id)}>
          <Network />
          Lineage
        </Link>
      </div>
    </header>
  );
}

function Frame({ asset }: { asset: Asset }) {
  const can = useCan();
  const wasRedirected = useLocation().state === "merged";
  const tabs = TABS.filter(({ scope }) => !scope || can(scope)).map(({ path, name, count }) => ({
    to: assetPath(asset.id, path),
    name,
    count: count?.(asset),
  }));
  return (
    <div className="page">
      <Title>{asset.name}</Title>
      <Head asset={asset} />
      {wasRedirected && <Banner tone="accent">The link that you followed is another address of this asset.</Banner>}
      <Warnings asset={asset} />
      <Tabs label="Asset" tabs={tabs} />
      <Outlet context={asset} />
    </div>
  );
}

export default function AssetPage() {
  const { id = "" } = useParams();
  const { pathname, search } = useLocation();
  const query = api.useQuery("get", "/api/v1/assets/{asset_id}", { params: { path: { asset_id: id } } });
  const tab = pathname.split("/").slice(3).join("/");
  return (
    <Loaded query={query}>
      {(asset) =>
        asset.id === id ? (
          <Frame key={id} asset={asset} />
        ) : (
          <Navigate to={assetPath(asset.id, tab) + search} state="merged" replace />
        )
      }
    </Loaded>
  );
}
