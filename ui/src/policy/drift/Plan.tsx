import { ClipboardList } from "lucide-react";
import { useState } from "react";

import { api, http, type Schema } from "@/api/client";
import { Banner } from "@/kit/Badge";
import { Button } from "@/kit/Button";
import { Dialog, FormDialog } from "@/kit/Dialog";
import { count, sentence } from "@/kit/format";
import { Loaded } from "@/kit/states";
import { Code } from "@/kit/text";
import { Remarks } from "@/operations/Remarks";

import { paramsOf, script, type Sync } from "./sync";

type Plan = Schema<"GrantPlan">;

function Steps({ plan: { steps, obstacles, notes, policy_version } }: { plan: Plan }) {
  const others = [...new Set(steps.flatMap(({ affects }) => affects))];
  return (
    <>
      <p>
        {steps.length > 0
          ? `${count(steps.length, "step")} would bring the grants into line with`
          : "There is nothing to run for"}{" "}
        version {policy_version} of the policies.
      </p>
      {others.length > 0 && (
        <Banner tone="warn" title="It also affects roles that are not mapped:">
          {others.join(", ")}
        </Banner>
      )}
      {obstacles.length > 0 && (
        <Banner tone="warn" title="It cannot mend these:">
          <Remarks remarks={obstacles.map(({ role, name, reason }) => `${role} on ${name}: ${reason}`)} />
        </Banner>
      )}
      {steps.length > 0 && (
        <>
          <Remarks remarks={[...new Set(steps.map(({ purpose }) => sentence(purpose)))]} />
          <Code>{script(steps.map(({ sql }) => sql))}</Code>
        </>
      )}
      {notes.length > 0 && <Remarks remarks={notes.map(sentence)} />}
    </>
  );
}

function Review({ sync, onClose }: { sync: Sync; onClose: () => void }) {
  const params = paramsOf(sync);
  // What is applied must be what was read, so it is never fetched again behind the reader's back.
  const query = api.useQuery(
    "get",
    "/api/v1/sources/{name}/grants/plan",
    { params },
    { staleTime: "static", gcTime: 0 },
  );
  const dialog = { title: `Plan for ${sync.source}`, wide: true, onClose };
  const plan = query.data;
  if (!plan || sync.mode !== "drive") {
    return (
      <Dialog {...dialog}>
        <div className="stack">
          <Loaded query={query}>{(data) => <Steps plan={data} />}</Loaded>
          {Boolean(plan?.steps.length) && <p className="muted">Nothing is run until the mode is set to Drive.</p>}
        </div>
      </Dialog>
    );
  }
  const apply = () => http.POST("/api/v1/sources/{name}/grants/apply", { params, body: { digest: plan.digest } });
  const hasSteps = plan.steps.length > 0;
  return (
    <FormDialog
      {...dialog}
      action={hasSteps ? "Apply" : "Probe"}
      danger={hasSteps}
      done={hasSteps ? "The plan is applied" : undefined}
      onSubmit={apply}
    >
      <Steps plan={plan} />
    </FormDialog>
  );
}

export function PlanButton({ sync }: { sync: Sync }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button icon={ClipboardList} variant="primary" onClick={() => setOpen(true)}>
        {sync.mode === "drive" ? "Plan and apply" : "See the plan"}
      </Button>
      {isOpen && <Review sync={sync} onClose={() => setOpen(false)} />}
    </>
  );
}
