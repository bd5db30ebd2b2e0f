import { RadioTower } from "lucide-react";
import { useEffect, useState } from "react";
import { Link } from "react-router";

import { cache } from "@/api/cache";
import type { Schema } from "@/api/client";
import { Banner } from "@/kit/Badge";
import { count } from "@/kit/format";
import { useCan } from "@/session/session";

import { UploadFiles } from "./connect/UploadFiles";
import { Ways } from "./connect/Ways";
import { useStatus } from "./status";

function Arrivals({ status: { events, rejected } }: { status: Schema<"Status"> }) {
  const can = useCan();
  return (
    <div className="stack" aria-live="polite">
      {events === 0 ? (
        <Banner tone="accent" icon={RadioTower} title="Waiting for the first event.">
          This page changes by itself when it arrives.
        </Banner>
      ) : (
        <Banner tone="good" title={`Received ${count(events, "event")}.`}>
          The catalog opens as soon as one names a dataset that you may see.
        </Banner>
      )}
      {rejected > 0 && (
        <Banner tone="warn" title={`Rejected ${count(rejected, "event")}.`}>
          {can("admin") ? <Link to="/pipelines/rejected">See why</Link> : "An administrator can see why."}
        </Banner>
      )}
    </div>
  );
}

/** For an installation without assets. It refreshes the page around it whenever more events show. */
export function FirstPipeline() {
  const [isUploading, setUploading] = useState(false);
  const status = useStatus(1500).data;
  const shown = status && !isUploading ? status.events - status.pending : 0;
  useEffect(() => {
    if (shown > 0) void cache.invalidateQueries();
  }, [shown]);
  return (
    <div className="stack">
      <div>
        <h2>Connect your first pipeline</h2>
        <p className="muted">The catalog is empty. It fills itself from what your pipelines and databases say.</p>
      </div>
      {status && <Arrivals status={status} />}
      <Ways onUpload={() => setUploading(true)} />
      {isUploading && <UploadFiles onClose={() => setUploading(false)} />}
    </div>
  );
}
