import { Outlet } from "react-router";

import { Page, Tabs } from "@/kit/Page";

const TABS = [
  { to: "/reports", name: "Personal data" },
  { to: "/reports/processing", name: "Records of processing" },
  { to: "/reports/health", name: "Health data" },
  { to: "/reports/provenance", name: "Provenance" },
];

export default function Frame() {
  return (
    <Page title="Reports" about="For privacy officers and auditors, drawn from the catalog as it stands.">
      <Tabs label="Reports" tabs={TABS} />
      <Outlet />
    </Page>
  );
}
