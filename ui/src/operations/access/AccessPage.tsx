import type { ReactNode } from "react";

import { Page, Tabs } from "@/kit/Page";

const TABS = [
  { to: "/tokens", name: "Tokens" },
  { to: "/tokens/users", name: "Users" },
];

export function AccessPage(props: { title: string; about: string; actions: ReactNode; children: ReactNode }) {
  return (
    <Page {...props}>
      <Tabs label="Access" tabs={TABS} />
      {props.children}
    </Page>
  );
}
