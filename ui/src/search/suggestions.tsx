import { ListFilter } from "lucide-react";
import { useNavigate } from "react-router";

import { useSettled } from "@/kit/address";
import { AssetChoice } from "@/kit/AssetPicker";
import { assetPath } from "@/kit/assets";
import type { Choice } from "@/kit/Combobox";
import { count } from "@/kit/format";

import { type Field, FIELDS, fieldsStarted, STANDINGS, unfinished, written } from "./syntax";
import { useSearch } from "./useSearch";

const MOST_ASSETS = 6;
const MOST_VALUES = 8;

/** The values of the filters that the server does not count. */
const FIXED: Partial<Record<Field, string[]>> = {
  is: STANDINGS,
  state: ["live", "dropped", "replaced"],
};

/** Assets that match the text, and ways to finish the filter at its end. */
export function useSuggestions(text: string, complete: (text: string) => void): Choice[] {
  const navigate = useNavigate();
  const settled = useSettled(text);
  const typing = unfinished(text);
  const query = asked(settled);
  const found = useSearch(query, MOST_ASSETS, settled.trim() !== "");
  const completion = (label: string, note: string | undefined, completed: string): Choice => ({
    key: `filter ${label}`,
    choose: () => complete(completed),
    content: (
      <>
        <ListFilter className="muted" />
        <span className="mono clipped">{label}</span>
        <span className="muted small clipped">{note}</span>
      </>
    ),
  });

  if (typing) {
    return valuesOf(typing.field, found.data?.facets ?? {})
      .filter(({ value }) => value.toLowerCase().includes(typing.value.toLowerCase()))
      .slice(0, MOST_VALUES)
      .map(({ value, count: assets }) => {
        const filter = written({ ...typing, value });
        return completion(filter, assets ? count(assets, "asset") : undefined, `${typing.before}${filter} `);
      });
  }
  const assets = text.trim() && settled.trim() && !unfinished(settled) ? (found.data?.items ?? []) : [];
  return [
    ...fieldsStarted(text).map(({ field, text }) => completion(`${field}:`, FIELDS[field], text)),
    ...assets.map((asset) => ({
      key: asset.id,
      content: <AssetChoice asset={asset} />,
      choose: () => void navigate(assetPath(asset.id)),
    })),
  ];
}

/** A filter is completed from the facets of what the rest of the query finds. */
function asked(text: string) {
  const typing = unfinished(text);
  return typing ? `${typing.before}facet:"${typing.value}"` : text;
}

function valuesOf(field: Field, facets: Record<string, { value: string; count?: number }[]>) {
  const platforms = new Set(facets.namespace?.map(({ value }) => value.replace(/:.*/s, "")));
  const uncounted = field === "platform" ? [...platforms] : FIXED[field];
  return uncounted?.map((value) => ({ value, count: undefined })) ?? facets[field] ?? [];
}
