import { Pencil, Plus } from "lucide-react";
import { useState } from "react";

import { http, type Schema } from "@/api/client";
import { Button, IconButton } from "@/kit/Button";
import { FormDialog } from "@/kit/Dialog";
import { Checkbox, Input, type Values } from "@/kit/forms";

import { LinesField, linesIn } from "../Lines";
import styles from "../operations.module.css";
import { Secret } from "../Secret";

type Destination = Schema<"DestinationCard">;

function Fields({ old }: { old?: Destination }) {
  return (
    <>
      {old ? (
        <p>Its URL is never shown, so give it again. A webhook gets a new signing secret.</p>
      ) : (
        <Input label="Name" name="name" required maxLength={64} placeholder="data-team" />
      )}
      <Input
        label="URL"
        name="url"
        required
        spellCheck={false}
        hint="An https:// address gets signed webhooks. Others, such as mailtos:// and slack://, are Apprise’s. It is stored encrypted."
      />
      <Checkbox label="It is a chat service’s own https:// address, such as Slack’s" name="apprise" />
      <LinesField
        label="Owners"
        name="owners"
        hint="What is addressed to these is sent here without a subscription."
        items={old?.owners}
      />
      <div className={styles.pair}>
        <LinesField label="Users who may subscribe it" name="users" items={old?.users} />
        <LinesField label="Groups that may subscribe it" name="groups" items={old?.groups} />
      </div>
      <p className="muted small">With no user and no group, every reader may.</p>
    </>
  );
}

/** Adds a destination whose name is not `taken`, or replaces the `old` one. */
export function SetDestination({ old, taken = [] }: { old?: Destination; taken?: string[] }) {
  const [isAsking, setAsking] = useState(false);
  const [secret, setSecret] = useState<string | null>();
  async function save(values: Values) {
    const name = old?.name ?? values.text("name");
    if (taken.includes(name)) throw new Error(`there is already a destination ${name}`);
    const audience = {
      users: linesIn(values, "users"),
      groups: linesIn(values, "groups"),
      owners: linesIn(values, "owners"),
    };
    const body = { url: values.text("url"), apprise: values.checked("apprise"), ...audience };
    setSecret((await http.PUT("/api/v1/destinations/{name}", { params: { path: { name } }, body })).data?.secret);
  }
  const title = old ? `Change ${old.name}` : "Add a destination";
  return (
    <>
      {old ? (
        <IconButton icon={Pencil} label={title} onClick={() => setAsking(true)} />
      ) : (
        <Button variant="primary" icon={Plus} onClick={() => setAsking(true)}>
          {title}
        </Button>
      )}
      {isAsking && (
        <FormDialog title={title} action="Save" onSubmit={save} onClose={() => setAsking(false)}>
          <Fields old={old} />
        </FormDialog>
      )}
      {secret && !isAsking && (
        <Secret title="Signing secret" secret={secret} onClose={() => setSecret(null)}>
          With it, the receiver can check that a notice came from Dyeline, using any Standard Webhooks library.
        </Secret>
      )}
    </>
  );
}
