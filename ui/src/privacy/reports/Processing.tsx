import { Pencil, Plus, Trash2 } from "lucide-react";

import { api, http, type Schema } from "@/api/client";
import { Banner } from "@/kit/Badge";
import { FormButton } from "@/kit/Dialog";
import { count } from "@/kit/format";
import { Input, Select, TextArea, type Values } from "@/kit/forms";
import { Card, Facts } from "@/kit/Page";
import { Empty, Loaded } from "@/kit/states";

import { Download } from "../Download";

type Activity = Schema<"ProcessingRecord">;

const ACTIVITY = "/api/v1/privacy/activities/{name}";
const BASES: Record<Activity["legal_basis"], string> = {
  consent: "Consent",
  contract: "A contract",
  legal_obligation: "A legal obligation",
  vital_interests: "Vital interests",
  public_task: "A public task",
  legitimate_interests: "Legitimate interests",
};

const linesOf = (values: Values, name: string) =>
  values
    .text(name)
    .split(/\s*\n\s*/)
    .filter(Boolean);

function bodyOf(values: Values, old?: Activity): Schema<"GivenActivity"> {
  const transfers = linesOf(values, "transfers").map((line) => line.split(":"));
  return {
    controller: values.text("controller"),
    officer: values.optional("officer"),
    purposes: linesOf(values, "purposes"),
    legal_basis: values.text("basis") as Activity["legal_basis"],
    data_subjects: linesOf(values, "subjects"),
    recipients: linesOf(values, "recipients"),
    transfers: transfers.map(([to = "", ...rest]) => ({ to: to.trim(), safeguards: rest.join(":").trim() })),
    security_measures: values.optional("security"),
    retention_note: values.optional("retention"),
    domains: values.list("domains"),
    tags: values.list("tags"),
    assets: old?.assets.map((it) => it.id),
  };
}

const transfersOf = (activity?: Activity) => activity?.transfers.map((it) => `${it.to}: ${it.safeguards}`) ?? [];

function ActivityForm({ old }: { old?: Activity }) {
  const save = (values: Values) =>
    http.PUT(ACTIVITY, { params: { path: { name: old?.name ?? values.text("name") } }, body: bodyOf(values, old) });
  const button = old
    ? { label: `Edit ${old.name}`, icon: Pencil, iconOnly: true }
    : ({ label: "New activity", icon: Plus, variant: "primary" } as const);
  const lines = { rows: 2, placeholder: "One on each line" };
  return (
    <FormButton {...button} title={old?.name ?? "New activity"} action="Save" wide onSubmit={save}>
      {!old && <Input name="name" label="Name" required />}
      <div className="halves">
        <Input name="controller" label="Controller, with contact details" defaultValue={old?.controller} required />
        <Input name="officer" label="Data protection officer" defaultValue={old?.officer ?? ""} />
        <TextArea name="purposes" label="Purposes" {...lines} defaultValue={old?.purposes.join("\n")} required />
        <TextArea name="subjects" label="Whose data" {...lines} defaultValue={old?.data_subjects.join("\n")} required />
        <TextArea name="recipients" label="Recipients" {...lines} defaultValue={old?.recipients.join("\n")} />
        <TextArea
          name="transfers"
          label="Transfers abroad"
          rows={2}
          placeholder="Country: safeguards"
          defaultValue={transfersOf(old).join("\n")}
        />
        <Input
          name="domains"
          label="Covers the domains"
          placeholder="Separated by commas"
          defaultValue={old?.domains.join(", ")}
        />
        <Input
          name="tags"
          label="Covers the tags"
          placeholder="Separated by commas"
          defaultValue={old?.tags.join(", ")}
        />
        <Select name="basis" label="Legal basis" options={BASES} defaultValue={old?.legal_basis} />
        <Input name="retention" label="Time limits that no rule enforces" defaultValue={old?.retention_note ?? ""} />
      </div>
      <Input name="security" label="Security measures" defaultValue={old?.security_measures ?? ""} />
    </FormButton>
  );
}

const systems = (found: Schema<"ProcessingSystem">[]) => found.map((it) => `${it.namespace} (${it.assets})`).join(", ");

function ActivityCard({ activity }: { activity: Activity }) {
  const { name, without_retention: unlimited } = activity;
  const remove = () => http.DELETE(ACTIVITY, { params: { path: { name } } });
  const retention = [
    ...activity.retention.map((it) => it.summary),
    activity.retention_note,
    unlimited && `${count(unlimited, "asset")} with no rule`,
  ];
  const actions = (
    <>
      <ActivityForm old={activity} />
      <FormButton
        label={`Remove ${name}`}
        icon={Trash2}
        iconOnly
        title={`Remove ${name}`}
        action="Remove it"
        danger
        onSubmit={remove}
      >
        <p>Its data then counts as not covered, unless another activity covers it.</p>
      </FormButton>
    </>
  );
  return (
    <Card title={name} actions={actions}>
      <Facts
        facts={{
          Controller: activity.controller,
          Officer: activity.officer,
          Purposes: activity.purposes.join("; "),
          "Legal basis": BASES[activity.legal_basis],
          "Whose data": activity.data_subjects.join("; "),
          "Kinds of data": activity.data_categories.join(", "),
          Systems: systems(activity.systems),
          "Flows on to": systems(activity.downstream),
          Recipients: activity.recipients.join("; "),
          Transfers: transfersOf(activity).join("; "),
          Retention: retention.filter(Boolean).join("; "),
          Security: activity.security_measures,
        }}
      />
    </Card>
  );
}

export default function Processing() {
  const report = api.useQuery("get", "/api/v1/privacy/reports/processing", { params: { query: { limit: 5 } } });
  return (
    <>
      <div className="row spread">
        <Download path="reports/processing?format=csv">Article 30 record as CSV</Download>
        <ActivityForm />
      </div>
      <Loaded query={report}>
        {({ activities, uncovered, uncovered_total: total }) => (
          <>
            {total > 0 && (
              <Banner tone="warn" title={`No activity covers ${count(total, "asset")} with personal data.`}>
                {uncovered.map((it) => it.name).join(", ")}
                {total > uncovered.length && ", and the others in the CSV"}
              </Banner>
            )}
            {activities.length === 0 && (
              <Empty title="No activities">Say why data is used, and the catalog fills in what and where.</Empty>
            )}
            {activities.map((it) => (
              <ActivityCard key={it.name} activity={it} />
            ))}
          </>
        )}
      </Loaded>
    </>
  );
}
