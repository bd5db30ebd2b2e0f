import { Boxes, Plus, Trash2 } from "lucide-react";
import { Link } from "react-router";

import { http, type Schema } from "@/api/client";
import { FormButton } from "@/kit/Dialog";
import { Input, TextArea, type Values } from "@/kit/forms";
import { Card } from "@/kit/Page";
import { Empty, Loaded } from "@/kit/states";
import { Table } from "@/kit/Table";
import { useCan } from "@/session/session";

import { EditButton } from "../parts/EditButton";
import { Few } from "../parts/Few";
import { itemsOf, OwnersField } from "../parts/fields";
import { useDomains } from "../parts/lists";
import { Brief, Names } from "../parts/text";
import { CoverageFrame } from "./CoverageFrame";
import { liveAssetsPath } from "./measures";

type Domain = Schema<"DomainDetail">;

const read = (values: Values) => ({ description: values.text("description"), owners: itemsOf(values, "owners") });

const put = (name: string, body: Schema<"DomainFields">) =>
  http.PUT("/api/v1/domains/{name}", { params: { path: { name } }, body });

function Fields({ domain }: { domain?: Domain }) {
  return (
    <>
      <TextArea label="Description" name="description" rows={3} defaultValue={domain?.description ?? ""} />
      <OwnersField label="Owners" name="owners" initial={domain?.owners} />
    </>
  );
}

function NewDomain({ known }: { known: Domain[] }) {
  async function create(values: Values) {
    const name = values.text("name").replace(/\s+/g, " ");
    // The route would change the one that exists.
    if (known.some((it) => it.name.toLowerCase() === name.toLowerCase())) throw new Error(`${name} exists already`);
    await put(name, read(values));
  }
  return (
    <FormButton
      label="New domain"
      icon={Plus}
      variant="primary"
      title="New domain"
      action="Create"
      done="Domain created"
      onSubmit={create}
    >
      <Input
        label="Name"
        name="name"
        hint="It cannot be changed later."
        required
        pattern=".*[^\s.].*"
        maxLength={200}
      />
      <Fields />
    </FormButton>
  );
}

function Actions({ domain }: { domain: Domain }) {
  const { name } = domain;
  return (
    <>
      <EditButton iconOnly title={`Edit ${name}`} record={domain} read={read} save={(body) => put(name, body)}>
        <Fields domain={domain} />
      </EditButton>
      <FormButton
        iconOnly
        danger
        icon={Trash2}
        label={`Remove ${name}`}
        title={`Remove ${name}?`}
        action="Remove"
        done="Domain removed"
        onSubmit={() => http.DELETE("/api/v1/domains/{name}", { params: { path: { name } } })}
      >
        <p>Its description and owners are lost. Its assets keep the name.</p>
      </FormButton>
    </>
  );
}

export default function Domains() {
  const domains = useDomains();
  const mayEdit = useCan()("steward");
  return (
    <CoverageFrame actions={mayEdit && domains.data && <NewDomain known={domains.data} />}>
      <Card>
        <Loaded query={domains}>
          {(all) =>
            all.length === 0 ? (
              <Empty icon={Boxes} title="No domains yet">
                A domain is a part of the business, such as Sales. An asset is in at most one.
              </Empty>
            ) : (
              <Few of={all}>
                {(rows) => (
                  <Table
                    label="Domains"
                    rows={rows}
                    rowKey={(it) => it.name}
                    columns={[
                      {
                        name: "Domain",
                        width: "22%",
                        cell: ({ name }) => (
                          <Link to={liveAssetsPath("", name)}>
                            <Brief>{name}</Brief>
                          </Link>
                        ),
                      },
                      { name: "Description", cell: (it) => <Brief>{it.description}</Brief> },
                      { name: "Owners", width: "28%", cell: (it) => <Names names={it.owners} /> },
                      mayEdit && { name: "Actions", kind: "actions", cell: (it) => <Actions domain={it} /> },
                    ]}
                  />
                )}
              </Few>
            )
          }
        </Loaded>
      </Card>
    </CoverageFrame>
  );
}
