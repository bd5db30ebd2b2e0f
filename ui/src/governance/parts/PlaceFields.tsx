import { useState } from "react";

import { AssetPicker } from "@/kit/AssetPicker";
import { useColumns } from "@/kit/ColumnInput";
import { Select } from "@/kit/forms";

function ColumnField({ assetId }: { assetId: string }) {
  const columns = Object.fromEntries(useColumns(assetId).map((name) => [name, name]));
  return <Select label="Column" name="column" defaultValue="" options={{ "": "The whole asset", ...columns }} />;
}

/** The fields `asset` and `column`. */
export function PlaceFields({ required }: { required?: boolean }) {
  const [id, setId] = useState<string>();
  return (
    <>
      <div onInput={() => setId(undefined)}>
        <AssetPicker label="Asset" name="asset" required={required} onPick={(asset) => setId(asset.id)} />
      </div>
      {id && <ColumnField key={id} assetId={id} />}
    </>
  );
}
