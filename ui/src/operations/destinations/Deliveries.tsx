import { api, paged, type Schema } from "@/api/client";
import { useAddress } from "@/kit/address";
import { Badge, type Tone } from "@/kit/Badge";
import { sentence } from "@/kit/format";
import { Card } from "@/kit/Page";
import { Empty, LoadedList } from "@/kit/states";
import { type Column, Table } from "@/kit/Table";
import { Time } from "@/kit/text";

import { Cell } from "../cells";
import { Choices } from "../Choices";

type Delivery = Schema<"DeliveryCard">;
type State = Delivery["state"];

const STATES: Record<State, [string, Tone]> = {
  failed: ["Failed", "bad"],
  pending: ["Waiting", "warn"],
  sent: ["Sent", "good"],
  withheld: ["Withheld", "neutral"],
};

const FILTERS: [State | "", string][] = [
  ["", "All"],
  ["failed", "Failed"],
  ["pending", "Waiting"],
];

const COLUMNS: Column<Delivery>[] = [
  { name: "Notice", cell: ({ kind, notice }) => <Cell note={`Number ${notice}`}>{kind}</Cell> },
  { name: "Destination", cell: ({ destination }) => <Cell>{destination}</Cell> },
  { name: "State", cell: ({ state }) => <Badge tone={STATES[state][1]}>{STATES[state][0]}</Badge> },
  { name: "Last error", cell: ({ error }) => <Cell>{error && sentence(error)}</Cell> },
  { name: "Next attempt", cell: ({ next_attempt_at }) => <Time at={next_attempt_at} /> },
  { name: "Attempts", kind: "number", cell: ({ attempts }) => attempts },
];

export function Deliveries() {
  const [address, setAddress] = useAddress();
  const state = FILTERS.find(([value]) => value === address("state"))?.[0] ?? "";
  const params = { query: { state: state || undefined, limit: 25 } };
  const deliveries = api.useInfiniteQuery("get", "/api/v1/deliveries", { params }, { ...paged, refetchInterval: 5000 });
  const filter = <Choices label="State" options={FILTERS} value={state} onChoose={(it) => setAddress({ state: it })} />;
  const empty = <Empty title={state ? `No ${STATES[state][0].toLowerCase()} deliveries` : "No notice has been sent"} />;
  return (
    <Card title="Deliveries" actions={filter}>
      <LoadedList query={deliveries} empty={empty}>
        {(rows) => <Table label="Deliveries" rows={rows} rowKey={(it) => it.number} columns={COLUMNS} />}
      </LoadedList>
    </Card>
  );
}
