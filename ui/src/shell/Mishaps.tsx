import { SearchX } from "lucide-react";
import { Link, useRouteError } from "react-router";

import { Page } from "@/kit/Page";
import { Empty, Failed } from "@/kit/states";

export function NoSuchPage() {
  return (
    <Page title="No such page">
      <Empty icon={SearchX} title="Nothing has this address">
        <Link to="/">Search the catalog</Link>
      </Empty>
    </Page>
  );
}

/** Most often the server was upgraded, and the code of the page that was asked for is gone. */
export function Crashed() {
  return <Failed error={useRouteError()} retry={() => location.reload()} />;
}
