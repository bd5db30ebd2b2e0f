import { Info } from "lucide-react";
import { useState } from "react";

import { http } from "@/api/client";
import { Brief } from "@/governance/parts/text";
import { AssetLink } from "@/kit/assets";
import { Button, IconButton } from "@/kit/Button";
import { Dialog, FormDialog } from "@/kit/Dialog";
import { capitalised } from "@/kit/format";
import { Input, Select, type Values } from "@/kit/forms";
import { Table } from "@/kit/Table";
import { Time } from "@/kit/text";
import { Cell } from "@/operations/cells";

import styles from "../policy.module.css";
import { span, spans } from "../spans";
import { Particulars } from "./Particulars";
import { type Request, REQUEST_LENGTHS, State } from "./request";

type Action = Request["actions"][number];

const DONE: Record<Action, string> = {
  approve: "Access is given",
  refuse: "The request is refused",
  withdraw: "The request is withdrawn",
  revoke: "The access has ended",
};

function Decide({ request, action, onClose }: { request: Request; action: Action; onClose: () => void }) {
  function send(values: Values) {
    const [params, note] = [{ path: { request_id: request.id } }, values.text("note")];
    if (action !== "approve")
      return http.POST(`/api/v1/access-requests/{request_id}/${action}`, { params, body: { note } });
    const body = { note, seconds: Number(values.text("seconds")) };
    return http.POST("/api/v1/access-requests/{request_id}/approve", { params, body });
  }
  const lengths = [...REQUEST_LENGTHS.filter((it) => it < request.seconds), request.seconds];
  return (
    <FormDialog
      wide
      title={`${capitalised(action)} the ${action === "revoke" ? "access" : "request"} of ${request.user}?`}
      action={capitalised(action)}
      done={DONE[action]}
      danger={action !== "approve"}
      onSubmit={send}
      onClose={onClose}
    >
      <Particulars request={request} />
      <div className={styles.fields}>
        <Input label="Note (optional)" name="note" maxLength={2000} />
        {action === "approve" && (
          <Select label="For" name="seconds" options={spans(lengths)} defaultValue={request.seconds} />
        )}
      </div>
    </FormDialog>
  );
}

function Actions({ request }: { request: Request }) {
  const [open, setOpen] = useState<Action | "details">();
  const onClose = () => setOpen(undefined);
  return (
    <>
      {request.actions.map((action) => (
        <Button key={action} onClick={() => setOpen(action)}>
          {capitalised(action)}
        </Button>
      ))}
      <IconButton icon={Info} label="Details" onClick={() => setOpen("details")} />
      {open === "details" ? (
        <Dialog wide title={`${request.emergency ? "Emergency" : "Request"} of ${request.user}`} onClose={onClose}>
          <div className="stack">
            <Particulars request={request} />
          </div>
        </Dialog>
      ) : (
        open && <Decide {...{ request, onClose }} action={open} />
      )}
    </>
  );
}

function Standing({ request }: { request: Request }) {
  const { state, until, emergency, seconds } = request;
  return (
    <div className={emergency && state === "approved" ? styles.urgent : undefined}>
      <State request={request} />
      <div className="muted small">
        {state === "pending" && `For ${span(seconds)}`}
        {until && (
          <>
            {state === "approved" ? "Ends" : "Ended"} <Time at={until} />
          </>
        )}
      </div>
    </div>
  );
}

function Subject({ request: { asset, columns }, namesAsset }: { request: Request; namesAsset: boolean }) {
  return (
    <>
      {namesAsset && <AssetLink asset={asset} />}
      <div className={namesAsset ? "small" : undefined}>
        <Brief muted={namesAsset}>{columns.join(", ") || "All columns"}</Brief>
      </div>
    </>
  );
}

export function RequestTable({ requests, namesAsset = true }: { requests: Request[]; namesAsset?: boolean }) {
  return (
    <Table
      label="Access requests"
      rows={requests}
      rowKey={(it) => it.id}
      columns={[
        { name: "Who", cell: (it) => <Cell note={<Time at={it.requested_at} />}>{it.user}</Cell> },
        { name: "What", width: "27%", cell: (it) => <Subject request={it} namesAsset={namesAsset} /> },
        { name: "Reason", width: "22%", cell: (it) => <Brief>{it.reason}</Brief> },
        { name: "State", cell: (it) => <Standing request={it} /> },
        { name: "Actions", kind: "actions", cell: (it) => <Actions request={it} /> },
      ]}
    />
  );
}
