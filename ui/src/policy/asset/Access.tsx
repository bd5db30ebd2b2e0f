import { keepPreviousData } from "@tanstack/react-query";
import { Columns3, UserRoundX } from "lucide-react";

import { api, paged, type Schema } from "@/api/client";
import { type Asset, pathOf, useAsset } from "@/asset/asset";
import { ChoiceFilter, ClearFilters, TextFilter } from "@/governance/parts/filters";
import { LongTable } from "@/impact/LongTable";
import { useAddress, useSettled } from "@/kit/address";
import { Banner } from "@/kit/Badge";
import { Card } from "@/kit/Page";
import { Empty, Loaded, LoadedList } from "@/kit/states";
import type { Column } from "@/kit/Table";
import { Filters } from "@/operations/Filters";
import { useCan, useViewer } from "@/session/session";

import styles from "../policy.module.css";
import { DeclareEmergency, RequestAccess } from "../requests/asking";
import { RequestTable } from "../requests/RequestTable";
import { attributesOf } from "../users";
import { ColumnName, EffectBadge, RowFilters, Why } from "../verdicts";
import { Everyone } from "./Everyone";
import { Warehouse } from "./Warehouse";

interface Question {
  asset: Asset;
  column?: string;
  purpose?: string;
}

const COLUMNS: Column<Schema<"ColumnVerdict">>[] = [
  { name: "Column", width: "34%", cell: (it) => <ColumnName name={it.column} sensitive={it.sensitive} /> },
  { name: "Access", width: "16%", cell: (it) => <EffectBadge {...it} /> },
  { name: "Why", cell: (it) => <Why {...it} /> },
];

function Verdicts({ access }: { access: Schema<"ExplainedAccess"> }) {
  if (access.columns.length === 0) {
    return (
      <Empty icon={Columns3} title="No column is known">
        A column that is not known is denied. Scan the source, or send its schema.
      </Empty>
    );
  }
  return (
    <>
      <p className={`muted ${styles.standing}`}>
        As {access.user}
        {attributesOf(access) && ` (${attributesOf(access)})`}, under version {access.version} of the policies.
      </p>
      <RowFilters filters={access.row_filters} />
      <LongTable
        step={50}
        label="Access by column"
        rows={access.columns}
        rowKey={(it) => it.column}
        columns={COLUMNS}
      />
    </>
  );
}

/** Without `user`, the viewer's own. */
function OneUser({ asset, user, ...query }: Question & { user?: string }) {
  const params = { path: pathOf(asset), query: { ...query, user } };
  const options = { placeholderData: keepPreviousData, staleTime: 0 };
  const access = api.useQuery("get", "/api/v1/assets/{asset_id}/verdicts", { params }, options);
  const own = user ? undefined : access.data;
  const actions = own?.columns.some(({ effect }) => effect !== "allow") && (
    <>
      <DeclareEmergency access={own} purpose={query.purpose} />
      <RequestAccess access={own} />
    </>
  );
  return (
    <Card title={user ? `What ${user} can see` : "What you can see"} actions={actions}>
      <Loaded query={access}>{(data) => <Verdicts access={data} />}</Loaded>
    </Card>
  );
}

function Requests({ asset }: { asset: Asset }) {
  const params = { query: { asset: asset.id, limit: 5 } };
  const requests = api.useInfiniteQuery("get", "/api/v1/access-requests", { params }, paged);
  if (requests.isPending || requests.data?.pages[0]?.items.length === 0) return null;
  return (
    <Card title="Requests">
      <LoadedList query={requests} empty={null}>
        {(rows) => <RequestTable requests={rows} namesAsset={false} />}
      </LoadedList>
    </Card>
  );
}

export default function Access() {
  const [asset, viewer, can, [get]] = [useAsset(), useViewer()?.user, useCan(), useAddress()];
  const isSteward = can("steward");
  const question = { asset, column: get("column"), purpose: useSettled(get("purpose")?.trim(), 250) };
  const user = isSteward ? get("user") : undefined;
  const columns = Object.fromEntries(asset.columns.map(({ name }) => [name, name]));
  return (
    <>
      <div className="filters">
        <ChoiceFilter name="column" label="Column" options={{ "": "All columns", ...columns }} />
        <TextFilter name="purpose" label="For the purpose" placeholder="None stated" />
        {isSteward && <Filters fields={{ user: "One user’s id" }} />}
        <ClearFilters names={["column", "purpose", "user"]} />
      </div>
      {(user ?? viewer) ? (
        <>
          {(!user || can("admin")) && <Warehouse asset={asset} user={user} />}
          <OneUser key={user} {...question} user={user} />
        </>
      ) : (
        !isSteward && (
          <Banner tone="neutral" icon={UserRoundX} title="Your token stands for no user.">
            Policies are about users. Sign in as yourself to see your access, or to ask for more.
          </Banner>
        )
      )}
      <Requests asset={asset} />
      {isSteward && !user && <Everyone {...question} />}
    </>
  );
}
