/** An asset looks the same wherever it is named. */

import { BrainCircuit, Eye, File, LayoutDashboard, Radio, Sparkles, Table2, UserSearch } from "lucide-react";
import { Link } from "react-router";

import type { Schema } from "@/api/client";

import { Badge } from "./Badge";

export type AssetCard = Schema<"AssetCard">;
export type Kind = AssetCard["kind"];

export const KINDS = {
  table: { name: "Table", icon: Table2 },
  view: { name: "View", icon: Eye },
  file: { name: "Files", icon: File },
  stream: { name: "Stream", icon: Radio },
  dashboard: { name: "Dashboard", icon: LayoutDashboard },
  ml_feature: { name: "ML feature", icon: Sparkles },
  ml_model: { name: "ML model", icon: BrainCircuit },
  consumer: { name: "Hidden consumer", icon: UserSearch },
} satisfies Record<Kind, unknown>;

export const assetPath = (id: string, tab?: string) => `/assets/${id}${tab ? `/${tab}` : ""}`;

export const searchPath = (query: string) => `/?${new URLSearchParams({ q: query })}`;

export const lineagePath = (id: string, view: { column?: string; tag?: string } = {}) =>
  `/lineage/${id}${Object.keys(view).length ? `?${new URLSearchParams(view)}` : ""}`;

export const impactPath = (id: string, column?: string) =>
  `/impact?${new URLSearchParams(column ? { id, column } : { id })}`;

/** A filter of the search syntax, whose value may hold spaces. */
export const filter = (field: string, value: string) => `${field}:${/\s/.test(value) ? `"${value}"` : value}`;

export function KindIcon({ kind }: { kind: Kind }) {
  const { name, icon: Icon } = KINDS[kind];
  return <Icon className="kind" data-kind={kind} role="img" aria-label={name} />;
}

type Named = Pick<AssetCard, "id" | "kind" | "namespace" | "name"> & Partial<Pick<AssetCard, "state">>;

export function AssetLink({ asset, column }: { asset: Named; column?: string | null }) {
  return (
    <span className="asset-link">
      <KindIcon kind={asset.kind} />
      <Link to={assetPath(asset.id)} title={asset.namespace}>
        {asset.name}
        {column && <strong>.{column}</strong>}
      </Link>
      {asset.state && asset.state !== "live" && <Badge>{asset.state}</Badge>}
    </span>
  );
}
