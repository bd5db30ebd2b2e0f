import { Archive, Columns3, KeyRound, Network, SearchX, Zap } from "lucide-react";
import { useDeferredValue, useMemo, useState } from "react";
import { Link } from "react-router";

import type { Schema } from "@/api/client";
import { impactPath, lineagePath } from "@/kit/assets";
import { Badge } from "@/kit/Badge";
import { classes, count, number } from "@/kit/format";
import { Input, Select } from "@/kit/forms";
import { Card } from "@/kit/Page";
import { Tag } from "@/kit/signals";
import { Empty } from "@/kit/states";
import { Nothing } from "@/kit/text";

import { type Asset, type Column, useAsset, useTagOrigins } from "../asset";
import styles from "../Asset.module.css";
import { Term } from "../editing/Terms";
import { useFirst } from "../lists";
import { OpenableTable } from "../OpenableTable";
import { PossiblySensitive } from "../parts";
import { StepLink } from "../TagOrigin";
import { useView } from "../view";
import { ColumnDetails } from "./ColumnDetails";
import { columnNamed, narrowed, viewNamed, VIEWS } from "./narrowing";

const VIEW_NAMES = Object.fromEntries(Object.entries(VIEWS).map(([view, { name }]) => [view, name]));

function Name({ name, isKey }: { name: string; isKey: boolean }) {
  const leaf = name.lastIndexOf(".") + 1;
  return (
    <>
      <code>
        <span className="muted">{name.slice(0, leaf)}</span>
        <strong>{name.slice(leaf)}</strong>
      </code>
      {isKey && <KeyRound role="img" aria-label="Primary key" />}
    </>
  );
}

function Labels({ column, origins }: { column: Column; origins: Schema<"TagStep">[] }) {
  const distinct = new Map(origins.map((it) => [`${it.asset?.id ?? ""} ${it.column ?? ""}`, it]));
  return (
    <>
      <div className={classes("row tight", styles.chips)}>
        {column.deprecation && (
          <Badge tone="warn" icon={Archive}>
            Deprecated
          </Badge>
        )}
        {column.tags.map((tag) => (
          <Tag key={tag} name={tag} inherited={column.inherited.includes(tag)} />
        ))}
        {column.possibly_sensitive && <PossiblySensitive />}
        {column.terms.map((term) => (
          <Term key={term.id} term={term} />
        ))}
      </div>
      {[...distinct].map(([key, step]) => (
        <p key={key} className="muted small">
          from <StepLink step={step} />
        </p>
      ))}
    </>
  );
}

function Links({ asset, name }: { asset: Asset; name: string }) {
  return [
    { label: `Lineage of ${name}`, to: lineagePath(asset.id, { column: name }), Icon: Network },
    { label: `Impact of changing ${name}`, to: impactPath(asset.id, name), Icon: Zap },
  ].map(({ label, to, Icon }) => (
    <Link key={to} className="button square" data-variant="quiet" to={to} aria-label={label} title={label}>
      <Icon />
    </Link>
  ));
}

function ColumnTable({ asset, columns }: { asset: Asset; columns: Column[] }) {
  const [get, change] = useView();
  const originOf = useTagOrigins(asset);
  const [first, more] = useFirst(columns, 100);
  const wanted = get("column");
  const open = wanted ? columnNamed(asset.columns, wanted) : undefined;
  // The open one is always drawn: it may be far down the list, or an edit may have taken it out of the view.
  const rows = open && !first.includes(open) ? [open, ...first] : first;
  const originsOf = (column: Column) => column.inherited.flatMap((tag) => originOf(tag, column)?.path[0] ?? []);
  if (rows.length === 0)
    return (
      <Card>
        <Empty icon={SearchX} title="No column matches" />
      </Card>
    );
  return (
    <Card>
      <OpenableTable
        label="Columns"
        rows={rows}
        rowKey={(it) => it.name}
        open={open?.name}
        onOpen={(column) => change({ column })}
        details={(column) => <ColumnDetails asset={asset} column={column} />}
        columns={[
          {
            name: "Name",
            width: "23%",
            cell: ({ name }) => <Name name={name} isKey={asset.primary_key.includes(name)} />,
          },
          {
            name: "Type",
            width: "14%",
            cell: ({ type }) => (type ? <code className={classes("muted", styles.brief)}>{type}</code> : <Nothing />),
          },
          {
            name: "Description",
            cell: ({ description }) =>
              description ? <span className={styles.brief}>{description}</span> : <Nothing />,
          },
          { name: "Tags and terms", width: "29%", cell: (it) => <Labels column={it} origins={originsOf(it)} /> },
          { name: "Links", kind: "actions", width: "90px", cell: ({ name }) => <Links asset={asset} name={name} /> },
        ]}
      />
      {more}
    </Card>
  );
}

export default function Columns() {
  const asset = useAsset();
  const [get, change] = useView();
  const [typed, setTyped] = useState<string>();
  const text = typed ?? get("q") ?? "";
  const [settled, view] = [useDeferredValue(text), viewNamed(get("show"))];
  const columns = useMemo(() => narrowed(asset.columns, settled, view), [asset.columns, settled, view]);
  if (asset.columns.length === 0)
    return (
      <Card>
        <Empty icon={Columns3} title="No columns are known">
          They show once a pipeline reports its schema, or its source is scanned.
        </Empty>
      </Card>
    );
  return (
    <>
      <div className="filters">
        <Input
          label="Filter"
          type="search"
          size={34}
          placeholder="Name, type, description, tag or term"
          value={text}
          onChange={(event) => {
            setTyped(event.target.value);
            change({ q: event.target.value, column: undefined });
          }}
          // The address lags behind the keys, so it rules only while nobody is typing.
          onBlur={() => setTyped(undefined)}
        />
        <Select
          label="Show"
          options={VIEW_NAMES}
          value={view}
          onChange={(event) => change({ show: event.target.value, column: undefined })}
        />
        <span className="muted" role="status" style={{ lineHeight: "32px" }}>
          {columns.length < asset.columns.length && `${number(columns.length)} of `}
          {count(asset.columns.length, "column")}
        </span>
      </div>
      <ColumnTable asset={asset} columns={columns} />
    </>
  );
}
