import { Plus } from "lucide-react";
import { useNavigate } from "react-router";

import { http } from "@/api/client";
import { FormButton } from "@/kit/Dialog";
import { Checkbox, Input, Select, type Values } from "@/kit/forms";

import { PersonFields, personIn } from "../PersonFields";
import { requestPath } from "../words";

export function NewRequest() {
  const navigate = useNavigate();
  async function open(values: Values) {
    const { data } = await http.POST("/api/v1/privacy/requests", {
      body: {
        right: values.text("right") === "access" ? "access" : "erasure",
        identifiers: personIn(values),
        received: values.optional("received"),
        identity_check: values.optional("identity"),
        purge_now: values.checked("purge"),
      },
    });
    if (data) await navigate(requestPath(data.id));
  }
  return (
    <FormButton label="New request" icon={Plus} variant="primary" title="New request" action="Open it" onSubmit={open}>
      <Select
        name="right"
        label="They ask for"
        options={{ erasure: "Erasure (Article 17)", access: "A copy of their data (Article 15)" }}
      />
      <PersonFields required />
      <Input
        name="received"
        type="date"
        label="Received on"
        hint="Today, if left empty. The deadline is a calendar month later."
      />
      <Input
        name="identity"
        label="How their identity was checked"
        hint="The plan is made once this is known. Nothing changes until it is approved."
      />
      <Checkbox name="purge" label="Purge history at once, though that locks tables and ends time travel" />
    </FormButton>
  );
}
