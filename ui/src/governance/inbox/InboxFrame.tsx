import type { ReactNode } from "react";

import { Page, Tabs } from "@/kit/Page";

import { Subscribe } from "./Subscribe";

const TABS = [
  { to: "/inbox", name: "Notices" },
  { to: "/inbox/subscriptions", name: "Subscriptions" },
];

export function InboxFrame({ children }: { children: ReactNode }) {
  return (
    <Page
      title="Inbox"
      about="What is addressed to you or your teams, and what you subscribed to."
      actions={<Subscribe />}
    >
      <Tabs label="Inbox" tabs={TABS} />
      {children}
    </Page>
  );
}
