import { keepPreviousData } from "@tanstack/react-query";
import { ScrollText, UserRound } from "lucide-react";
import { Link } from "react-router";

import { api, paged, type Schema } from "@/api/client";
import { type Asset, pathOf } from "@/asset/asset";
import { Brief } from "@/governance/parts/text";
import { Card } from "@/kit/Page";
import { Empty, LoadedList } from "@/kit/states";
import { Table } from "@/kit/Table";
import { Nothing } from "@/kit/text";
import { Cell } from "@/operations/cells";
import { useCan } from "@/session/session";

import styles from "../policy.module.css";
import { attributesOf } from "../users";
import { EffectBadge, RowFilters, Why } from "../verdicts";
import { alike } from "./grouping";

type User = Schema<"UserVerdicts">;

function Verdicts({ user }: { user: User }) {
  if (user.columns.length === 0) return <Nothing />;
  return (
    <>
      <div className={styles.verdicts}>
        {alike(user.columns).map((group) => (
          <div key={group.column}>
            <span>
              <EffectBadge {...group} />
            </span>
            <span className="mono">
              <Brief>{group.names.join(", ")}</Brief>
            </span>
            <span>
              <Why {...group} />
            </span>
          </div>
        ))}
      </div>
      <RowFilters filters={user.row_filters} />
    </>
  );
}

function Who({ user }: { user: User }) {
  return <Cell note={attributesOf(user)}>{user.user}</Cell>;
}

export function Everyone({ asset, column, purpose }: { asset: Asset; column?: string; purpose?: string }) {
  const params = { path: pathOf(asset), query: { column, purpose } };
  const options = { ...paged, placeholderData: keepPreviousData, staleTime: 0 };
  const users = api.useInfiniteQuery("get", "/api/v1/assets/{asset_id}/verdicts/users", { params }, options);
  const reads = useCan()("privacy") && (
    <Link className="button" to={`/requests/reads?asset=${asset.id}`}>
      <ScrollText />
      Who has read it
    </Link>
  );
  const empty = (
    <Empty icon={UserRound} title="No user yet">
      Whoever is not a known user is denied everything.
    </Empty>
  );
  return (
    <Card title="Who can see this, and why" actions={reads}>
      <LoadedList query={users} empty={empty}>
        {(rows) => (
          <Table
            label="Access by user"
            rows={rows}
            rowKey={(it) => it.user ?? ""}
            columns={[
              { name: "User", width: "22%", cell: (user) => <Who user={user} /> },
              { name: "Columns, and the policies that decide", cell: (user) => <Verdicts user={user} /> },
            ]}
          />
        )}
      </LoadedList>
    </Card>
  );
}
