/** What stands between a request and its end, with the button that moves it on. */

import { RefreshCw } from "lucide-react";
import { useState } from "react";

import { cache } from "@/api/cache";
import { api, http } from "@/api/client";
import { Banner } from "@/kit/Badge";
import { Button } from "@/kit/Button";
import { FormButton, FormDialog } from "@/kit/Dialog";
import { count, dateTime, sentence } from "@/kit/format";
import { Checkbox, Input, type Values } from "@/kit/forms";

import { Download } from "../Download";
import styles from "../privacy.module.css";
import type { Request } from "../words";

const paramsOf = ({ id }: Request) => ({ path: { request_id: id } });

function Unverified({ request }: { request: Request }) {
  const verify = (values: Values) =>
    http.POST("/api/v1/privacy/requests/{request_id}/identity", {
      params: paramsOf(request),
      body: { how: values.text("how") },
    });
  const action = (
    <FormButton
      label="Record the check"
      variant="primary"
      title="Their identity"
      action="Record it, and plan"
      onSubmit={verify}
    >
      <Input name="how" label="How it was checked" placeholder="Such as: replied from the account's address" required />
    </FormButton>
  );
  return (
    <Banner tone="warn" title="Their identity has not been checked." action={action}>
      The plan is made once it has.
    </Banner>
  );
}

/** `request` is as it was when the dialog opened, so that a plan which changes meanwhile is not approved unseen. */
function Approval({ request, onClose }: { request: Request; onClose: () => void }) {
  const isErasure = request.right === "erasure";
  const changed = request.datasets.filter((it) => it.action === "delete" || it.action === "anonymise");
  const rows = changed.reduce((sum, it) => sum + (it.rows ?? 0), 0);
  const doubtful = request.datasets.filter((it) => it.review).length;
  async function approve(values: Values) {
    const body = { digest: request.digest ?? "", accept_review: values.checked("review") };
    try {
      await http.POST("/api/v1/privacy/requests/{request_id}/approval", { params: paramsOf(request), body });
    } catch (error) {
      void cache.invalidateQueries();
      throw error;
    }
  }
  return (
    <FormDialog
      title="Approve this plan"
      action={isErasure ? "Erase" : "Make the export"}
      danger={isErasure}
      onSubmit={approve}
      onClose={onClose}
    >
      <p>
        {isErasure
          ? `This erases ${count(rows, "row")} in ${count(changed.length, "dataset")}. It cannot be undone.`
          : `This exports their rows of ${count(request.datasets.length, "dataset")}.`}
        {isErasure && request.purge_now && " History is purged at once, which locks tables and ends time travel."}
      </p>
      {doubtful > 0 && (
        <Checkbox name="review" required label={`I have reviewed the ${count(doubtful, "marked dataset")}`} />
      )}
    </FormDialog>
  );
}

function Planned({ request }: { request: Request }) {
  const [approving, setApproving] = useState<Request>();
  const plan = api.useMutation("post", "/api/v1/privacy/requests/{request_id}/plan", {
    meta: { done: "The plan is up to date" },
  });
  const action = (
    <>
      <Button icon={RefreshCw} busy={plan.isPending} onClick={() => plan.mutate({ params: paramsOf(request) })}>
        Plan again
      </Button>
      {!request.cannot_approve && (
        <Button variant="primary" onClick={() => setApproving(request)}>
          Approve
        </Button>
      )}
    </>
  );
  return (
    <>
      <Banner tone="accent" title="Nothing has changed yet." action={action}>
        {request.cannot_approve ? sentence(request.cannot_approve) : "Review the plan below."}
      </Banner>
      {approving && <Approval request={approving} onClose={() => setApproving(undefined)} />}
    </>
  );
}

function Running({ request: { datasets } }: { request: Request }) {
  const done = datasets.filter((it) => it.state).length;
  const bar = <progress className={styles.progress} aria-label="Progress" value={done} max={datasets.length} />;
  return (
    <Banner tone="accent" title="Running." action={bar}>
      <span role="status">{`${done} of ${count(datasets.length, "dataset")} done.`}</span>
    </Banner>
  );
}

function Incomplete({ request }: { request: Request }) {
  const left = request.datasets.filter((it) => it.state !== "purged" && it.state !== "held").length;
  const resume = (values: Values) =>
    http.POST("/api/v1/privacy/requests/{request_id}/run", {
      params: paramsOf(request),
      body: { purge_now: values.checked("purge") },
    });
  const action = (
    <FormButton label="Try again" icon={RefreshCw} title="Try again" action="Try again" onSubmit={resume}>
      <p>This plans again, retries what is left, and examines every dataset.</p>
      <Checkbox name="purge" label="Purge history now, though that locks tables and ends time travel" />
    </FormButton>
  );
  return (
    <Banner tone="warn" title="The erasure is not complete." action={action}>
      {left > 0 ? `${count(left, "dataset is", "datasets are")} neither purged nor held.` : "The plan has gaps."}
    </Banner>
  );
}

function Exported({ request }: { request: Request }) {
  const isWhole = request.stage === "complete";
  const action = request.export && <Download path={`requests/${request.id}/export`}>Download the export</Download>;
  return (
    <Banner
      tone={isWhole ? "good" : "warn"}
      title={isWhole ? "The export is complete." : "The export is not complete."}
      action={action}
    >
      {request.export ? `It is destroyed on ${dateTime(request.export.expires_at)}.` : "It has expired."}
    </Banner>
  );
}

export function NextStep({ request }: { request: Request }) {
  const { stage } = request;
  if (stage === "refused" || stage === "withdrawn") return null;
  if (stage === "unverified") return <Unverified request={request} />;
  if (stage === "planned") return <Planned request={request} />;
  if (stage === "running") return <Running request={request} />;
  if (request.right === "access") return <Exported request={request} />;
  if (stage === "incomplete") return <Incomplete request={request} />;
  return (
    <Banner tone="good" title="The erasure is complete.">
      Every dataset is purged, or held for a legal reason.
    </Banner>
  );
}
