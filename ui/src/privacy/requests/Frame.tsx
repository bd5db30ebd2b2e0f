import { Outlet } from "react-router";

import { Page, Tabs } from "@/kit/Page";

import { NewRequest } from "./NewRequest";

const TABS = [
  { to: "/privacy", name: "Requests" },
  { to: "/privacy/certificates", name: "Certificates" },
  { to: "/privacy/rules", name: "Rules" },
];

export default function Frame() {
  return (
    <Page
      title="Privacy requests"
      about="Erase a person from every copy, or hand them their data."
      actions={<NewRequest />}
    >
      <Tabs label="Privacy requests" tabs={TABS} />
      <Outlet />
    </Page>
  );
}
