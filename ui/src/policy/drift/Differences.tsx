import { keepPreviousData } from "@tanstack/react-query";
import { CircleCheck } from "lucide-react";
import { Link } from "react-router";

import { api, paged, type Schema } from "@/api/client";
import { ChoiceFilter } from "@/governance/parts/filters";
import { Names } from "@/governance/parts/text";
import { useAddress } from "@/kit/address";
import { assetPath } from "@/kit/assets";
import { Badge } from "@/kit/Badge";
import { sentence } from "@/kit/format";
import { Card } from "@/kit/Page";
import { Empty, LoadedList } from "@/kit/states";
import { Code } from "@/kit/text";

import styles from "../policy.module.css";
import { ALL_KINDS, KINDS, paramsOf, script, type Sync } from "./sync";

const OPTIONS = { "": "All", ...Object.fromEntries(ALL_KINDS.map((kind) => [kind, KINDS[kind].name])) };

function Difference({ drift }: { drift: Schema<"GrantDrift"> }) {
  const { kind, user, asset, name, columns, summary, sql, reason } = drift;
  return (
    <li className={`stack tight ${styles.wrapped}`}>
      <div className="row">
        <Badge tone={KINDS[kind].tone}>{KINDS[kind].name}</Badge>
        <strong>{asset ? <Link to={assetPath(asset, "access")}>{name}</Link> : name}</strong>
        {user && <span className="muted">for {user}</span>}
      </div>
      <p>{summary}.</p>
      {columns.length > 0 && <Names names={columns} most={8} />}
      {reason && <p className="muted">{sentence(reason)}</p>}
      {sql.length > 0 && (
        <details open={sql.length <= 3}>
          <summary className="small muted">SQL that mends it</summary>
          <Code>{script(sql)}</Code>
        </details>
      )}
    </li>
  );
}

export function Differences({ sync }: { sync: Sync }) {
  const wanted = useAddress()[0]("kind");
  const kind = ALL_KINDS.find((it) => it === wanted);
  const params = { ...paramsOf(sync), query: { kind, limit: 25 } };
  const options = { ...paged, placeholderData: keepPreviousData, staleTime: 0 };
  const drift = api.useInfiniteQuery("get", "/api/v1/sources/{name}/grants/drift", { params }, options);
  const empty = <Empty icon={CircleCheck} title={kind ? "None of this kind" : "The last sync found no difference"} />;
  return (
    <Card
      title="Differences"
      actions={
        <div className={styles.inline}>
          <ChoiceFilter name="kind" label="Kind" options={OPTIONS} />
        </div>
      }
    >
      <LoadedList query={drift} empty={empty}>
        {(rows) => (
          <ul className={styles.entries} aria-label="Differences">
            {rows.map((it, place) => (
              <Difference key={place} drift={it} />
            ))}
          </ul>
        )}
      </LoadedList>
    </Card>
  );
}
