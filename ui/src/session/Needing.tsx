import { Lock } from "lucide-react";
import { Outlet } from "react-router";

import { Title } from "@/kit/Page";
import { Empty } from "@/kit/states";

import { type Scope, useCan } from "./session";

/** Stands before pages whose every request would be refused. */
export function Needing({ scope }: { scope: Scope }) {
  if (useCan()(scope)) return <Outlet />;
  return (
    <Empty icon={Lock} title="Not allowed">
      <Title>Not allowed</Title>
      {scope === "admin" ? "Only an administrator can see this page." : `This page needs the scope ${scope}.`}
    </Empty>
  );
}

export const AdminOnly = () => <Needing scope="admin" />;
