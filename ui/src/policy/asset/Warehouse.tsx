import { Database } from "lucide-react";

import { api, type Schema } from "@/api/client";
import { type Asset, pathOf } from "@/asset/asset";
import { Banner, type Tone } from "@/kit/Badge";
import { describe } from "@/kit/errors";
import { sentence } from "@/kit/format";
import { Time } from "@/kit/text";

const ANSWERS: Record<Exclude<Schema<"Queryable">["answer"], "unknown">, [Tone, string]> = {
  yes: ["good", "can query it in the warehouse."],
  some_columns: ["accent", "can query some of its columns in the warehouse."],
  through_view: ["accent", "can query it in the warehouse through a view."],
  no: ["warn", "cannot query it in the warehouse."],
};

function Reach({ reach: { role, columns, all_rows, view } }: { reach: Schema<"RoleReach"> }) {
  return (
    <div>
      As <code>{role}</code>:{" "}
      {columns.length > 0 &&
        `${columns.slice(0, 12).join(", ")}${columns.length > 12 ? ` and ${columns.length - 12} more` : ""}`}
      {columns.length > 0 && !all_rows && ", of some rows"}
      {view && (
        <>
          {columns.length > 0 && "; or "}
          from <code>{view}</code>
        </>
      )}
    </div>
  );
}

/** What the warehouse's own grants let a user do, whatever the policies say. Without `user`, the viewer. */
export function Warehouse({ asset, user }: { asset: Asset; user?: string }) {
  const params = { path: pathOf(asset), query: { user } };
  const { data, error } = api.useQuery("get", "/api/v1/assets/{asset_id}/queryable", { params });
  if (!data && !error) return null;
  if (!data || data.answer === "unknown") {
    return (
      <Banner tone="neutral" icon={Database}>
        Whether {user ?? "you"} can query it in the warehouse is not known.{" "}
        {data ? data.reason && sentence(data.reason) : describe(error)}
      </Banner>
    );
  }
  const [tone, words] = ANSWERS[data.answer];
  return (
    <Banner tone={tone} icon={Database} title={`${user ?? "You"} ${words}`}>
      {data.reason && `${sentence(data.reason)} `}
      Its grants were read <Time at={data.as_of} />
      {data.is_stale && ", and may have changed since"}.
      {data.roles.map((reach) => (
        <Reach key={`${reach.source} ${reach.role}`} reach={reach} />
      ))}
    </Banner>
  );
}
