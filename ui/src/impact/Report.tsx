import { CircleCheck, CircleHelp, Download, Waypoints } from "lucide-react";
import { useMemo } from "react";
import { Link } from "react-router";

import type { Schema } from "@/api/client";
import { useAddress } from "@/kit/address";
import { lineagePath } from "@/kit/assets";
import { Banner } from "@/kit/Badge";
import { Button } from "@/kit/Button";
import { count, number } from "@/kit/format";
import { Card, Figure } from "@/kit/Page";
import { Empty } from "@/kit/states";
import { useCan } from "@/session/session";

import { type Change, inWords } from "./change";
import styles from "./impact.module.css";
import { Notify } from "./Notify";
import { Assets, Gaps, Jobs, Owners } from "./tables";
import { victimsOf } from "./victims";

type Impact = Schema<"Impact">;

const HIGHEST_LIMIT = 100_000;

export function Report({ impact, change }: { impact: Impact; change: Change }) {
  const victims = useMemo(() => victimsOf(impact.affected), [impact]);
  const mayNotify = useCan()("steward") && (victims.length > 0 || impact.hidden);
  const certain = victims.filter((it) => it.certain).length;
  const owners = new Set([...victims, ...impact.jobs].flatMap((it) => it.owners));
  const unowned = victims.filter((it) => it.owners.length === 0).length;
  const isWhole = !(impact.truncated || impact.hidden || impact.column_unseen || impact.gaps.length > 0);
  const reach = victims.length > 0 ? (impact.truncated ? "at least " : "") + count(victims.length, "asset") : undefined;
  const given = Object.entries(change).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return (
    <>
      <div className="row spread">
        <h2 className={styles.verdict} aria-live="polite">
          {inWords(impact)} affects {reach ?? "nothing that is known"}
        </h2>
        <div className="row">
          <Link className="button" to={lineagePath(change.id, change.column ? { column: change.column } : {})}>
            <Waypoints /> Show lineage
          </Link>
          <a className="button" href={`/api/v1/impact/export?${new URLSearchParams(given)}`} download>
            <Download /> Export CSV
          </a>
          {mayNotify && <Notify change={change} />}
        </div>
      </div>
      <Caveats impact={impact} limit={change.limit} />
      {victims.length > 0 ? (
        <>
          <div className="figures">
            <Figure name="Certain" tone={certain ? "bad" : undefined} note="Lineage shows that they use it">
              {number(certain)}
            </Figure>
            <Figure
              name="Possible"
              tone={victims.length > certain ? "warn" : undefined}
              note="Which columns they read is not known"
            >
              {number(victims.length - certain)}
            </Figure>
            <Figure name="Jobs" note="That write these assets">
              {number(impact.jobs.length)}
            </Figure>
            <Figure
              name="Owners"
              note={unowned ? `${count(unowned, "asset has", "assets have")} none` : "Every asset has one"}
            >
              {number(owners.size)}
            </Figure>
          </div>
          <Owners victims={victims} />
          <Assets victims={victims} />
        </>
      ) : (
        <Card>
          <Empty
            icon={isWhole ? CircleCheck : CircleHelp}
            title={isWhole ? "Nothing known would break" : "This cannot be called safe"}
          >
            {isWhole
              ? "No pipeline, query or dashboard that Dyeline has seen reads it."
              : "Nothing is listed, but the answer is incomplete."}
          </Empty>
        </Card>
      )}
      {impact.jobs.length > 0 && <Jobs jobs={impact.jobs} />}
      {impact.gaps.length > 0 && <Gaps gaps={impact.gaps} />}
    </>
  );
}

function Caveats({ impact, limit }: { impact: Impact; limit?: number }) {
  const [, change] = useAddress();
  const further = limit !== HIGHEST_LIMIT && (
    <Button onClick={() => change({ limit: String(HIGHEST_LIMIT) })}>Look further</Button>
  );
  return (
    <>
      {impact.truncated && (
        <Banner tone="warn" title="There is more than is listed." action={further}>
          The counts, the export and the owners to notify cover only what is nearest.
        </Banner>
      )}
      {impact.gaps.length > 0 && (
        <Banner tone="warn" title="Some SQL was not understood.">
          It may read this too, so more could break. See the <a href="#gaps">{count(impact.gaps.length, "gap")}</a>{" "}
          below.
        </Banner>
      )}
      {impact.hidden && (
        <Banner tone="warn" title="It also reaches what you may not see.">
          That is neither listed nor counted here.
        </Banner>
      )}
      {impact.column_unseen && (
        <Banner tone="warn" title="Check the column's spelling.">
          No schema of this asset is known, and nothing names that column.
        </Banner>
      )}
    </>
  );
}
