import { Outlet } from "react-router";

import { Page, Tabs } from "@/kit/Page";

const TABS = [
  { to: "/retention", name: "Rules" },
  { to: "/retention/holds", name: "Legal holds" },
  { to: "/retention/backups", name: "Backups" },
];

export default function Frame() {
  return (
    <Page title="Retention" about="What must go after a time, what must stay, and what a restore could bring back.">
      <Tabs label="Retention" tabs={TABS} />
      <Outlet />
    </Page>
  );
}
