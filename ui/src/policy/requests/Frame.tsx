import { Siren } from "lucide-react";
import { Link, Outlet } from "react-router";

import { api } from "@/api/client";
import { Banner } from "@/kit/Badge";
import { count } from "@/kit/format";
import { Page, Tabs } from "@/kit/Page";
import { useCan, useViewer } from "@/session/session";

function Emergencies() {
  const query = { emergency: true, state: "approved" } as const;
  const found = api.useQuery("get", "/api/v1/access-requests", { params: { query } }).data;
  if (!found?.items.length) return null;
  const title = `${found.next ? "Over " : ""}${count(found.items.length, "emergency is", "emergencies are")} in force.`;
  return (
    <Banner tone="bad" icon={Siren} title={title}>
      <Link to="/requests/all?state=approved&emergency=true">See who declared what</Link>
    </Banner>
  );
}

export default function Frame() {
  const [can, user] = [useCan(), useViewer()?.user];
  const query = { view: "awaiting", limit: 99 } as const;
  const awaiting = api.useQuery("get", "/api/v1/access-requests", { params: { query } }).data;
  const tabs = [
    { to: "/requests", name: "Awaiting me", count: awaiting?.next ? undefined : awaiting?.items.length },
    ...(user ? [{ to: "/requests/mine", name: "Mine" }] : []),
    { to: "/requests/all", name: "All" },
    ...(can("privacy") ? [{ to: "/requests/reads", name: "Reads and denials" }] : []),
  ];
  return (
    <Page title="Access requests" about="Access for a limited time. Ask for it on the Access tab of an asset.">
      <Emergencies />
      <Tabs label="Access requests" tabs={tabs} />
      <Outlet />
    </Page>
  );
}
