import type { ReactNode } from "react";

import { Card, Page, Tabs } from "@/kit/Page";

import { TextFilter } from "../parts/filters";

const TABS = [
  { to: "/glossary", name: "Terms" },
  { to: "/glossary/tags", name: "Tags" },
];

export function GlossaryFrame(props: { actions: ReactNode; findBy: string; children: ReactNode }) {
  return (
    <Page title="Glossary" about="What business terms mean, and the tags that data can carry." actions={props.actions}>
      <Tabs label="Glossary" tabs={TABS} />
      <div className="filters">
        <TextFilter name="q" label="Find" placeholder={props.findBy} size={32} />
      </div>
      <Card>{props.children}</Card>
    </Page>
  );
}
