import { KeyRound, Siren } from "lucide-react";
import { useState } from "react";

import { http, type Schema } from "@/api/client";
import { Banner } from "@/kit/Badge";
import { FormButton } from "@/kit/Dialog";
import { Checkbox, Input, Select, TextArea, type Values } from "@/kit/forms";

import styles from "../policy.module.css";
import { DAY, HOUR, spans } from "../spans";
import { REQUEST_LENGTHS } from "./request";

type Access = Schema<"ExplainedAccess">;

/** Of the columns that are closed or masked. */
function Columns({ access }: { access: Access }) {
  const closed = access.columns.filter(({ effect }) => effect !== "allow").map(({ column }) => column);
  const [chosen, setChosen] = useState(closed);
  return (
    <fieldset>
      <legend>Columns</legend>
      {closed.length > 3 && (
        <Checkbox
          label="All of these"
          checked={chosen.length === closed.length}
          onChange={({ target }) => setChosen(target.checked ? closed : [])}
        />
      )}
      <div className={styles.choices}>
        {closed.map((name) => (
          <Checkbox
            key={name}
            name="columns"
            value={name}
            label={<code className="clipped">{name}</code>}
            checked={chosen.includes(name)}
            // No column at all would be taken for every column.
            required={chosen.length === 0}
            onChange={({ target }) =>
              setChosen(target.checked ? [...chosen, name] : chosen.filter((it) => it !== name))
            }
          />
        ))}
      </div>
    </fieldset>
  );
}

const asked = (access: Access, values: Values) => ({
  asset: access.asset.id,
  columns: values.all("columns"),
  reason: values.text("reason"),
  seconds: Number(values.text("seconds")),
});

export function RequestAccess({ access }: { access: Access }) {
  return (
    <FormButton
      label="Request access"
      icon={KeyRound}
      title={`Request access to ${access.asset.name}`}
      action="Send the request"
      done="The request is sent"
      onSubmit={(values) => http.POST("/api/v1/access-requests", { body: asked(access, values) })}
    >
      <Columns access={access} />
      <TextArea label="Reason" name="reason" required maxLength={2000} rows={3} hint="An owner or a steward decides." />
      <Select label="For" name="seconds" options={spans(REQUEST_LENGTHS)} defaultValue={7 * DAY} />
    </FormButton>
  );
}

export function DeclareEmergency({ access, purpose }: { access: Access; purpose?: string }) {
  const declare = (values: Values) =>
    http.POST("/api/v1/emergency-access", { body: { ...asked(access, values), purpose: values.text("purpose") } });
  return (
    <FormButton
      label="Declare an emergency"
      icon={Siren}
      title={`Emergency access to ${access.asset.name}`}
      action="Declare"
      danger
      done="Emergency access is in force"
      onSubmit={declare}
    >
      <Banner tone="warn">
        It opens at once whatever a policy allows you in an emergency. The owners are told, and your reason and your
        reads are recorded.
      </Banner>
      <Columns access={access} />
      <TextArea label="Reason" name="reason" required maxLength={2000} rows={3} />
      <div className={styles.fields}>
        <Select label="For" name="seconds" options={spans([900, HOUR, 4 * HOUR, 8 * HOUR])} defaultValue={HOUR} />
        <Input label="Purpose (optional)" name="purpose" maxLength={256} defaultValue={purpose} />
      </div>
    </FormButton>
  );
}
