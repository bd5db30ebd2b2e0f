import { CircleCheck } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";

import { api, type Schema } from "@/api/client";
import { searchPath } from "@/kit/assets";
import { Badge, Banner, type Tone } from "@/kit/Badge";
import { Button } from "@/kit/Button";
import { capitalised, count, number, sentence } from "@/kit/format";
import { Card, Facts } from "@/kit/Page";
import { Tag } from "@/kit/signals";
import { Empty, Loaded } from "@/kit/states";
import { type Column, Table } from "@/kit/Table";
import { Time } from "@/kit/text";

import { Cell } from "../cells";
import { Remarks } from "../Remarks";
import { hasResult, pace, ScanState } from "./scans";

type Scan = Schema<"Scan">;
type Difference = Scan["differences"][number];

const AT_ONCE = 50;

const OUTCOMES: Record<Difference["outcome"], { text: string; tone: Tone; why?: string }> = {
  healed: { text: "Catalog updated", tone: "good" },
  postdated: { text: "Catalog updated", tone: "warn", why: "An event dated in the future had to be outranked." },
  overtaken: { text: "Overtaken", tone: "neutral", why: "An event that came during the scan stands." },
  held: { text: "Held back", tone: "warn" },
  unhealed: { text: "Still differs", tone: "bad" },
};

const COLUMNS: Column<Difference>[] = [
  {
    name: "Dataset",
    width: "42%",
    cell: ({ name }) => (
      <Cell>
        <Link to={searchPath(name)}>{name}</Link>
      </Cell>
    ),
  },
  { name: "Difference", cell: ({ change, details }) => <Cell note={details.join("; ")}>{capitalised(change)}</Cell> },
  {
    name: "Outcome",
    cell: ({ outcome }) => (
      <Cell note={OUTCOMES[outcome].why}>
        <Badge tone={OUTCOMES[outcome].tone}>{OUTCOMES[outcome].text}</Badge>
      </Cell>
    ),
  },
];

function factsOf(scan: Scan) {
  const tags = Object.entries(scan.tagged).map(([tag, columns]) => (
    <Tag key={tag} name={tag} title={count(columns, "column")}>
      {columns > 1 && ` × ${number(columns)}`}
    </Tag>
  ));
  return {
    Read: `${count(scan.datasets, "dataset")} with ${count(scan.columns, "column")}; ${number(scan.sampled)} sampled`,
    // Before a source's first scan the catalog had no way to be right.
    Accuracy:
      scan.number > 1 &&
      scan.accuracy !== null &&
      `${Math.floor(scan.accuracy * 1000) / 10}% of the datasets were right in the catalog`,
    "Newly tagged": tags.length > 0 && <span className="row tight">{tags}</span>,
    "For review": scan.doubtful > 0 && <Link to="/findings">{count(scan.doubtful, "doubtful finding")}</Link>,
  };
}

function Differences({ scan }: { scan: Scan }) {
  const [shown, setShown] = useState(AT_ONCE);
  if (scan.differences.length === 0)
    return (
      <Empty icon={CircleCheck} title="No differences">
        The catalog agreed with all that was read.
      </Empty>
    );
  const rows = scan.differences.slice(0, shown);
  return (
    <>
      <Table label="Differences" rows={rows} rowKey={(it) => `${it.namespace} ${it.name}`} columns={COLUMNS} />
      {rows.length < scan.differences.length ? (
        <div className="more">
          <Button onClick={() => setShown(shown + 5 * AT_ONCE)}>Show more</Button>
        </div>
      ) : (
        scan.truncated && <p className="more muted">Only the first {number(rows.length)} differences were kept.</p>
      )}
    </>
  );
}

function Report({ scan }: { scan: Scan }) {
  const problems = scan.problems.map(({ name, reason }) => (name ? `${name}: ${reason}` : sentence(reason)));
  const started = (
    <>
      <Time at={scan.started_at} />, by {scan.by}
    </>
  );
  return (
    <>
      <Card title={`Scan ${scan.number}`} actions={<ScanState scan={scan} />}>
        <div className="stack">
          <Facts facts={{ Started: started, ...(hasResult(scan) && factsOf(scan)) }} />
          {scan.error && <Banner tone="bad">{sentence(scan.error)}</Banner>}
          {problems.length > 0 && (
            <Banner tone="warn" title="Not all could be read.">
              <Remarks remarks={problems} total={scan.problem_count} />
            </Banner>
          )}
        </div>
      </Card>
      {(hasResult(scan) || scan.differences.length > 0) && (
        <Card title="Differences from the catalog">
          <Differences key={scan.number} scan={scan} />
        </Card>
      )}
    </>
  );
}

export function ScanReport(path: { name: string; number: number }) {
  const scan = api.useQuery(
    "get",
    "/api/v1/sources/{name}/scans/{number}",
    { params: { path } },
    { refetchInterval: ({ state }) => state.data?.state === "running" && pace(true) },
  );
  return <Loaded query={scan}>{(found) => <Report scan={found} />}</Loaded>;
}
