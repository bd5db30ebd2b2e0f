import { KeyRound } from "lucide-react";
import { useState } from "react";

import { api } from "@/api/client";
import { Banner } from "@/kit/Badge";
import { Button } from "@/kit/Button";
import { Card } from "@/kit/Page";
import { Code } from "@/kit/text";
import { useCan } from "@/session/session";

import { Choices } from "../Choices";
import { RECIPES, type Tool } from "./recipes";

const TOOLS = Object.keys(RECIPES) as Tool[];
const IS_LOCAL = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);

export function SendEvents() {
  const can = useCan();
  const [tool, setTool] = useState<Tool>("Airflow");
  const create = api.useMutation("post", "/api/v1/tokens");
  const { install, configure, outcome } = RECIPES[tool];
  const name = tool === "Anything else" ? "pipelines" : tool.toLowerCase();
  return (
    <Card title="Send events from a pipeline">
      <div className="stack">
        <div className="row spread">
          <Choices label="Tool" options={TOOLS.map((it) => [it, it])} value={tool} onChoose={setTool} />
          {can("admin") && !create.data && (
            <Button
              variant="primary"
              icon={KeyRound}
              busy={create.isPending}
              onClick={() => create.mutate({ body: { name, scopes: ["ingest"] } })}
            >
              Make a token and fill it in
            </Button>
          )}
        </div>
        {create.data && (
          <Banner tone="good" title={`The token “${create.data.name}” is filled in below.`}>
            It can only send lineage. Copy it now: it is not shown again.
          </Banner>
        )}
        <p>
          {install} {!can("admin") && "Ask an administrator for a token with the ingest scope."}
        </p>
        <Code>{configure(location.origin, create.data?.token ?? "YOUR_TOKEN")}</Code>
        <p className="muted">
          {outcome} {IS_LOCAL && "From a container or another machine, use an address that reaches this server."}
        </p>
      </div>
    </Card>
  );
}
