import { ChartNoAxesColumn } from "lucide-react";
import { Link } from "react-router";

import { api, type Schema } from "@/api/client";
import { ago, count, date, number } from "@/kit/format";
import { Card, Figure } from "@/kit/Page";
import { Empty, Loaded } from "@/kit/states";
import { Table } from "@/kit/Table";
import { Code, Time } from "@/kit/text";

import { type Asset, columnPath, pathOf, useAsset } from "./asset";
import styles from "./Asset.module.css";
import { useFirst } from "./lists";
import { AssetList, JobLink, None } from "./parts";

type Use = Schema<"Usage">;

function HiddenConsumers({ asset }: { asset: Asset }) {
  const query = { id: asset.id, direction: "downstream", limit: 1000 } as const;
  const neighbours = api.useQuery("get", "/api/v1/neighbours", { params: { query } });
  return (
    <Card title="Hidden consumers">
      <Loaded query={neighbours}>
        {({ nodes, total }) => (
          <div className="stack tight">
            <p className="muted small">They query it again and again, yet no pipeline declares them.</p>
            <AssetList assets={nodes.filter(({ kind }) => kind === "consumer")} empty="None found." />
            {total > nodes.length && (
              <None>
                Only the first {number(nodes.length)} of its {number(total)} readers were searched.
              </None>
            )}
          </div>
        )}
      </Loaded>
    </Card>
  );
}

function Readers({ usage }: { usage: Use }) {
  const [rows, more] = useFirst(usage.readers, 10);
  return (
    rows.length > 0 && (
      <Card title="By reader">
        <Table
          label="Queries by reader"
          rows={rows}
          rowKey={(it) => it.name}
          columns={[
            { name: "Reader", cell: (it) => it.name },
            { name: "Queries", kind: "number", cell: (it) => number(it.calls) },
          ]}
        />
        {more}
      </Card>
    )
  );
}

function ByColumn({ asset, usage }: { asset: Asset; usage: Use }) {
  const [rows, more] = useFirst(usage.columns, 15);
  const share = (calls: number) => (
    <span className={styles.share} style={{ width: `${(100 * calls) / usage.calls}%` }} />
  );
  return (
    <Card title="By column">
      <Table
        label="Queries by column"
        rows={rows}
        rowKey={(it) => it.name}
        columns={[
          {
            name: "Column",
            cell: ({ name }) => (
              <Link className="mono" to={columnPath(asset.id, name)}>
                {name}
              </Link>
            ),
          },
          { name: "Share", width: "25%", cell: (it) => share(it.calls) },
          { name: "Queries", kind: "number", cell: (it) => number(it.calls) },
          { name: "Last read", cell: (it) => (it.last_at ? <Time at={it.last_at} /> : <None>never</None>) },
        ]}
      />
      {more}
    </Card>
  );
}

function Queried({ asset, usage }: { asset: Asset; usage: Use }) {
  const unread = usage.columns.filter(({ calls }) => calls === 0).length;
  return (
    <>
      <div className="figures">
        <Figure name="Queries" note={usage.first_at && `since ${date(usage.first_at)}`}>
          {number(usage.calls)}
        </Figure>
        <Figure name="Readers">{number(usage.readers.length)}</Figure>
        <Figure name="Columns never read" note={`of ${number(usage.columns.length)}`}>
          {number(unread)}
        </Figure>
        {usage.last_at && <Figure name="Last query">{ago(usage.last_at)}</Figure>}
      </div>
      <div className="halves">
        <div className="stack">
          <HiddenConsumers asset={asset} />
          <Readers usage={usage} />
        </div>
        {usage.columns.length > 0 && <ByColumn asset={asset} usage={usage} />}
      </div>
      {usage.queries.length > 0 && (
        <Card title="Most frequent queries">
          <ul className={styles.list}>
            {usage.queries.map(({ reader, calls, last_at, sql }, place) => (
              <li key={place} className="stack tight">
                <span className="muted small">
                  {reader} · {count(calls, "time")} · <Time at={last_at} />
                </span>
                {sql ? <Code>{sql}</Code> : <None>Its text is not shown.</None>}
              </li>
            ))}
          </ul>
        </Card>
      )}
    </>
  );
}

export default function Usage() {
  const asset = useAsset();
  const query = api.useQuery("get", "/api/v1/assets/{asset_id}/usage", { params: { path: pathOf(asset) } });
  const unused = (
    <Card>
      <Empty icon={ChartNoAxesColumn} title="No queries have been seen">
        Read a query log with <code>dyeline ingest</code> to see who queries it, which columns they use, and the
        consumers that no pipeline declares.
      </Empty>
    </Card>
  );
  return (
    <>
      {asset.consumers.length > 0 && (
        <Card title="Consumer groups">
          <Table
            label="Consumer groups"
            rows={asset.consumers}
            rowKey={(it) => it.group + it.job.id}
            columns={[
              { name: "Group", cell: (it) => it.group },
              { name: "Job", cell: (it) => <JobLink job={it.job} /> },
            ]}
          />
        </Card>
      )}
      <Loaded query={query}>{(usage) => (usage.calls > 0 ? <Queried asset={asset} usage={usage} /> : unused)}</Loaded>
    </>
  );
}
