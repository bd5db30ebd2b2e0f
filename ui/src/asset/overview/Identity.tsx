/** Cards that show only where there is something to say. */

import { AssetLink } from "@/kit/assets";
import { date } from "@/kit/format";
import { Card, Facts } from "@/kit/Page";

import type { Asset } from "../asset";
import styles from "../Asset.module.css";
import { useFirst } from "../lists";
import { AssetList } from "../parts";
import { flattened } from "./facets";

export function Keys({ asset: { primary_key, foreign_keys } }: { asset: Asset }) {
  if (primary_key.length + foreign_keys.length === 0) return null;
  const foreign = (
    <ul className={styles.list}>
      {foreign_keys.map(({ columns, to, to_columns }, place) => (
        <li key={place}>
          <code>{columns.join(", ")}</code> refers to <AssetLink asset={to} />{" "}
          {to_columns.length > 0 && <code>({to_columns.join(", ")})</code>}
        </li>
      ))}
    </ul>
  );
  return (
    <Card title="Keys">
      <Facts
        facts={{
          Primary: primary_key.length > 0 && <code>{primary_key.join(", ")}</code>,
          Foreign: foreign_keys.length > 0 && foreign,
        }}
      />
    </Card>
  );
}

export function Identity({ asset }: { asset: Asset }) {
  const others = asset.names.filter((it) => it.name !== asset.name || it.namespace !== asset.namespace);
  const [shown, more] = useFirst(others, 10);
  if (others.length === 0 && !asset.logical && !asset.deployment) return null;
  const names = (
    <>
      <ul className={styles.list}>
        {shown.map(({ namespace, name, since, until }, place) => (
          <li key={place}>
            {name}{" "}
            <span className="muted small">
              {[
                namespace !== asset.namespace && `in ${namespace}`,
                since && `from ${date(since)}`,
                until && `until ${date(until)}`,
              ]
                .filter(Boolean)
                .join(" ")}
            </span>
          </li>
        ))}
      </ul>
      {more}
    </>
  );
  const incarnations = asset.logical && (
    <AssetList
      assets={asset.logical.incarnations}
      empty=""
      note={({ id, deployment }) => [deployment, id === asset.id && "this one"].filter(Boolean).join(" · ")}
    />
  );
  return (
    <Card title="Names and incarnations">
      <Facts
        facts={{ "Other names": others.length > 0 && names, Deployment: asset.deployment, Incarnations: incarnations }}
      />
    </Card>
  );
}

export function Properties({ asset }: { asset: Asset }) {
  const [shown, more] = useFirst(flattened(asset.facets), 12);
  return (
    shown.length > 0 && (
      <Card title="Properties">
        <Facts facts={Object.fromEntries(shown)} />
        {more}
      </Card>
    )
  );
}
