import { Columns3, Zap } from "lucide-react";
import { useRef } from "react";

import { api, type Schema } from "@/api/client";
import { useAddress } from "@/kit/address";
import { AssetPicker } from "@/kit/AssetPicker";
import { Input, Select } from "@/kit/forms";
import { Card, Page } from "@/kit/Page";
import { Empty, Loaded } from "@/kit/states";

import { type Change, CHANGES, isChangeKind } from "./change";
import styles from "./impact.module.css";
import { Report } from "./Report";

const FRESH = { limit: null, owner: null, kind: null };

export default function ImpactPage() {
  const [parameter, change] = useAddress();
  const [id, column, given] = ["id", "column", "change"].map(parameter);
  const kind = isChangeKind(given) ? given : column ? "drop_column" : "drop_table";
  const needsColumn = kind !== "drop_table";
  const kindField = useRef<HTMLSelectElement>(null);
  const params = { path: { asset_id: id ?? "" } };
  const asset = api.useQuery("get", "/api/v1/assets/{asset_id}", { params }, { enabled: Boolean(id) });
  return (
    <Page title="Impact" about="See what a change would break and whose that is, before you make it.">
      <Card>
        <div className={styles.question}>
          <AssetPicker
            key={asset.data?.id}
            label="Asset"
            initial={asset.data}
            onPick={(picked) => {
              change({ ...FRESH, id: picked.id, column: null, change: kind });
              kindField.current?.focus();
            }}
          />
          <Select
            ref={kindField}
            label="Change"
            options={CHANGES}
            value={kind}
            onChange={({ target: { value } }) => change({ ...FRESH, change: value })}
          />
          {needsColumn && asset.data && (
            <ColumnField
              asset={asset.data}
              column={column}
              onChange={(column) => change({ ...FRESH, column, change: kind })}
            />
          )}
        </div>
      </Card>
      {id ? (
        <Loaded query={asset}>
          {() =>
            needsColumn && !column ? (
              <Empty icon={Columns3} title="Choose the column that would change" />
            ) : (
              <Answer
                id={id}
                change={kind}
                column={needsColumn ? column : undefined}
                limit={Number(parameter("limit")) || undefined}
              />
            )
          }
        </Loaded>
      ) : (
        <Empty icon={Zap} title="Choose an asset">
          The change is followed through every job, table, dashboard and model downstream of it. Nothing is altered.
        </Empty>
      )}
    </Page>
  );
}

function ColumnField(props: { asset: Schema<"Asset">; column?: string; onChange: (column: string) => void }) {
  const { asset, column = "", onChange } = props;
  const names = asset.columns.map(({ name }) => name);
  if (names.length > 0) {
    const options = {
      "": "Choose a column",
      ...Object.fromEntries([...names, column].filter(Boolean).map((it) => [it, it])),
    };
    return <Select label="Column" options={options} value={column} onChange={({ target }) => onChange(target.value)} />;
  }
  const commit = (text: string) => text.trim() !== column && onChange(text.trim());
  return (
    <Input
      key={column}
      label="Column"
      placeholder="Type its name, then Enter"
      defaultValue={column}
      onBlur={({ target }) => commit(target.value)}
      onKeyDown={({ key, currentTarget }) => key === "Enter" && commit(currentTarget.value)}
    />
  );
}

function Answer(change: Change) {
  const impact = api.useQuery("get", "/api/v1/impact", { params: { query: change } });
  return <Loaded query={impact}>{(found) => <Report impact={found} change={change} />}</Loaded>;
}
