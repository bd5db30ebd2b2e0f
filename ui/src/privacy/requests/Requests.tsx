import { UserX } from "lucide-react";
import { Link } from "react-router";

import { api, paged, type Schema } from "@/api/client";
import { ChoiceFilter } from "@/governance/parts/filters";
import { useAddress } from "@/kit/address";
import { Badge } from "@/kit/Badge";
import { ago, date } from "@/kit/format";
import { Card } from "@/kit/Page";
import { Empty, LoadedList } from "@/kit/states";
import { type Column, Table } from "@/kit/Table";

import { requestPath, RIGHTS, StageBadge } from "../words";

type RequestCard = Schema<"PrivacyRequestCard">;

export function Deadline({ request }: { request: RequestCard }) {
  return (
    <span className="row tight">
      {date(request.due_at)}
      {request.overdue ? (
        <Badge tone="bad">Overdue</Badge>
      ) : (
        request.open && <span className="muted">{ago(request.due_at)}</span>
      )}
      {request.extended && <Badge>Extended</Badge>}
    </span>
  );
}

export const NAME_AND_STAGE: Column<RequestCard>[] = [
  { name: "Request", cell: (it) => <Link to={requestPath(it.id)}>{`${RIGHTS[it.right]} ${it.id.slice(0, 8)}`}</Link> },
  { name: "Stage", cell: (it) => <StageBadge stage={it.stage} /> },
  { name: "Received", cell: (it) => date(it.received_at) },
];

export default function Requests() {
  const show = useAddress()[0]("show");
  const query = { open: show === "all" ? undefined : show !== "closed" };
  const requests = api.useInfiniteQuery(
    "get",
    "/api/v1/privacy/requests",
    { params: { query } },
    { ...paged, refetchInterval: 15_000 },
  );
  const empty = (
    <Empty icon={UserX} title={show ? "No requests" : "No open requests"}>
      A request finds a person in every copy, and changes nothing until its plan is approved.
    </Empty>
  );
  return (
    <>
      <div className="filters">
        <ChoiceFilter name="show" label="Show" options={{ "": "Open", closed: "Closed", all: "All" }} />
      </div>
      <Card>
        <LoadedList query={requests} empty={empty}>
          {(rows) => (
            <Table
              label="Requests, the nearest deadline first"
              rows={rows}
              rowKey={(it) => it.id}
              columns={[
                ...NAME_AND_STAGE,
                { name: "Due", cell: (it) => <Deadline request={it} /> },
                { name: "Opened by", cell: (it) => it.opened_by },
              ]}
            />
          )}
        </LoadedList>
      </Card>
    </>
  );
}
