import { SearchX } from "lucide-react";
import { Link, useParams } from "react-router";

import { api } from "@/api/client";
import { Banner } from "@/kit/Badge";
import { sentence } from "@/kit/format";
import { Card, Page } from "@/kit/Page";
import { Empty, Loaded } from "@/kit/states";

import { type Request, RIGHTS, StageBadge } from "../words";
import { CertificateLinks, hasCertificate } from "./Certificates";
import { Datasets } from "./Datasets";
import { NextStep } from "./NextStep";
import { History, PaperworkButtons, Particulars } from "./Paperwork";

function Shown({ request }: { request: Request }) {
  const about = (
    <>
      <StageBadge stage={request.stage} /> <Link to="/privacy">All requests</Link>
    </>
  );
  const actions = (
    <>
      <PaperworkButtons request={request} />
      {hasCertificate(request) && <CertificateLinks id={request.id} />}
    </>
  );
  return (
    <Page title={`${RIGHTS[request.right]} ${request.id.slice(0, 8)}`} about={about} actions={actions}>
      <NextStep request={request} />
      {request.gaps.length > 0 && (
        <Banner tone="warn" title="There may be other copies.">
          {request.gaps.map(sentence).join(" ")}
        </Banner>
      )}
      {request.left_out.length > 0 && (
        <Banner tone="neutral" title="Left out.">
          {request.left_out.map(sentence).join(" ")}
        </Banner>
      )}
      {request.datasets.length > 0 && <Datasets request={request} />}
      {request.datasets.length === 0 && request.digest && (
        <Card>
          <Empty icon={SearchX} title="The person was found in no dataset" />
        </Card>
      )}
      <div className="halves">
        <Particulars request={request} />
        <History request={request} />
      </div>
    </Page>
  );
}

export default function RequestPage() {
  const params = { path: { request_id: useParams().id ?? "" } };
  const request = api.useQuery(
    "get",
    "/api/v1/privacy/requests/{request_id}",
    { params },
    {
      staleTime: 0,
      refetchInterval: ({ state: { data } }) => (data?.working || data?.stage === "running" ? 700 : 15_000),
    },
  );
  return <Loaded query={request}>{(found) => <Shown request={found} />}</Loaded>;
}
