import type { ComponentProps } from "react";

import { api } from "@/api/client";

import { Combobox } from "./Combobox";

const MOST_CHOICES = 8;

/** The names of an asset's columns: none until they are loaded, or if it has no schema. */
export function useColumns(id: string | undefined): string[] {
  const params = { path: { asset_id: id ?? "" } };
  const asset = api.useQuery("get", "/api/v1/assets/{asset_id}", { params }, { enabled: Boolean(id) });
  return asset.data?.columns.map(({ name }) => name) ?? [];
}

/** Suggests an asset's columns, but takes any name, since not every asset has a schema. */
export function ColumnInput({
  assetId,
  ...input
}: Omit<ComponentProps<typeof Combobox>, "choices"> & { assetId?: string }) {
  const typed = input.value.trim().toLowerCase();
  const choices = useColumns(assetId)
    .filter((name) => name.toLowerCase().includes(typed))
    .slice(0, MOST_CHOICES)
    .map((name) => ({
      key: name,
      content: <span className="mono clipped">{name}</span>,
      choose: () => input.onChange(name),
    }));
  return <Combobox {...input} choices={choices} />;
}
