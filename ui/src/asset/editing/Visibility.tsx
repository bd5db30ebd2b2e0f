import { Pencil } from "lucide-react";
import { useState } from "react";

import { http } from "@/api/client";
import { Banner } from "@/kit/Badge";
import { FormButton } from "@/kit/Dialog";
import { Checkbox, TextArea, type Values } from "@/kit/forms";

import { type Asset, pathOf, useCanEdit } from "../asset";
import { Entry } from "../parts";

const ROUTE = "/api/v1/assets/{asset_id}/visibility";

// Not split at commas, which a directory's group names hold.
const lines = (text: string) => text.split("\n").flatMap((line) => line.trim() || []);

function AudienceFields({ rules }: { rules: Asset["visible_to"] }) {
  const [isLimited, setLimited] = useState(rules.length > 0);
  const inEvery = (part: "users" | "groups") =>
    rules[0]?.[part].filter((name) => rules.every((rule) => rule[part].includes(name))).join("\n");
  return (
    <>
      <Checkbox
        name="limited"
        label="Hide it from all but administrators and those below"
        checked={isLimited}
        onChange={(event) => setLimited(event.target.checked)}
      />
      {rules.length > 1 && <Banner tone="warn">It has several limits, which saving replaces with this one.</Banner>}
      <TextArea
        label="Users"
        name="users"
        rows={2}
        hint="One on each line."
        disabled={!isLimited}
        defaultValue={inEvery("users")}
      />
      <TextArea
        label="Groups"
        name="groups"
        rows={2}
        hint="One on each line."
        disabled={!isLimited}
        defaultValue={inEvery("groups")}
      />
    </>
  );
}

export function Visibility({ asset }: { asset: Asset }) {
  const params = { path: pathOf(asset) };
  const save = (values: Values) =>
    values.checked("limited")
      ? http.PUT(ROUTE, { params, body: { users: lines(values.text("users")), groups: lines(values.text("groups")) } })
      : http.DELETE(ROUTE, { params });
  const edit = (
    <FormButton label="Edit who can see it" icon={Pencil} iconOnly title="Who can see it" action="Save" onSubmit={save}>
      <AudienceFields rules={asset.visible_to} />
    </FormButton>
  );
  const audiences = asset.visible_to.map(({ users, groups }) =>
    ["administrators", ...users, ...groups.map((group) => `the group ${group}`)].join(", "),
  );
  return (
    <Entry edit={useCanEdit(asset, "admin") && edit}>
      {audiences.length > 0 ? `Only ${audiences.join("; and of those, only ")}` : "Everyone"}
    </Entry>
  );
}
