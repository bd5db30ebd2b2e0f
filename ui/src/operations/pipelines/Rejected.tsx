import { CircleCheck, Trash2 } from "lucide-react";
import { useState } from "react";

import { api, http, paged, type Schema } from "@/api/client";
import { Button } from "@/kit/Button";
import { FormButton } from "@/kit/Dialog";
import { Card } from "@/kit/Page";
import { Empty, LoadedList } from "@/kit/states";
import { type Column, Table } from "@/kit/Table";
import { Time } from "@/kit/text";

import { Cell } from "../cells";
import { RejectedEvent } from "./RejectedEvent";

function Discard({ id }: { id: string }) {
  const discard = () => http.DELETE("/api/v1/rejected/{rejection_id}", { params: { path: { rejection_id: id } } });
  return (
    <FormButton
      label="Discard"
      icon={Trash2}
      iconOnly
      title="Discard this event?"
      action="Discard"
      danger
      onSubmit={discard}
    >
      <p>It is deleted, and what it says never reaches the catalog.</p>
    </FormButton>
  );
}

export default function Rejected() {
  const [opened, setOpened] = useState<string>();
  const events = api.useInfiniteQuery("get", "/api/v1/rejected", {}, { ...paged, refetchInterval: 5000 });
  const columns: Column<Schema<"RejectedEvent">>[] = [
    { name: "Reason", width: "42%", cell: ({ reason }) => <Cell>{reason}</Cell> },
    { name: "Sent by", cell: ({ actor, origin }) => <Cell note={origin}>{actor}</Cell> },
    { name: "Received", cell: ({ received_at }) => <Time at={received_at} /> },
    { name: "Expires", cell: ({ expires_at }) => <Time at={expires_at} /> },
    {
      name: "Actions",
      kind: "actions",
      cell: ({ id }) => (
        <>
          <Button onClick={() => setOpened(id)}>Review</Button>
          <Discard id={id} />
        </>
      ),
    },
  ];
  const empty = (
    <Empty icon={CircleCheck} title="No rejected events">
      An event that cannot be read is kept here, so that it can be corrected and replayed.
    </Empty>
  );
  return (
    <>
      <Card>
        <LoadedList query={events} empty={empty}>
          {(rows) => <Table label="Rejected events" rows={rows} rowKey={(event) => event.id} columns={columns} />}
        </LoadedList>
      </Card>
      {opened && <RejectedEvent id={opened} onClose={() => setOpened(undefined)} />}
    </>
  );
}
