import { useQuery } from "@tanstack/react-query";
import { useOutletContext } from "react-router";

import { http, type Schema } from "@/api/client";
import { type Scope, useCan } from "@/session/session";

import { everyPage } from "./lists";

export type Asset = Schema<"Asset">;
export type Column = Schema<"ColumnDetail">;

/** The whole asset, or one of its columns. */
export interface Place {
  asset: Asset;
  column?: Column;
}

/** The asset whose tab this is. */
export const useAsset = () => useOutletContext<Asset>();

/** An asset whose name another has taken can no longer be edited. */
export const useCanEdit = (asset: Asset, scope: Scope = "steward") => useCan()(scope) && asset.state !== "replaced";

export const pathOf = (asset: { id: string }) => ({ asset_id: asset.id });

export const nameOf = ({ asset, column }: Place) => column?.name ?? asset.name;

export const columnPath = (id: string, column: string) => `/assets/${id}/columns?${new URLSearchParams({ column })}`;

const placeKey = (tag: string, column?: string | null) => JSON.stringify([tag, column?.toLowerCase() ?? ""]);

/** Tells who set a tag, or the path by which it came. Until that has loaded, it tells nothing. */
export function useTagOrigins(asset: Asset) {
  const origins = useQuery({
    queryKey: ["tag origins", asset.id],
    enabled: asset.tags.length > 0 || asset.columns.some(({ tags }) => tags.length > 0),
    async queryFn() {
      const tags = await everyPage((query) =>
        http.GET("/api/v1/assets/{asset_id}/tags", { params: { path: pathOf(asset), query } }),
      );
      return new Map(tags.map((it) => [placeKey(it.tag, it.column), it]));
    },
  });
  return (tag: string, column?: Column) => origins.data?.get(placeKey(tag, column?.name));
}
