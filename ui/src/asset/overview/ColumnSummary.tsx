import { Link } from "react-router";

import { assetPath } from "@/kit/assets";
import { classes, count, number } from "@/kit/format";
import { Tag } from "@/kit/signals";

import type { Asset } from "../asset";
import styles from "../Asset.module.css";

const MOST_TAGS = 12;

/** How many columns there are and how they are tagged, each leading to those columns. */
export function ColumnSummary({ asset: { id, columns } }: { asset: Asset }) {
  const tags = [...new Set(columns.flatMap((it) => it.tags))].sort();
  const deprecated = columns.filter((it) => it.deprecation).length;
  const narrowed = (view: Record<string, string>) => `${assetPath(id, "columns")}?${new URLSearchParams(view)}`;
  return (
    <div className={classes("row", styles.chips)}>
      <Link to={assetPath(id, "columns")}>{count(columns.length, "column")}</Link>
      {deprecated > 0 && <Link to={narrowed({ show: "deprecated" })}>{number(deprecated)} deprecated</Link>}
      {tags.slice(0, MOST_TAGS).map((tag) => (
        <Link key={tag} to={narrowed({ q: tag })}>
          <Tag name={tag} />
        </Link>
      ))}
      {tags.length > MOST_TAGS && <span className="muted small">and {count(tags.length - MOST_TAGS, "more tag")}</span>}
    </div>
  );
}
