import { CircleCheck } from "lucide-react";

import { api, paged, type Schema } from "@/api/client";
import { useAddress } from "@/kit/address";
import { AssetLink } from "@/kit/assets";
import { Select } from "@/kit/forms";
import { Card, Page } from "@/kit/Page";
import { Empty, LoadedList } from "@/kit/states";
import { type Column, Table } from "@/kit/Table";

import { Cell, JobLink } from "../cells";
import { Filters } from "../Filters";
import styles from "../operations.module.css";
import { GAP_KINDS } from "./kinds";

type Gap = Schema<"GapDetail"> & { place: number };

const nameOf = (kind: string) => GAP_KINDS[kind]?.name ?? kind;

const KIND_OPTIONS = { "": "All kinds", ...Object.fromEntries(Object.keys(GAP_KINDS).map((it) => [it, nameOf(it)])) };

const COLUMNS: Column<Gap>[] = [
  {
    name: "In",
    width: "32%",
    cell: ({ source, line }) => (
      <Cell note={`Line ${line} · ${source.namespace}`}>
        {source.kind === "job" ? <JobLink job={source} /> : source.name}
      </Cell>
    ),
  },
  { name: "What is missing", width: "38%", cell: ({ reason }) => <Cell>{reason}</Cell> },
  {
    name: "About",
    cell: ({ asset, column }) => <Cell>{asset ? <AssetLink asset={asset} column={column} /> : column}</Cell>,
  },
];

function ByKind({ gaps }: { gaps: Gap[] }) {
  const kinds = new Set([...Object.keys(GAP_KINDS), ...gaps.map(({ kind }) => kind)]);
  return [...kinds].map((kind) => {
    const rows = gaps.filter((gap) => gap.kind === kind);
    return (
      rows.length > 0 && (
        <Card key={kind} title={nameOf(kind)}>
          <p className={styles.remedy}>{GAP_KINDS[kind]?.remedy}</p>
          <Table label={nameOf(kind)} rows={rows} rowKey={(gap) => gap.place} columns={COLUMNS} />
        </Card>
      )
    );
  });
}

export default function Gaps() {
  const [address, setAddress] = useAddress();
  const query = { kind: address("kind"), namespace: address("namespace") };
  const gaps = api.useInfiniteQuery("get", "/api/v1/gaps", { params: { query } }, paged);
  const isFiltered = Boolean(query.kind ?? query.namespace);
  const empty = (
    <Card>
      <Empty icon={CircleCheck} title={isFiltered ? "No gap matches" : "No gaps"}>
        {!isFiltered && "All the SQL that you may see was traced in full."}
      </Empty>
    </Card>
  );
  return (
    <Page title="Gaps" about="SQL that could not be traced in full. Lineage and impact may be incomplete around it.">
      <Filters fields={{ namespace: "Namespace" }}>
        <Select
          label="Kind"
          options={KIND_OPTIONS}
          value={query.kind ?? ""}
          onChange={(event) => setAddress({ kind: event.target.value })}
        />
      </Filters>
      <LoadedList query={gaps} empty={empty}>
        {(rows) => <ByKind gaps={rows.map((gap, place) => ({ ...gap, place }))} />}
      </LoadedList>
    </Page>
  );
}
