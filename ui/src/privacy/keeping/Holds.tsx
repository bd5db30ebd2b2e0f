import { Plus, Scale } from "lucide-react";

import { api, http, paged, type Schema } from "@/api/client";
import { SwitchFilter } from "@/governance/parts/filters";
import { useAddress } from "@/kit/address";
import { AssetPicker } from "@/kit/AssetPicker";
import { AssetLink } from "@/kit/assets";
import { Badge } from "@/kit/Badge";
import { FormButton } from "@/kit/Dialog";
import { capitalised, date } from "@/kit/format";
import { Input, type Values } from "@/kit/forms";
import { Card } from "@/kit/Page";
import { Tag } from "@/kit/signals";
import { Empty, LoadedList } from "@/kit/states";
import { Table } from "@/kit/Table";
import { useCan } from "@/session/session";

import { PersonFields, personIn } from "../PersonFields";
import { Reveal } from "../Reveal";

type Hold = Schema<"LegalHold">;

function NewHold() {
  const place = (values: Values) =>
    http.POST("/api/v1/privacy/holds", {
      body: {
        reason: values.text("reason"),
        identifiers: personIn(values),
        assets: values.list("asset"),
        tag: values.optional("tag"),
        until: values.optional("until"),
      },
    });
  return (
    <FormButton
      label="Place a hold"
      icon={Plus}
      variant="primary"
      title="Place a legal hold"
      action="Place it"
      onSubmit={place}
    >
      <Input
        name="reason"
        label="Reason"
        hint="Certificates quote it, so cite the matter and not the person."
        required
      />
      <p className="muted">On a person, an asset or a tag; or on a person's rows in one of those.</p>
      <PersonFields />
      {useCan()("read") && <AssetPicker name="asset" label="Asset" />}
      <Input name="tag" label="Tag" />
      <Input name="until" type="date" label="Until" hint="If left empty, until it is released." />
    </FormButton>
  );
}

function Held({ hold }: { hold: Hold }) {
  const read = () =>
    http.GET("/api/v1/privacy/holds/{hold_id}/identifiers", { params: { path: { hold_id: hold.id } } });
  return (
    <span className="row">
      {hold.identifier_kinds.length > 0 && (hold.state === "active" ? <Reveal read={read} /> : "A person")}
      {hold.assets.map((it) => (
        <AssetLink key={it.id} asset={it} />
      ))}
      {hold.hidden && <span className="muted">Assets that you may not see</span>}
      {hold.tag && <Tag name={hold.tag} />}
    </span>
  );
}

function Release({ hold }: { hold: Hold }) {
  const release = (values: Values) =>
    http.POST("/api/v1/privacy/holds/{hold_id}/release", {
      params: { path: { hold_id: hold.id } },
      body: { note: values.text("note") },
    });
  if (hold.state !== "active") return <Badge title={hold.note ?? undefined}>{capitalised(hold.state)}</Badge>;
  return (
    <FormButton label="Release" title="Release the hold" action="Release it" danger onSubmit={release}>
      <p>The erasures that it has put off go ahead at once.</p>
      <Input name="note" label="Why" required />
    </FormButton>
  );
}

export default function Holds() {
  const query = { all: Boolean(useAddress()[0]("all")) };
  const holds = api.useInfiniteQuery("get", "/api/v1/privacy/holds", { params: { query } }, paged);
  const empty = (
    <Empty icon={Scale} title="No legal holds">
      A hold keeps data from erasures and from retention rules.
    </Empty>
  );
  return (
    <>
      <div className="row spread">
        <SwitchFilter name="all" label="Ended ones too" />
        <NewHold />
      </div>
      <Card>
        <LoadedList query={holds} empty={empty}>
          {(rows) => (
            <Table
              label="Legal holds"
              rows={rows}
              rowKey={(it) => it.id}
              columns={[
                { name: "Reason", cell: (it) => it.reason },
                { name: "On", cell: (it) => <Held hold={it} /> },
                { name: "Placed", cell: (it) => `${date(it.placed_at)} by ${it.placed_by}` },
                { name: "Until", cell: (it, end = it.ended_at ?? it.until) => (end ? date(end) : "No end date") },
                { name: "Actions", kind: "actions", cell: (it) => <Release hold={it} /> },
              ]}
            />
          )}
        </LoadedList>
      </Card>
    </>
  );
}
