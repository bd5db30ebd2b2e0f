import type { ReactNode } from "react";

import { Page, Tabs } from "@/kit/Page";

const TABS = [
  { to: "/coverage", name: "Overview" },
  { to: "/coverage/domains", name: "Domains" },
  { to: "/coverage/teams", name: "Teams and people" },
];

export function CoverageFrame({ actions, children }: { actions?: ReactNode; children: ReactNode }) {
  return (
    <Page title="Coverage" about="How much of the catalog is looked after, and by whom." actions={actions}>
      <Tabs label="Coverage" tabs={TABS} />
      {children}
    </Page>
  );
}
