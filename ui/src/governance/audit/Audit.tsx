import { keepPreviousData } from "@tanstack/react-query";
import { Download, Lock, ScrollText } from "lucide-react";
import { useState } from "react";
import { Link, useLocation } from "react-router";

import { api, paged } from "@/api/client";
import { useSettled } from "@/kit/address";
import { Card, Page } from "@/kit/Page";
import { Empty, LoadedList } from "@/kit/states";
import { type Column, Table } from "@/kit/Table";
import { useCan } from "@/session/session";

import { ClearFilters, TextFilter } from "../parts/filters";
import { Brief } from "../parts/text";
import { RecordButton } from "./RecordButton";
import { type Result, Verdict, VerifyButton } from "./verification";
import { ACTION_KINDS, actionInWords, type AuditRecord, subjectPath, summary, timeInUtc } from "./words";

const FILTERS = ["actor", "action", "subject", "since", "until"];
const DATE = { type: "date", min: "1970-01-01", max: "9999-01-01" };

function Subject({ record }: { record: AuditRecord }) {
  const [path, name, details] = [subjectPath(record), <Brief>{record.subject}</Brief>, summary(record)];
  return (
    <>
      {path ? <Link to={path}>{name}</Link> : name}
      {details && (
        <span className="small">
          <Brief muted>{details}</Brief>
        </span>
      )}
    </>
  );
}

const COLUMNS: Column<AuditRecord>[] = [
  { name: "Time (UTC)", width: "1%", cell: ({ at }) => <time dateTime={at}>{timeInUtc(at)}</time> },
  { name: "Who", width: "17%", cell: (it) => <Brief>{it.actor}</Brief> },
  { name: "Did", width: "19%", cell: (it) => <span title={it.action}>{actionInWords(it.action)}</span> },
  { name: "Subject", cell: (it) => <Subject record={it} /> },
  { name: "Record", kind: "actions", cell: (it) => <RecordButton record={it} /> },
];

function filtersIn(search: string): Record<string, string> {
  const given = [...new URLSearchParams(search)].map(([name, value]) => [name, value.trim()] as const);
  return Object.fromEntries(given.filter(([name, value]) => value && FILTERS.includes(name)));
}

function Export({ format, name }: { format: string; name: string }) {
  const parameters = new URLSearchParams({ ...filtersIn(useLocation().search), format });
  return (
    <a className="button" href={`/api/v1/audit/export?${parameters}`} download>
      <Download />
      Export {name}
    </a>
  );
}

function Records() {
  const query = filtersIn(useSettled(useLocation().search, 250));
  const records = api.useInfiniteQuery(
    "get",
    "/api/v1/audit",
    { params: { query: { ...query, limit: 50 } } },
    { ...paged, placeholderData: keepPreviousData },
  );
  const title = Object.keys(query).length > 0 ? "No record matches" : "Nothing has been recorded yet";
  return (
    <>
      <div className="filters">
        <TextFilter name="actor" label="Who" placeholder="A name or a token's id" />
        <TextFilter name="action" label="Action" placeholder="tag, or tag.set" list="actions" />
        <datalist id="actions">
          {ACTION_KINDS.map((kind) => (
            <option key={kind} value={kind} />
          ))}
        </datalist>
        <TextFilter name="subject" label="Subject" placeholder="Any part of a name" />
        <TextFilter name="since" label="From" {...DATE} />
        <TextFilter name="until" label="Before" {...DATE} />
        <ClearFilters names={FILTERS} />
      </div>
      <Card>
        <LoadedList query={records} empty={<Empty icon={ScrollText} title={title} />}>
          {(rows) => (
            <Table label="Records" rows={rows} rowKey={(it) => `${it.chain} ${it.number}`} columns={COLUMNS} />
          )}
        </LoadedList>
      </Card>
    </>
  );
}

export default function Audit() {
  const [result, setResult] = useState<Result>();
  if (!useCan()("admin")) {
    return (
      <Page title="Audit trail">
        <Empty icon={Lock} title="Only administrators may read the audit trail" />
      </Page>
    );
  }
  return (
    <Page
      title="Audit trail"
      about="Who changed what, and when. An export holds all that the filters match."
      actions={
        <>
          <Export format="csv" name="CSV" />
          <Export format="jsonl" name="JSON Lines" />
          <VerifyButton onResult={setResult} />
        </>
      }
    >
      <div role="status" hidden={!result}>
        {result && <Verdict result={result} />}
      </div>
      <Records />
    </Page>
  );
}
