import { Plus, Settings as SettingsIcon, X } from "lucide-react";
import { useState } from "react";

import { http } from "@/api/client";
import { Banner } from "@/kit/Badge";
import { Button, IconButton } from "@/kit/Button";
import { FormButton } from "@/kit/Dialog";
import { Checkbox, Input, Select, type Values } from "@/kit/forms";

import styles from "../policy.module.css";
import { DAY, HOUR, spans } from "../spans";
import { MODES, paramsOf, type Sync } from "./sync";

const MODE_NAMES = Object.fromEntries(Object.entries(MODES).map(([mode, { name }]) => [mode, name]));

function Mode({ sync }: { sync: Sync }) {
  const [mode, setMode] = useState(sync.mode);
  return (
    <>
      <div className={styles.fields}>
        <Select
          label="Mode"
          name="mode"
          options={MODE_NAMES}
          value={mode}
          onChange={({ target }) => setMode(target.value as Sync["mode"])}
        />
        <Select
          label="Sync every"
          name="every"
          options={{ ...spans([60, 600, HOUR, DAY, sync.every_seconds]), 0: "On request only" }}
          defaultValue={sync.every_seconds}
        />
      </div>
      <Banner tone={mode === "drive" ? "warn" : "neutral"}>
        {MODES[mode].meaning}{" "}
        {mode === "drive" && sync.mode !== "drive" && "It starts as you save, so see the plan first."}
      </Banner>
      {sync.mode === "drive" && mode !== "drive" && (
        <Checkbox name="keep" label="Leave Dyeline’s views and row filters in the warehouse, not remove them" />
      )}
    </>
  );
}

function Roles({ sync }: { sync: Sync }) {
  const [rows, setRows] = useState(Object.entries(sync.roles).map(([role, user], key) => ({ key, role, user })));
  const add = () => setRows([...rows, { key: (rows.at(-1)?.key ?? 0) + 1, role: "", user: null }]);
  return (
    <fieldset className="stack tight">
      <legend>Roles and their users</legend>
      <Checkbox name="same" label="A role that is named like a user is that user" defaultChecked={sync.same_names} />
      {rows.map(({ key, role, user }) => (
        <div key={key} className={styles.mapping}>
          <input name="role" aria-label="Role" placeholder="Role in the warehouse" required defaultValue={role} />
          <input name="user" aria-label="User" placeholder="Exempt" defaultValue={user ?? ""} />
          <IconButton icon={X} label="Remove the role" onClick={() => setRows(rows.filter((it) => it.key !== key))} />
        </div>
      ))}
      <div className="row">
        <Button icon={Plus} onClick={add}>
          Map a role
        </Button>
        <span className="muted small">One without a user is exempt, as a pipeline’s should be.</span>
      </div>
    </fieldset>
  );
}

export function Settings({ sync }: { sync: Sync }) {
  function save(values: Values) {
    const users = values.all("user");
    const body = {
      mode: values.text("mode") as Sync["mode"],
      every_seconds: Number(values.text("every")),
      login: values.checked("forget") ? "" : values.optional("login"),
      keep_objects: values.checked("keep"),
      same_names: values.checked("same"),
      roles: Object.fromEntries(values.all("role").map((role, place) => [role.trim(), users[place]?.trim() || null])),
    };
    return http.PATCH("/api/v1/sources/{name}/grants", { params: paramsOf(sync), body });
  }
  return (
    <FormButton
      label="Settings"
      icon={SettingsIcon}
      title={`Grants in ${sync.source}`}
      action="Save"
      done="Saved"
      onSubmit={save}
    >
      <Mode sync={sync} />
      <Roles sync={sync} />
      <Input
        label="Second login (optional)"
        name="login"
        type="password"
        autoComplete="new-password"
        placeholder={sync.has_login ? "One is stored" : undefined}
        hint="The source’s URL with a login that may read and change grants, if the scan’s may not."
      />
      {sync.has_login && <Checkbox name="forget" label="Remove the stored login" />}
    </FormButton>
  );
}
