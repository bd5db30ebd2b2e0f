import { Code, History, ListPlus, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";

import { api, type Schema } from "@/api/client";
import { useAddress } from "@/kit/address";
import { Button } from "@/kit/Button";
import { Input } from "@/kit/forms";
import { Card, Page } from "@/kit/Page";
import { Loaded } from "@/kit/states";
import { Time } from "@/kit/text";

import { historyPath } from "../paths";
import styles from "../policy.module.css";
import { Change } from "./Change";
import { useDraft } from "./draft";
import { Editor, useValidation } from "./Editor";
import { Language } from "./Language";
import { Leaving } from "./Leaving";
import { BLANK } from "./rule";
import { Breadth, RuleForm } from "./RuleForm";

type Policy = Schema<"PolicyDetail">;

function Writer({ draft }: { draft: ReturnType<typeof useDraft> }) {
  if (!draft.rule) return <Language />;
  const discard = (
    <Button variant="quiet" onClick={() => draft.setRule(undefined)}>
      Discard the rule
    </Button>
  );
  return (
    <Card title="Rule" actions={discard}>
      <RuleForm rule={draft.rule} onChange={draft.setRule} />
    </Card>
  );
}

function Editing({ stored }: { stored?: Policy }) {
  // As it was when the editing began, so that another's change meanwhile is noticed.
  const [policy] = useState(stored);
  const [name, setName] = useState(policy?.name ?? "");
  const [change, setChange] = useState<{ text: string | null }>();
  const draft = useDraft(policy?.text ?? "", policy ? undefined : BLANK);
  const [firstText] = useState(draft.text);
  const validation = useValidation(draft.text);
  const isChanged = draft.text !== firstText;
  const actions = (
    <>
      {policy && (
        <>
          <Link className="button" to={historyPath(policy.name)}>
            <History />
            History
          </Link>
          <Button icon={Trash2} onClick={() => setChange({ text: null })}>
            Remove
          </Button>
        </>
      )}
      <Button
        type="submit"
        form="policy"
        variant="primary"
        disabled={validation.problems.length > 0 || draft.text === policy?.text}
      >
        Review and save
      </Button>
    </>
  );
  const about = policy ? (
    <>
      Changed by {policy.changed_by} <Time at={policy.changed_at} />, in version {policy.version}.
    </>
  ) : (
    "Fill in a rule, or write Cedar yourself. You see who gains and loses access before it is saved."
  );
  const switcher = draft.rule ? (
    <Button icon={Code} onClick={draft.keepRule}>
      Edit as text
    </Button>
  ) : (
    <Button icon={ListPlus} onClick={() => draft.setRule(BLANK)}>
      Add a rule
    </Button>
  );
  return (
    <Page title={policy?.name ?? "New policy"} about={about} actions={actions}>
      <div className={draft.rule ? "halves" : `halves ${styles.writing}`}>
        <Card title="Policy" actions={switcher}>
          <form
            id="policy"
            className="stack"
            onSubmit={(event) => {
              event.preventDefault();
              setChange({ text: draft.text });
            }}
          >
            {!policy && <NameField name={name} onChange={setName} />}
            <Editor text={draft.text} validation={validation} onChange={draft.rule ? undefined : draft.setTyped} />
            {draft.rule && <Breadth rule={draft.rule} />}
          </form>
        </Card>
        <Writer draft={draft} />
      </div>
      {change && (
        <Change {...change} name={name.trim()} version={policy?.version ?? 0} onClose={() => setChange(undefined)} />
      )}
      {isChanged && <Leaving />}
    </Page>
  );
}

function NameField({ name, onChange }: { name: string; onChange: (name: string) => void }) {
  return (
    <Input
      label="Name"
      required
      maxLength={100}
      pattern="[\p{L}\p{N}_][\p{L}\p{N}_ .:@+\-]*"
      title="Letters, digits, spaces, dots, _ and -"
      placeholder="analysts-see-hashes"
      value={name}
      onChange={({ target }) => onChange(target.value)}
    />
  );
}

function Stored({ name }: { name: string }) {
  const options = { gcTime: 0, staleTime: "static" } as const;
  const policy = api.useQuery("get", "/api/v1/policies/{name}", { params: { path: { name } } }, options);
  return <Loaded query={policy}>{(stored) => <Editing stored={stored} />}</Loaded>;
}

export default function PolicyPage() {
  const name = useAddress()[0]("name");
  return name ? <Stored key={name} name={name} /> : <Editing />;
}
