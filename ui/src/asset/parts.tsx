/** Small things that several tabs show. */

import { ShieldQuestion } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";

import type { Schema } from "@/api/client";
import { AssetLink } from "@/kit/assets";
import { Badge } from "@/kit/Badge";

import styles from "./Asset.module.css";
import { useFirst } from "./lists";

export function Entry({ edit, children }: { edit?: ReactNode; children: ReactNode }) {
  return (
    <div className={styles.entry}>
      <div>{children}</div>
      {edit}
    </div>
  );
}

export function None({ children }: { children: ReactNode }) {
  return <span className="muted">{children}</span>;
}

export function JobLink({ job }: { job: Schema<"JobCard"> }) {
  return (
    <Link to={`/jobs/${job.id}`} title={job.namespace}>
      {job.name}
    </Link>
  );
}

export function AssetList<Card extends Schema<"AssetCard">>(props: {
  assets: Card[];
  empty: string;
  note?: (asset: Card) => ReactNode;
}) {
  const [shown, more] = useFirst(props.assets, 10);
  if (shown.length === 0) return <None>{props.empty}</None>;
  return (
    <>
      <ul className={styles.list}>
        {shown.map((asset) => (
          <li key={asset.id} className={styles.noted}>
            <AssetLink asset={asset} /> <span className="muted small">{props.note?.(asset)}</span>
          </li>
        ))}
      </ul>
      {more}
    </>
  );
}

export function PossiblySensitive() {
  return (
    <Badge tone="warn" icon={ShieldQuestion} title="Sensitive data may have reached it, and it has not been classified">
      Possibly sensitive
    </Badge>
  );
}
