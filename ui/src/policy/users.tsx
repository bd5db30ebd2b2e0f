import { useState } from "react";

import { api } from "@/api/client";
import { matches } from "@/governance/parts/filters";
import { Combobox } from "@/kit/Combobox";
import { Field } from "@/kit/forms";

/** The first thousand users, to suggest from. Only for administrators' pages. */
export const useUsers = () =>
  api.useQuery("get", "/api/v1/users", { params: { query: { limit: 1000 } } }).data?.items ?? [];

export const attributesOf = (user: { roles: string[]; groups: string[]; region: string }) =>
  [user.roles.join(", "), user.groups.join(", "), user.region].filter(Boolean).join(" · ");

export function UserField({ label, name }: { label: string; name: string }) {
  const [text, setText] = useState("");
  const choices = useUsers()
    .filter((user) => user.id !== text && matches(text, user.id, attributesOf(user)))
    .slice(0, 6)
    .map((user) => ({
      key: user.id,
      choose: () => setText(user.id),
      content: (
        <>
          <span className="clipped">{user.id}</span>
          <span className="muted small clipped">{attributesOf(user)}</span>
        </>
      ),
    }));
  return (
    <Field label={label}>
      {(ids) => <Combobox {...ids} name={name} required value={text} choices={choices} onChange={setText} />}
    </Field>
  );
}
