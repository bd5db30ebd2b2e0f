import { Link } from "react-router";

import type { Schema } from "@/api/client";
import { AssetLink, assetPath } from "@/kit/assets";

import { columnPath } from "./asset";
import styles from "./Asset.module.css";
import { None } from "./parts";

type Step = Schema<"TagStep">;

const HIDDEN = "an asset that you may not see";

const STEPS: Partial<Record<string, string>> = {
  identity: "copied",
  expression: "computed",
  hash: "hashed",
  aggregate: "aggregated",
  "same name": "a column of the same name",
  dataset: "from the whole asset",
};

export function StepLink({ step: { asset, column } }: { step: Step }) {
  if (!asset) return HIDDEN;
  return (
    <Link to={column ? columnPath(asset.id, column) : assetPath(asset.id)} title={asset.namespace}>
      {column ? `${asset.name}.${column}` : asset.name}
    </Link>
  );
}

/** From the tag's origin to here. */
export function TagPath({ tag: { tag, path } }: { tag: Schema<"TagInForce"> }) {
  return (
    <ol className={styles.path} aria-label={`The path of ${tag}`}>
      {path.map(({ asset, column, how }, place) => (
        <li key={place}>
          {asset ? <AssetLink asset={asset} column={column} /> : <None>{HIDDEN}</None>}{" "}
          <span className="muted small">{how ? (STEPS[how] ?? how) : "origin"}</span>
        </li>
      ))}
    </ol>
  );
}

export function TagOrigin({ tag: { set_by, reason, confidence, path } }: { tag: Schema<"TagInForce"> }) {
  const sureness = confidence === null ? "" : `, ${Math.round(confidence * 100)}% sure`;
  const own = {
    person: "Set by a steward",
    producer: "Set by a pipeline or its source",
    classifier: `Found by the classifier${sureness}${reason ? `: ${reason}` : ""}`,
    lineage: undefined,
  }[set_by];
  return (
    <span className="muted small">
      {own}
      {path[0] && (
        <>
          {own ? ". Also inherited" : "Inherited"} from <StepLink step={path[0]} />
        </>
      )}
    </span>
  );
}
