import { keepPreviousData } from "@tanstack/react-query";
import { KeyRound } from "lucide-react";
import { useLocation } from "react-router";

import { api, paged } from "@/api/client";
import { ChoiceFilter, ClearFilters, SwitchFilter, TextFilter } from "@/governance/parts/filters";
import { useAddress, useSettled } from "@/kit/address";
import { Card } from "@/kit/Page";
import { Empty, LoadedList } from "@/kit/states";

import { type Request, STATES } from "./request";
import { RequestTable } from "./RequestTable";

const FILTERS = ["state", "user", "emergency"];
const STATE_NAMES = Object.fromEntries(Object.entries(STATES).map(([state, { name }]) => [state, name]));
const NONE = { awaiting: "No request awaits you", mine: "You have asked for nothing", all: "No request yet" };

export default function Requests() {
  const [get] = useAddress();
  const tab = useLocation().pathname.split("/")[2];
  const view = tab === "mine" || tab === "all" ? tab : "awaiting";
  const query = {
    view,
    state: get("state") as Request["state"] | undefined,
    user: useSettled(get("user")?.trim(), 250) || undefined,
    emergency: get("emergency") ? true : undefined,
  } as const;
  const options = { ...paged, placeholderData: keepPreviousData };
  const requests = api.useInfiniteQuery("get", "/api/v1/access-requests", { params: { query } }, options);
  const empty = <Empty icon={KeyRound} title={FILTERS.some(get) ? "No request matches" : NONE[view]} />;
  return (
    <>
      {view !== "awaiting" && (
        <div className="filters">
          <ChoiceFilter name="state" label="State" options={{ "": "Any", ...STATE_NAMES }} />
          {view === "all" && <TextFilter name="user" label="User" placeholder="Their whole id" />}
          <SwitchFilter name="emergency" label="Only emergencies" />
          <ClearFilters names={FILTERS} />
        </div>
      )}
      <Card>
        <LoadedList query={requests} empty={empty}>
          {(rows) => <RequestTable requests={rows} />}
        </LoadedList>
      </Card>
    </>
  );
}
