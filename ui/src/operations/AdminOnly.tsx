import { Lock } from "lucide-react";
import { Outlet } from "react-router";

import { Title } from "@/kit/Page";
import { Empty } from "@/kit/states";
import { useCan } from "@/session/session";

export function AdminOnly() {
  if (useCan()("admin")) return <Outlet />;
  return (
    <Empty icon={Lock} title="Not allowed">
      <Title>Not allowed</Title>
      Only an administrator can see this page.
    </Empty>
  );
}
