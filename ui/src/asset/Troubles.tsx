/** What has gone wrong in an asset or upstream of it. */

import { Stethoscope } from "lucide-react";
import { useState } from "react";

import { api, type Schema } from "@/api/client";
import { AssetLink } from "@/kit/assets";
import { Badge, Banner } from "@/kit/Badge";
import { Button } from "@/kit/Button";
import { Dialog } from "@/kit/Dialog";
import { describe } from "@/kit/errors";
import { capitalised } from "@/kit/format";
import { Empty, Loaded } from "@/kit/states";
import { Table } from "@/kit/Table";
import { Nothing, Time } from "@/kit/text";

import type { Asset } from "./asset";
import { useFirst } from "./lists";
import { JobLink } from "./parts";

const TROUBLES = { failed: "Run failed", check_failed: "Check failed", late: "Late", schema_changed: "Schema changed" };

const useRootCause = ({ id }: Asset) => api.useQuery("get", "/api/v1/root-cause", { params: { query: { id } } });

export function LikeliestCause({ asset }: { asset: Asset }) {
  const { data, error } = useRootCause(asset);
  if (!data) return <p>{error ? `The cause could not be looked up. ${describe(error)}` : "Looking for the cause…"}</p>;
  if (!data.cause)
    return <p>No cause was found {data.truncated || data.hidden ? "in what could be searched" : "upstream"}.</p>;
  const { asset: at, summary, since, owners } = data.cause;
  return (
    <p>
      Likeliest cause:{" "}
      {at.id !== asset.id && (
        <>
          <AssetLink asset={at} />, as{" "}
        </>
      )}
      {summary} (<Time at={since} />
      ).{owners.length > 0 && ` Ask ${owners.join(", ")}.`}
    </p>
  );
}

function Found({ found }: { found: Schema<"RootCause"> }) {
  const [shown, more] = useFirst(found.troubles, 25);
  return (
    <div className="stack">
      {found.truncated && <Banner tone="warn">There is more upstream than could be searched.</Banner>}
      {found.hidden && <Banner tone="neutral">Some assets upstream are hidden from you.</Banner>}
      {shown.length === 0 ? (
        <Empty icon={Stethoscope} title="No trouble found">
          Nothing has failed, is late or has lately changed its schema, here or upstream.
        </Empty>
      ) : (
        <Table
          label="Troubles, the likeliest cause first"
          rows={shown}
          rowKey={(it) => shown.indexOf(it)}
          columns={[
            {
              name: "Asset",
              width: "36%",
              cell: (it) => (
                <>
                  <AssetLink asset={it.asset} />
                  <p className="muted small">{it.owners.join(", ")}</p>
                </>
              ),
            },
            {
              name: "Trouble",
              cell: (it) => (
                <>
                  <Badge tone="warn">{TROUBLES[it.trouble]}</Badge>
                  <p>{capitalised(it.summary)}</p>
                </>
              ),
            },
            { name: "Job", cell: (it) => (it.job ? <JobLink job={it.job} /> : <Nothing />) },
            { name: "Since", cell: (it) => <Time at={it.since} /> },
          ]}
        />
      )}
      {more}
    </div>
  );
}

function Search({ asset }: { asset: Asset }) {
  return <Loaded query={useRootCause(asset)}>{(found) => <Found found={found} />}</Loaded>;
}

/** The search walks all that is upstream, so a healthy asset's page leaves it until someone asks. */
export function Diagnose({ asset }: { asset: Asset }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button icon={Stethoscope} variant="quiet" onClick={() => setOpen(true)}>
        Diagnose
      </Button>
      {isOpen && (
        <Dialog title="Trouble here and upstream" wide onClose={() => setOpen(false)}>
          <Search asset={asset} />
        </Dialog>
      )}
    </>
  );
}
