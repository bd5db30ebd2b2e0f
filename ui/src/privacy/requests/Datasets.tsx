import { useState } from "react";
import { Link } from "react-router";

import { api, http, type Schema } from "@/api/client";
import { taskPath } from "@/governance/parts/paths";
import { AssetLink } from "@/kit/assets";
import { Badge } from "@/kit/Badge";
import { Button } from "@/kit/Button";
import { Dialog, FormButton } from "@/kit/Dialog";
import { count, date, sentence } from "@/kit/format";
import { Card, Facts } from "@/kit/Page";
import { Table } from "@/kit/Table";
import { Nothing, Time } from "@/kit/text";

import styles from "../privacy.module.css";
import { type Dataset, type Request, StateBadge } from "../words";
import { cardOf, MOST_DRAWN, PlanDrawing, planInWords } from "./PlanDrawing";

const lines = (texts: string[]) =>
  texts.length > 0 && (
    <ul className={styles.plain}>
      {texts.map((text) => (
        <li key={text}>{sentence(text)}</li>
      ))}
    </ul>
  );

function State({ dataset: { state, until, reason, review } }: { dataset: Dataset }) {
  const note = state ? reason : (review ?? reason);
  if (!state && !note) return <Nothing />;
  return (
    <div className="stack tight">
      <span className="row tight">
        {state ? <StateBadge state={state} /> : review && <Badge tone="warn">Needs review</Badge>}
        {until && `until ${date(until)}`}
      </span>
      {note && <span className="muted small">{sentence(note)}</span>}
    </div>
  );
}

function StepActions({ request, step }: { request: string; step: Schema<"ErasureStep"> }) {
  const params = { path: { request_id: request, asset_id: step.asset } };
  const rows = step.rows_to_approve;
  if (rows !== null) {
    const approve = () =>
      http.POST("/api/v1/privacy/requests/{request_id}/steps/{asset_id}/approval", { params, body: { rows } });
    return (
      <FormButton label="Review" title="More rows than were approved" action="Erase them" danger onSubmit={approve}>
        <p>{`${count(rows, "row")} of ${step.name} match now. If they are all this person's, go on. It cannot be undone.`}</p>
      </FormButton>
    );
  }
  if (step.attested_at || (step.state !== "manual" && step.state !== "not_covered")) return null;
  const attest = () => http.POST("/api/v1/privacy/requests/{request_id}/steps/{asset_id}/attestation", { params });
  return (
    <FormButton label="Done by hand" title={`${step.name} was erased by hand`} action="Record it" onSubmit={attest}>
      <p>The certificate will say so. It will not say purged, since Dyeline has not seen that.</p>
    </FormButton>
  );
}

function Details({ dataset, step, onClose }: { dataset: Dataset; step?: Schema<"ErasureStep">; onClose: () => void }) {
  return (
    <Dialog title={cardOf(dataset).name} onClose={onClose}>
      <Facts
        facts={{
          In: dataset.asset?.namespace,
          "Found by": dataset.found_by,
          Blanks: dataset.columns.join(", "),
          Mentions: dataset.mentions > 0 && `${count(dataset.mentions, "row")} of others lose only their reference`,
          State: <State dataset={dataset} />,
          Erased: dataset.erased_at && <Time at={dataset.erased_at} />,
          Verified: dataset.verified_at && <Time at={dataset.verified_at} />,
          Examined: lines(dataset.examined),
          "Not examined": lines(dataset.unexamined),
          Task: step?.task && <Link to={taskPath(step.task)}>For its owner</Link>,
        }}
      />
    </Dialog>
  );
}

export function Datasets({ request }: { request: Request }) {
  const { id, datasets, right } = request;
  const [chosen, choose] = useState<string>();
  const run = api.useQuery(
    "get",
    "/api/v1/privacy/requests/{request_id}/run",
    { params: { path: { request_id: id } } },
    { enabled: right === "erasure" && request.stage === "incomplete", staleTime: 0, refetchInterval: 5000 },
  );
  const steps = new Map(run.isEnabled ? run.data?.steps.map((it) => [it.asset, it]) : []);
  const open = datasets.find((it) => it.id === chosen);
  const actions = (it: Dataset, step = steps.get(it.id)) => (
    <>
      {step && <StepActions request={id} step={step} />}
      <Button variant="quiet" aria-label={`Details of ${cardOf(it).name}`} onClick={() => choose(it.id)}>
        Details
      </Button>
    </>
  );
  return (
    <>
      <PlanDrawing request={request} onChoose={choose} />
      {datasets.length > MOST_DRAWN && (
        <p className="muted">The first {MOST_DRAWN} are drawn. The table has them all.</p>
      )}
      <Card>
        <Table
          label="Datasets"
          rows={datasets}
          rowKey={(it) => it.id}
          columns={[
            {
              name: "Dataset",
              cell: (it) => (
                <div className="stack tight">
                  {it.asset ? <AssetLink asset={it.asset} /> : cardOf(it).name}
                  <span className="muted small">{it.found_by}</span>
                </div>
              ),
            },
            { name: "Plan", width: "150px", cell: (it) => planInWords(it, right) },
            { name: "State", width: "30%", cell: (it) => <State dataset={it} /> },
            { name: "Actions", kind: "actions", cell: (it) => actions(it) },
          ]}
        />
      </Card>
      {open && <Details dataset={open} step={steps.get(open.id)} onClose={() => choose(undefined)} />}
    </>
  );
}
