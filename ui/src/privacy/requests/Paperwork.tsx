import { Link } from "react-router";

import { http } from "@/api/client";
import { FormButton } from "@/kit/Dialog";
import { count, date } from "@/kit/format";
import { Input, Select, TextArea, type Values } from "@/kit/forms";
import { Card, Facts } from "@/kit/Page";
import { Time } from "@/kit/text";

import styles from "../privacy.module.css";
import { Reveal } from "../Reveal";
import { type Request, requestPath, RIGHTS } from "../words";
import { Deadline } from "./Requests";

const HAPPENINGS = {
  opened: "opened it",
  verified: "checked their identity",
  approved: "approved the plan",
  extended: "extended the deadline",
  refused: "refused it",
  withdrawn: "withdrew it",
  told: "told",
  downloaded: "downloaded the export",
};

export function PaperworkButtons({ request }: { request: Request }) {
  const params = { path: { request_id: request.id } };
  const isUnapproved = request.stage === "unverified" || request.stage === "planned";
  const extend = (values: Values) =>
    http.POST("/api/v1/privacy/requests/{request_id}/extension", {
      params,
      body: { months: values.text("months") === "1" ? 1 : 2, reason: values.text("reason") },
    });
  const refuse = (values: Values) =>
    http.POST("/api/v1/privacy/requests/{request_id}/refusal", { params, body: { reason: values.text("reason") } });
  const withdraw = () => http.POST("/api/v1/privacy/requests/{request_id}/withdrawal", { params, body: {} });
  const tell = (values: Values) =>
    http.POST("/api/v1/privacy/requests/{request_id}/recipients", { params, body: { name: values.text("name") } });
  return (
    <>
      {request.open && !request.extended && (
        <FormButton label="Extend" title="Extend the deadline" action="Extend it" onSubmit={extend}>
          <Select name="months" label="By" options={{ 1: "One month", 2: "Two months" }} />
          <TextArea name="reason" label="Reason" hint="It can be extended once. Tell the person why." required />
        </FormButton>
      )}
      {isUnapproved && (
        <>
          <FormButton label="Refuse" title="Refuse the request" action="Refuse it" danger onSubmit={refuse}>
            <TextArea name="reason" label="Reason" hint="Tell the person why, and that they may complain." required />
          </FormButton>
          <FormButton label="Withdraw" title="Withdraw the request" action="Withdraw it" danger onSubmit={withdraw}>
            <p>It is closed, and the person's identifiers are destroyed.</p>
          </FormButton>
        </>
      )}
      {request.approval && request.right === "erasure" && (
        <FormButton label="A recipient was told" title="A recipient was told" action="Record it" onSubmit={tell}>
          <Input
            name="name"
            label="Recipient"
            hint="Someone outside to whom the data was disclosed (Article 19)."
            required
          />
        </FormButton>
      )}
    </>
  );
}

export function Particulars({ request }: { request: Request }) {
  const read = () =>
    http.GET("/api/v1/privacy/requests/{request_id}/identifiers", { params: { path: { request_id: request.id } } });
  const others = request.others.map((it) => (
    <div key={it.id}>
      <Link to={requestPath(it.id)}>{`${RIGHTS[it.right]} of ${date(it.received_at)}`}</Link>
    </div>
  ));
  return (
    <Card title="Request">
      <Facts
        facts={{
          Person: request.holds_identifiers ? <Reveal key={request.id} read={read} /> : "Only a keyed hash is left",
          Received: date(request.received_at),
          Due: <Deadline request={request} />,
          Plan: request.digest && <code>{request.digest}</code>,
          "Watched until": request.lookback_until && date(request.lookback_until),
          Reopened: request.reopenings > 0 && count(request.reopenings, "time"),
          "Their others": others.length > 0 && others,
        }}
      />
    </Card>
  );
}

export function History({ request }: { request: Request }) {
  return (
    <Card title="History">
      <ul className={`stack tight ${styles.plain}`}>
        {request.history.map(({ at, by, what, text, recipient }) => (
          <li key={`${at} ${what}`}>
            <strong>{by}</strong> {HAPPENINGS[what]} {recipient}{" "}
            <span className="muted small">
              <Time at={at} />
            </span>
            {text && <div className="muted">{text}</div>}
          </li>
        ))}
      </ul>
    </Card>
  );
}
