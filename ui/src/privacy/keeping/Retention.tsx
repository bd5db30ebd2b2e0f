import { CalendarClock, Trash2 } from "lucide-react";

import { api, http, paged } from "@/api/client";
import { useAddress } from "@/kit/address";
import { Badge } from "@/kit/Badge";
import { Button } from "@/kit/Button";
import { FormButton } from "@/kit/Dialog";
import { ago, capitalised, sentence } from "@/kit/format";
import { Card } from "@/kit/Page";
import { Empty, LoadedList } from "@/kit/states";
import { Table } from "@/kit/Table";
import { Nothing } from "@/kit/text";
import { AssetLink } from "@/kit/assets";
import { Tag } from "@/kit/signals";

import { type Rule, RuleForm } from "./RuleForm";
import { RunReport } from "./RunReport";

const ENABLED = "/api/v1/privacy/retention/rules/{name}/enabled";
const RUNS = "/api/v1/privacy/retention/rules/{name}/runs";

function Actions({ rule, show }: { rule: Rule; show: (run: string | undefined) => void }) {
  const params = { path: { name: rule.name } };
  const rehearse = api.useMutation("post", RUNS, { onSuccess: ({ id }) => show(id) });
  const disable = api.useMutation("delete", ENABLED);
  const run = async () => show((await http.POST(RUNS, { params })).data?.id);
  const remove = () => http.DELETE("/api/v1/privacy/retention/rules/{name}", { params });
  const warning = <p>{sentence(rule.summary)} It cannot be undone.</p>;
  return (
    <>
      <Button
        busy={rehearse.isPending}
        onClick={() => rehearse.mutate({ params: { ...params, query: { dry_run: true } } })}
      >
        Dry run
      </Button>
      {rule.enabled ? (
        <>
          <FormButton label="Run" title={`Run ${rule.name} now`} action="Run it" danger onSubmit={run}>
            {warning}
          </FormButton>
          <Button busy={disable.isPending} onClick={() => disable.mutate({ params })}>
            Disable
          </Button>
        </>
      ) : (
        <FormButton
          label="Enable"
          title={`Enable ${rule.name}`}
          action="Enable it"
          danger
          onSubmit={() => http.PUT(ENABLED, { params })}
        >
          {warning}
          {rule.every_hours > 0 && <p>The first run begins at once.</p>}
        </FormButton>
      )}
      <RuleForm rule={rule} />
      <FormButton
        label={`Remove ${rule.name}`}
        icon={Trash2}
        iconOnly
        title={`Remove ${rule.name}`}
        action="Remove it"
        danger
        onSubmit={remove}
      >
        <p>Its data is then kept without a limit.</p>
      </FormButton>
    </>
  );
}

function Terms({ rule }: { rule: Rule }) {
  return (
    <div className="stack tight">
      <span className="row">
        <strong>{rule.name}</strong>
        {rule.tag && <Tag name={rule.tag} />}
        {rule.asset && <AssetLink asset={rule.asset} />}
      </span>
      <span className="muted small">{sentence(rule.summary)}</span>
    </div>
  );
}

export default function Retention() {
  const [get, change] = useAddress();
  const [shown, show] = [get("run"), (run?: string) => change({ run })];
  const rules = api.useInfiniteQuery(
    "get",
    "/api/v1/privacy/retention/rules",
    {},
    { ...paged, refetchInterval: 15_000 },
  );
  const empty = (
    <Empty icon={CalendarClock} title="No retention rules">
      A rule deletes or anonymises rows once they reach an age, wherever a tag is.
    </Empty>
  );
  const lastRun = ({ last_run: run }: Rule) =>
    run ? (
      <Button variant="quiet" onClick={() => show(run.id)}>
        {`${run.dry_run ? "Dry run" : capitalised(run.outcome)}, ${ago(run.started_at)}`}
      </Button>
    ) : (
      <Nothing />
    );
  return (
    <>
      <div className="row spread">
        <span className="muted">Legal holds are checked before each delete.</span>
        <RuleForm />
      </div>
      <Card>
        <LoadedList query={rules} empty={empty}>
          {(rows) => (
            <Table
              label="Retention rules"
              rows={rows}
              rowKey={(it) => it.name}
              columns={[
                { name: "Rule", cell: (it) => <Terms rule={it} /> },
                {
                  name: "Next run",
                  cell: (it) =>
                    !it.enabled ? <Badge>Disabled</Badge> : it.next_run_at ? ago(it.next_run_at) : "By hand",
                },
                { name: "Last run", cell: lastRun },
                { name: "Actions", kind: "actions", cell: (it) => <Actions rule={it} show={show} /> },
              ]}
            />
          )}
        </LoadedList>
      </Card>
      {shown && <RunReport id={shown} onClose={() => show()} />}
    </>
  );
}
