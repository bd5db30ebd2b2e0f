import { useMutation } from "@tanstack/react-query";
import { Play, SquareTerminal } from "lucide-react";

import { http, type Schema } from "@/api/client";
import { Banner } from "@/kit/Badge";
import { Button } from "@/kit/Button";
import { describe } from "@/kit/errors";
import { sentence } from "@/kit/format";
import { Input, TextArea, Values } from "@/kit/forms";
import { Card, Facts } from "@/kit/Page";
import { Empty } from "@/kit/states";
import { Code } from "@/kit/text";

import styles from "../policy.module.css";
import { UserField } from "../users";
import { EffectBadge, EFFECTS, PolicyNames } from "../verdicts";
import { NamespaceField } from "./NamespaceField";

const MEANINGS = { allow: "No mask is due.", mask: "The query below runs in its place.", deny: "" };

function Answer({ answer }: { answer: Schema<"Authorization"> }) {
  const { name, ...look } = EFFECTS[answer.effect];
  const masked = answer.masked.map(({ table, column, mask }) => (
    <div key={`${table} ${column}`}>
      <code>{`${table}.${column}`}</code> <EffectBadge effect="mask" mask={mask} />
    </div>
  ));
  const filtered = answer.row_filters.map(({ table, condition }) => (
    <div key={`${table} ${condition}`}>
      <code>{table}</code> <span className="muted">where</span> <code>{condition}</code>
    </div>
  ));
  const denied = answer.denied.map(({ table, column }) => (
    <div key={`${table} ${column}`} className="mono">{`${table}.${column}`}</div>
  ));
  return (
    <div className="stack">
      <Banner {...look} title={`${name}.`}>
        {answer.reason ? sentence(answer.reason) : MEANINGS[answer.effect]}
      </Banner>
      {answer.sql && <Code>{answer.sql}</Code>}
      <Facts
        facts={{
          Masked: masked.length > 0 && masked,
          Denied: denied.length > 0 && denied,
          Rows: filtered.length > 0 && filtered,
          Policies: answer.policies.length > 0 && <PolicyNames names={answer.policies} />,
          Version: answer.policy_version,
        }}
      />
    </div>
  );
}

async function authorize(values: Values) {
  const body = {
    user: values.text("user"),
    namespace: values.text("namespace"),
    dialect: values.optional("dialect"),
    purpose: values.optional("purpose"),
    sql: values.text("sql"),
  };
  return (await http.POST("/api/v1/sql/authorize", { body })).data;
}

export default function TryQuery() {
  const trial = useMutation({ mutationFn: authorize, meta: { inline: true, readOnly: true } });
  return (
    <div className="halves">
      <Card title="Query">
        <form
          className="stack"
          onSubmit={(event) => {
            event.preventDefault();
            trial.mutate(new Values(event.currentTarget));
          }}
        >
          <div className={styles.fields}>
            <UserField label="User" name="user" />
            <Input label="Purpose (optional)" name="purpose" />
            <NamespaceField required />
            <Input label="SQL dialect (optional)" name="dialect" />
          </div>
          <TextArea label="SQL" name="sql" className="mono" rows={8} required spellCheck={false} />
          <div className="row">
            <Button type="submit" variant="primary" icon={Play} busy={trial.isPending}>
              Try it
            </Button>
            <span className="muted small">Nothing is run, but the decision is recorded like any other.</span>
          </div>
        </form>
      </Card>
      <Card title="Decision">
        <div aria-live="polite">
          {trial.error && <Banner tone="bad">{describe(trial.error)}</Banner>}
          {trial.data && <Answer answer={trial.data} />}
          {!trial.error && !trial.data && (
            <Empty icon={SquareTerminal} title="No query tried yet">
              See whether a user may run it, and how it is rewritten for them.
            </Empty>
          )}
        </div>
      </Card>
    </div>
  );
}
