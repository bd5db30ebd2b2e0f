import { Pencil, Plus } from "lucide-react";
import { Link } from "react-router";

import { http, type Schema } from "@/api/client";
import { filter, searchPath } from "@/kit/assets";
import { FormButton } from "@/kit/Dialog";
import { Input, TextArea, type Values } from "@/kit/forms";
import { LevelBadge } from "@/kit/signals";
import { Loaded } from "@/kit/states";
import { useCan } from "@/session/session";

import { useTags } from "../parts/lists";
import { Brief } from "../parts/text";
import { GlossaryFrame } from "./GlossaryFrame";
import { parentTag } from "./tree";
import { TreeTable } from "./TreeTable";

type Definition = Schema<"TagDefinition">;

const define = (tag: string, values: Values) =>
  http.PUT("/api/v1/tags/{tag}", { params: { path: { tag } }, body: { description: values.text("description") } });

function NewTag({ known }: { known: Definition[] }) {
  async function create(values: Values) {
    const name = values.text("name");
    // The route would change the one that exists.
    if (known.some((it) => it.name === name.toLowerCase())) throw new Error(`the tag ${name} exists already`);
    await define(name, values);
  }
  return (
    <FormButton
      label="New tag"
      icon={Plus}
      variant="primary"
      title="New tag"
      action="Create"
      done="Tag created"
      onSubmit={create}
    >
      <Input
        label="Name"
        name="name"
        hint="Dots separate levels: pii.loyalty_card comes under pii, and is protected like it. A tag cannot be deleted."
        required
        pattern="[^.\/][^\/]*"
        maxLength={200}
      />
      <TextArea label="Meaning" name="description" rows={3} maxLength={2000} />
    </FormButton>
  );
}

function EditTag({ tag }: { tag: Definition }) {
  const title = `Edit ${tag.name}`;
  return (
    <FormButton
      iconOnly
      icon={Pencil}
      label={title}
      title={title}
      action="Save"
      done="Saved"
      onSubmit={(values) => define(tag.name, values)}
    >
      <TextArea label="Meaning" name="description" rows={3} maxLength={2000} defaultValue={tag.description} />
    </FormButton>
  );
}

function nodesOf(tags: Definition[]) {
  const names = new Set(tags.map((it) => it.name));
  return tags.map((item) => ({ key: item.name, name: item.name, parent: parentTag(item.name, names), item }));
}

export default function Tags() {
  const tags = useTags();
  const mayEdit = useCan()("steward");
  return (
    <GlossaryFrame actions={mayEdit && tags.data && <NewTag known={tags.data} />} findBy="A tag or its meaning">
      <Loaded query={tags}>
        {(all) => (
          <TreeTable
            label="Tags"
            heading="Tag"
            nodes={nodesOf(all)}
            words={(tag) => [tag.name, tag.description]}
            name={({ name }) => (
              <Link to={searchPath(filter("tag", name))}>
                <Brief>{name}</Brief>
              </Link>
            )}
            columns={[
              { name: "Meaning", cell: ({ item }) => <Brief>{item.description}</Brief> },
              { name: "Level", cell: ({ item }) => <LevelBadge level={item.level} /> },
              {
                name: "Origin",
                kind: "actions",
                cell: ({ item }) =>
                  item.built_in ? <span className="muted small">Built in</span> : mayEdit && <EditTag tag={item} />,
              },
            ]}
          />
        )}
      </Loaded>
    </GlossaryFrame>
  );
}
