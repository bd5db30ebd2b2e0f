import { UserRound, Waypoints } from "lucide-react";
import { Link } from "react-router";

import type { Schema } from "@/api/client";
import { AssetLink, lineagePath } from "@/kit/assets";
import { isProtective, Signals, Tag } from "@/kit/signals";

import styles from "./search.module.css";

const MOST_TAGS = 4;

/** One line has no room for Markdown, so its commonest marks are dropped. */
const withoutMarkup = (text: string) => text.replace(/\[([^\]]*)\]\([^)]*\)|\*\*|`|^#+ /gm, "$1");

export function Result({ hit }: { hit: Schema<"Hit"> }) {
  const tags = hit.tags.toSorted((one, other) => Number(isProtective(other)) - Number(isProtective(one)));
  const more = tags.slice(MOST_TAGS);
  return (
    <li className={styles.result}>
      <div className="row spread">
        <h3>
          <AssetLink asset={hit} />
        </h3>
        <Signals asset={hit} />
      </div>
      {hit.description && <p className="clipped">{withoutMarkup(hit.description)}</p>}
      <div className={styles.about}>
        <span className={styles.owners}>
          <UserRound role="img" aria-label="Owner" />
          <span className="clipped">{hit.owners.join(", ") || "No owner"}</span>
        </span>
        <span className="clipped">{hit.namespace}</span>
        {hit.domain && <span className="clipped">{hit.domain}</span>}
        <span className="row tight">
          {tags.slice(0, MOST_TAGS).map((tag) => (
            <Tag key={tag} name={tag} />
          ))}
          {more.length > 0 && <span title={more.join(", ")}>+{more.length}</span>}
        </span>
        <Link to={lineagePath(hit.id)} aria-label={`Lineage of ${hit.name}`}>
          <Waypoints /> Lineage
        </Link>
      </div>
    </li>
  );
}
