import { Send, Trash2 } from "lucide-react";

import { api, http, paged, type Schema } from "@/api/client";
import { Badge } from "@/kit/Badge";
import { Button } from "@/kit/Button";
import { FormButton } from "@/kit/Dialog";
import { count, number, sentence } from "@/kit/format";
import { Card, Page } from "@/kit/Page";
import { Empty, LoadedList } from "@/kit/states";
import { type Column, Table } from "@/kit/Table";
import { toast } from "@/kit/toasts";

import { Cell } from "../cells";
import { Lines } from "../Lines";
import { Deliveries } from "./Deliveries";
import { SetDestination } from "./SetDestination";

type Destination = Schema<"DestinationCard">;

function Actions({ destination }: { destination: Destination }) {
  const { name, failed = 0, pending = 0 } = destination;
  const call = { params: { path: { name } } };
  const test = api.useMutation("post", "/api/v1/destinations/{name}/test", {
    onSuccess: ({ delivered, error }) =>
      delivered
        ? toast(`The test message reached ${name}`)
        : toast(`The test message did not reach ${name}. ${sentence(error ?? "no reason was given")}`, "bad"),
  });
  const retry = api.useMutation("post", "/api/v1/destinations/{name}/retry", {
    onSuccess: ({ deliveries }) => toast(`Trying ${count(deliveries, "delivery", "deliveries")} again`),
  });
  const remove = () => http.DELETE("/api/v1/destinations/{name}", call);
  return (
    <>
      {failed + pending > 0 && (
        <Button busy={retry.isPending} onClick={() => retry.mutate(call)}>
          Retry
        </Button>
      )}
      <Button busy={test.isPending} onClick={() => test.mutate(call)}>
        Test
      </Button>
      <SetDestination old={destination} />
      <FormButton
        label={`Remove ${name}`}
        icon={Trash2}
        iconOnly
        title={`Remove ${name}?`}
        action="Remove"
        danger
        onSubmit={remove}
      >
        <p>The subscriptions that send to it are removed too, and so are the notices that wait for it.</p>
      </FormButton>
    </>
  );
}

function Backlog({ destination: { pending = 0, failed = 0 } }: { destination: Destination }) {
  return (
    <span className="row tight">
      {failed > 0 && <Badge tone="bad">{number(failed)} failed</Badge>}
      {pending > 0 && <Badge tone="warn">{number(pending)} waiting</Badge>}
      {failed + pending === 0 && "None"}
    </span>
  );
}

const COLUMNS: Column<Destination>[] = [
  { name: "Destination", cell: ({ name, service }) => <Cell note={service}>{name}</Cell> },
  { name: "For owners", cell: ({ owners }) => <Lines items={owners} /> },
  {
    name: "Who may subscribe it",
    cell: ({ users = [], groups = [] }) => <Lines items={[...users, ...groups]} otherwise="Every reader" />,
  },
  { name: "Undelivered", cell: (destination) => <Backlog destination={destination} /> },
  { name: "Actions", kind: "actions", cell: (destination) => <Actions destination={destination} /> },
];

export default function Destinations() {
  const params = { query: { limit: 1000 } };
  const destinations = api.useInfiniteQuery(
    "get",
    "/api/v1/destinations",
    { params },
    { ...paged, refetchInterval: 5000 },
  );
  const names = destinations.data?.pages.flatMap(({ items }) => items.map(({ name }) => name)) ?? [];
  const empty = (
    <Empty icon={Send} title="No destination yet">
      Notices show only in people’s inboxes. Add a webhook, a mailbox or a chat channel to send them further.
    </Empty>
  );
  return (
    <Page
      title="Destinations"
      about="Where notices of failed runs, schema changes and tasks can be sent."
      actions={<SetDestination taken={names} />}
    >
      <Card>
        <LoadedList query={destinations} empty={empty}>
          {(rows) => <Table label="Destinations" rows={rows} rowKey={(it) => it.name} columns={COLUMNS} />}
        </LoadedList>
      </Card>
      {names.length > 0 && <Deliveries />}
    </Page>
  );
}
