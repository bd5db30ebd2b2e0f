import { keepPreviousData } from "@tanstack/react-query";
import { useState } from "react";

import { api } from "@/api/client";

import { useSettled } from "./address";
import { type AssetCard, KindIcon } from "./assets";
import { Combobox } from "./Combobox";
import { Field } from "./forms";

export function AssetChoice({ asset }: { asset: AssetCard }) {
  return (
    <>
      <KindIcon kind={asset.kind} />
      <span className="clipped">{asset.name}</span>
      <span className="muted small clipped">{asset.namespace}</span>
    </>
  );
}

/** In a form, the field `name` holds the chosen asset's id. */
export function AssetPicker(props: {
  label: string;
  name?: string;
  required?: boolean;
  initial?: AssetCard | null;
  onPick?: (asset: AssetCard) => void;
}) {
  const [picked, setPicked] = useState(props.initial);
  const [text, setText] = useState(picked?.name ?? "");
  const query = { q: useSettled(text), limit: 6 };
  const found = api.useQuery("get", "/api/v1/search", { params: { query } }, { placeholderData: keepPreviousData });
  const choices = (found.data?.items ?? []).map((asset) => ({
    key: asset.id,
    content: <AssetChoice asset={asset} />,
    choose() {
      setPicked(asset);
      setText(asset.name);
      props.onPick?.(asset);
    },
  }));
  return (
    <Field label={props.label}>
      {(ids) => (
        <>
          <Combobox
            {...ids}
            ref={(input) => input?.setCustomValidity(text && !picked ? "Choose one of the suggestions." : "")}
            placeholder="Search by name"
            required={props.required}
            takesFirst={query.q === text && !found.isPlaceholderData}
            value={text}
            choices={choices}
            onChange={(typed) => {
              setText(typed);
              setPicked(null);
            }}
          />
          {props.name && <input type="hidden" name={props.name} value={picked?.id ?? ""} />}
        </>
      )}
    </Field>
  );
}
