import { Outlet } from "react-router";

import { number } from "@/kit/format";
import { Figure, Page, Tabs } from "@/kit/Page";
import { Loaded } from "@/kit/states";
import { useCan } from "@/session/session";

import { useStatus } from "../status";

export default function Pipelines() {
  const can = useCan();
  const status = useStatus();
  const tabs = [
    { to: "/pipelines", name: "Producers" },
    { to: "/pipelines/jobs", name: "Jobs" },
    ...(can("admin") ? [{ to: "/pipelines/rejected", name: "Rejected events", count: status.data?.rejected }] : []),
    { to: "/pipelines/connect", name: "Connect a pipeline" },
  ];
  return (
    <Page title="Pipelines" about="What sends lineage to Dyeline, and whether it is getting through.">
      <Loaded query={status}>
        {({ events, pending, rejected }) => (
          <div className="figures">
            <Figure name="Events" note="Accepted so far">
              {number(events)}
            </Figure>
            <Figure name="Pending" note={pending ? "Stored, and soon to show" : "The catalog is up to date"}>
              {number(pending)}
            </Figure>
            <Figure name="Rejected" tone={rejected ? "bad" : undefined} note="Missing from the catalog">
              {number(rejected)}
            </Figure>
          </div>
        )}
      </Loaded>
      <Tabs label="Pipelines" tabs={tabs} />
      <Outlet />
    </Page>
  );
}
