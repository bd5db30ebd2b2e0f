import { Plus, Trash2 } from "lucide-react";
import { useState } from "react";

import { http, type Schema } from "@/api/client";
import { FormButton } from "@/kit/Dialog";
import { Input, Select, TextArea, type Values } from "@/kit/forms";

import { EditButton } from "../parts/EditButton";
import { itemsOf, OwnersField } from "../parts/fields";

export type Owner = Schema<"OwnerDetail">;

const read = (values: Values) => ({
  kind: values.text("kind") as Owner["kind"],
  name: values.text("name"),
  description: values.text("description"),
  email: values.text("email"),
  chat: values.text("chat"),
  members: itemsOf(values, "members"),
});

const put = (owner_id: string, body: Schema<"OwnerFields">) =>
  http.PUT("/api/v1/owners/{owner_id}", { params: { path: { owner_id } }, body });

function Fields({ owner }: { owner?: Owner }) {
  const [kind, setKind] = useState<string>(owner?.kind ?? "team");
  return (
    <>
      <div className="halves">
        <Input label="Name" name="name" maxLength={256} defaultValue={owner?.name ?? ""} />
        <Select
          label="Kind"
          name="kind"
          options={{ team: "Team", person: "Person" }}
          value={kind}
          onChange={({ target }) => setKind(target.value)}
        />
        <Input label="E-mail" name="email" type="email" maxLength={256} defaultValue={owner?.email ?? ""} />
        <Input label="Chat channel" name="chat" maxLength={256} defaultValue={owner?.chat ?? ""} />
      </div>
      <TextArea label="Description" name="description" rows={2} defaultValue={owner?.description ?? ""} />
      {kind === "team" && <OwnersField label="Members" name="members" initial={owner?.members} />}
    </>
  );
}

export function NewOwner({ known }: { known: Owner[] }) {
  async function create(values: Values) {
    const id = values.text("id");
    // The route would change the one that exists.
    if (known.some((it) => it.id === id)) throw new Error(`there is already an entry for ${id}`);
    await put(id, read(values));
  }
  const title = "New team or person";
  return (
    <FormButton
      label={title}
      icon={Plus}
      variant="primary"
      title={title}
      action="Create"
      done="Created"
      onSubmit={create}
    >
      <Input
        label="Owner"
        name="id"
        hint="As assets name their owner, such as team:analytics or user:ada."
        required
        pattern=".*[^\s.].*"
        maxLength={200}
      />
      <Fields />
    </FormButton>
  );
}

export function OwnerActions({ owner }: { owner: Owner }) {
  const { id } = owner;
  return (
    <>
      <EditButton iconOnly title={`Edit ${id}`} record={owner} read={read} save={(body) => put(id, body)}>
        <Fields owner={owner} />
      </EditButton>
      <FormButton
        iconOnly
        danger
        icon={Trash2}
        label={`Remove ${id}`}
        title={`Remove ${id}?`}
        action="Remove"
        done="Removed"
        onSubmit={() => http.DELETE("/api/v1/owners/{owner_id}", { params: { path: { owner_id: id } } })}
      >
        <p>
          Assets still name this owner, but show no way to get in touch.
          {owner.members.length > 0 && " Notices for the team no longer reach its members."}
        </p>
      </FormButton>
    </>
  );
}
