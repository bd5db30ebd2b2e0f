import { Boxes, ChartNoAxesColumn } from "lucide-react";
import { Link } from "react-router";

import { api, type Schema } from "@/api/client";
import { count, number } from "@/kit/format";
import { Card } from "@/kit/Page";
import { Empty, Loaded } from "@/kit/states";
import { Table } from "@/kit/Table";

import { Few } from "../parts/Few";
import { Brief } from "../parts/text";
import { CoverageFrame } from "./CoverageFrame";
import { type Counts, liveAssetsPath, type Measure, MEASURES, percentage } from "./measures";
import styles from "./Overview.module.css";

interface Measured {
  counts: Counts;
  measure: Measure;
}

function Bar({ part, whole }: { part: number; whole: number }) {
  return (
    <span className={styles.bar} data-tone={part === whole ? "good" : "accent"}>
      <span style={{ width: `${(100 * part) / (whole || 1)}%` }} />
    </span>
  );
}

function Headline({ counts, measure }: Measured) {
  const [part, whole] = [counts[measure.part], counts[measure.whole]];
  return (
    <div className={`card figure ${styles.measure}`} role="group" aria-label={measure.name}>
      <span className="muted">{measure.name}</span>
      <strong>{whole ? percentage(part, whole) : "–"}</strong>
      <Bar part={part} whole={whole} />
      <span className="muted">
        {number(part)} of {measure.whole === "with_sla" ? `${number(whole)} with an SLA` : number(whole)}
      </span>
      {part < whole && (
        <Link to={liveAssetsPath(measure.search)}>
          {number(whole - part)} {measure.rest}
        </Link>
      )}
      {whole < counts.assets && (
        <Link to={liveAssetsPath("-has:sla")}>{number(counts.assets - whole)} without an SLA</Link>
      )}
      {measure.part === "certified" && counts.lapsed > 0 && (
        <Link to={liveAssetsPath("is:lapsed")}>{number(counts.lapsed)} lapsed</Link>
      )}
    </div>
  );
}

function Share({ counts, measure }: Measured) {
  const [part, whole] = [counts[measure.part], counts[measure.whole]];
  if (whole === 0) return <span className="muted">{counts.assets ? "No SLA" : "–"}</span>;
  return (
    <div className={styles.share}>
      <div>
        {percentage(part, whole)}
        {part < whole && (
          <Link className="small" to={liveAssetsPath(measure.search, counts.domain)}>
            {number(whole - part)} to go
            <span className="unseen">
              : {measure.rest} in {counts.domain}
            </span>
          </Link>
        )}
      </div>
      <Bar part={part} whole={whole} />
    </div>
  );
}

/** Asked for, not subtracted: an asset keeps the name of a domain that was removed. */
function Undomained() {
  const query = { q: "state:live -has:domain", limit: 1 };
  const total = api.useQuery("get", "/api/v1/search", { params: { query } }).data?.total ?? 0;
  return total > 0 && <Link to={liveAssetsPath("-has:domain")}>{count(total, "asset")} in no domain</Link>;
}

function ByDomain({ domains }: Pick<Schema<"Coverage">, "domains">) {
  return (
    <Card title="By domain" actions={<Undomained />}>
      {domains.length === 0 ? (
        <Empty icon={Boxes} title="No domains yet">
          <Link to="/coverage/domains">Domains</Link> divide the catalog by the part of the business that answers for
          it.
        </Empty>
      ) : (
        <Few of={domains}>
          {(rows) => (
            <Table
              label="Coverage by domain"
              rows={rows}
              rowKey={(it) => it.domain}
              columns={[
                {
                  name: "Domain",
                  cell: ({ domain }) => (
                    <Link to={liveAssetsPath("", domain)}>
                      <Brief>{domain}</Brief>
                    </Link>
                  ),
                },
                { name: "Assets", kind: "number", cell: (it) => number(it.assets) },
                ...MEASURES.map((measure) => ({
                  name: measure.name,
                  width: "15%",
                  cell: (counts: Counts) => <Share counts={counts} measure={measure} />,
                })),
              ]}
            />
          )}
        </Few>
      )}
    </Card>
  );
}

export default function Overview() {
  return (
    <CoverageFrame>
      <Loaded query={api.useQuery("get", "/api/v1/coverage")}>
        {(coverage) =>
          coverage.assets === 0 ? (
            <Card>
              <Empty icon={ChartNoAxesColumn} title="Nothing to count yet">
                Figures appear once a pipeline or a scan has told Dyeline of an asset that you may see.
              </Empty>
            </Card>
          ) : (
            <>
              <div className="figures">
                {MEASURES.map((measure) => (
                  <Headline key={measure.name} counts={coverage} measure={measure} />
                ))}
              </div>
              <ByDomain domains={coverage.domains} />
            </>
          )
        }
      </Loaded>
    </CoverageFrame>
  );
}
