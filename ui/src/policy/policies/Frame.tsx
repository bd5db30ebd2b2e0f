import { Plus } from "lucide-react";
import { Link, Outlet } from "react-router";

import { Page, Tabs } from "@/kit/Page";

const TABS = [
  { to: "/policies", name: "In force" },
  { to: "/policies/history", name: "History" },
  { to: "/policies/query", name: "Try a query" },
  { to: "/policies/exports", name: "Export" },
];

export default function Frame() {
  const add = (
    <Link className="button" data-variant="primary" to="/policies/edit">
      <Plus />
      New policy
    </Link>
  );
  return (
    <Page title="Policies" about="Who may read what. Whatever no policy permits is denied." actions={add}>
      <Tabs label="Policies" tabs={TABS} />
      <Outlet />
    </Page>
  );
}
