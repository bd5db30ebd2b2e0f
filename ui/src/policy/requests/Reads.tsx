import { keepPreviousData } from "@tanstack/react-query";
import { Download, Lock, ScrollText } from "lucide-react";
import { Link, useLocation } from "react-router";

import { api, paged, type Schema } from "@/api/client";
import { timeInUtc } from "@/governance/audit/words";
import { ChoiceFilter, ClearFilters, TextFilter } from "@/governance/parts/filters";
import { Brief } from "@/governance/parts/text";
import { useSettled } from "@/kit/address";
import { assetPath } from "@/kit/assets";
import { Badge } from "@/kit/Badge";
import { Card } from "@/kit/Page";
import { Empty, LoadedList } from "@/kit/states";
import { type Column, Table } from "@/kit/Table";
import { Cell } from "@/operations/cells";
import { useCan } from "@/session/session";

import { EFFECT_OPTIONS, EffectBadge, PolicyNames } from "../verdicts";

type Read = Schema<"RecordedRead">;

const FILTERS = ["user", "asset", "tag", "effect", "purpose", "since", "until"];
const DATE = { type: "date", min: "1970-01-01", max: "9999-01-01" };
const WAYS: Record<string, string> = { authzen: "AuthZEN", sql: "SQL", trino: "Trino" };

function Subject({ read: { asset, table, columns, tags } }: { read: Read }) {
  const name = <Brief>{table}</Brief>;
  return (
    <>
      {asset ? <Link to={assetPath(asset, "access")}>{name}</Link> : name}
      <span className="small">
        <Brief muted>{columns.join(", ") + (tags.length > 0 ? ` · ${tags.join(", ")}` : "")}</Brief>
      </span>
    </>
  );
}

const COLUMNS: Column<Read>[] = [
  { name: "Time (UTC)", width: "1%", cell: ({ at }) => <time dateTime={at}>{timeInUtc(at)}</time> },
  { name: "Who", cell: ({ user, purpose }) => <Cell note={purpose && `For ${purpose}`}>{user}</Cell> },
  { name: "What", width: "30%", cell: (read) => <Subject read={read} /> },
  { name: "Outcome", cell: (read) => <EffectBadge {...read} /> },
  {
    name: "Policies",
    cell: ({ policies, policy_version }) => (
      <Cell note={`Version ${policy_version}`}>
        <PolicyNames names={policies} />
      </Cell>
    ),
  },
  { name: "Through", cell: ({ via, caller }) => <Cell note={caller}>{WAYS[via] ?? via}</Cell> },
];

function Log() {
  const given = [...new URLSearchParams(useSettled(useLocation().search, 250))];
  const query = Object.fromEntries(given.filter(([name, value]) => value && FILTERS.includes(name)));
  const params = { query: { ...query, limit: 50 } };
  const options = { ...paged, placeholderData: keepPreviousData, staleTime: 0 };
  const reads = api.useInfiniteQuery("get", "/api/v1/audit/accesses", { params }, options);
  const exports = Object.entries({ csv: "CSV", jsonl: "JSON Lines" }).map(([format, name]) => (
    <a
      key={format}
      className="button"
      href={`/api/v1/audit/accesses/export?${new URLSearchParams({ ...query, format })}`}
      download
    >
      <Download />
      Export {name}
    </a>
  ));
  const title = Object.keys(query).length > 0 ? "No record matches" : "Nothing has been recorded yet";
  return (
    <>
      <div className="filters">
        <TextFilter name="user" label="User" size={16} placeholder="Their whole id" />
        <TextFilter name="tag" label="Tag" size={12} placeholder="pii" />
        <TextFilter name="purpose" label="Purpose" size={12} />
        <ChoiceFilter name="effect" label="Outcome" options={EFFECT_OPTIONS} />
        <TextFilter name="since" label="From" {...DATE} />
        <TextFilter name="until" label="Before" {...DATE} />
        <ClearFilters names={FILTERS} />
      </div>
      <Card
        title={<>Denials, and reads of sensitive data {query.asset && <Badge>One asset only</Badge>}</>}
        actions={exports}
      >
        <LoadedList query={reads} empty={<Empty icon={ScrollText} title={title} />}>
          {(rows) => <Table label="Reads" rows={rows} rowKey={(it) => `${it.number} ${it.place}`} columns={COLUMNS} />}
        </LoadedList>
      </Card>
    </>
  );
}

export default function Reads() {
  if (useCan()("privacy")) return <Log />;
  return <Empty icon={Lock} title="Only administrators and privacy officers may see who read what" />;
}
