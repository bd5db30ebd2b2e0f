import { Link2, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { useNavigate } from "react-router";

import { http, type Schema } from "@/api/client";
import { FormButton } from "@/kit/Dialog";
import { Input, Select, TextArea, type Values } from "@/kit/forms";

import { EditButton } from "../parts/EditButton";
import { itemsOf, ListField, OwnersField } from "../parts/fields";
import { useTerms } from "../parts/lists";
import { termPath } from "../parts/paths";
import { PlaceFields } from "../parts/PlaceFields";

export type Term = Schema<"TermDetail">;

const read = (values: Values) => ({
  name: values.text("name"),
  definition: values.text("definition"),
  parent: values.text("parent"),
  synonyms: itemsOf(values, "synonyms"),
  owners: itemsOf(values, "owners"),
});

function Fields({ term, parent }: { term?: Term; parent?: string | null }) {
  const [chosen, setChosen] = useState(parent ?? "");
  const above = (useTerms().data ?? [])
    .filter(({ path }) => !term || !path.includes(term.name))
    .map(({ id, path }) => [id, path.join(" › ")] as const)
    .sort(([, one], [, other]) => one.localeCompare(other));
  return (
    <>
      <Input label="Name" name="name" required maxLength={200} defaultValue={term?.name} />
      <TextArea
        label="Definition"
        name="definition"
        hint="You can use Markdown."
        rows={5}
        defaultValue={term?.definition ?? ""}
      />
      {/* The choice is kept apart from the list, which may not have loaded yet. */}
      <input type="hidden" name="parent" value={chosen} />
      <Select
        label="Comes under"
        options={{ "": "No other term", ...Object.fromEntries(above) }}
        value={chosen}
        onChange={({ target }) => setChosen(target.value)}
      />
      <ListField label="Synonyms" name="synonyms" initial={term?.synonyms} />
      <OwnersField label="Owners" name="owners" initial={term?.owners} />
    </>
  );
}

export function NewTerm({ under }: { under?: Term }) {
  const navigate = useNavigate();
  async function create(values: Values) {
    const { data } = await http.POST("/api/v1/glossary", { body: read(values) });
    if (data) await navigate(termPath(data.id));
  }
  return (
    <FormButton
      label={under ? "Add a term" : "New term"}
      icon={Plus}
      variant={under ? "quiet" : "primary"}
      title="New term"
      action="Create"
      done="Term created"
      onSubmit={create}
    >
      <Fields parent={under?.id} />
    </FormButton>
  );
}

export function TermActions({ term }: { term: Term }) {
  const navigate = useNavigate();
  const params = { path: { term: term.id } };
  async function remove() {
    await http.DELETE("/api/v1/glossary/{term}", { params });
    // Leave before the page is refreshed, or it would ask for what is gone.
    await navigate(term.parent ? termPath(term.parent) : "/glossary", { replace: true, flushSync: true });
  }
  return (
    <>
      <EditButton
        title="Edit the term"
        record={term}
        read={read}
        save={(body) => http.PATCH("/api/v1/glossary/{term}", { params, body })}
      >
        <Fields term={term} parent={term.parent} />
      </EditButton>
      <FormButton
        danger
        label="Delete"
        icon={Trash2}
        title={`Delete ${term.name}?`}
        action="Delete"
        done="Term deleted"
        onSubmit={remove}
      >
        <p>
          {term.children.length > 0
            ? "The terms under it must be moved or deleted first."
            : "Its links to assets and columns go with it. This cannot be undone."}
        </p>
      </FormButton>
    </>
  );
}

export function NewLink({ term }: { term: Term }) {
  const link = (values: Values) =>
    http.PUT("/api/v1/assets/{asset_id}/terms/{term}", {
      params: { path: { asset_id: values.text("asset"), term: term.id }, query: { column: values.optional("column") } },
    });
  return (
    <FormButton
      label="Link an asset"
      icon={Link2}
      variant="quiet"
      title={`Link ${term.name}`}
      action="Link"
      done="Linked"
      onSubmit={link}
    >
      <PlaceFields required />
    </FormButton>
  );
}
