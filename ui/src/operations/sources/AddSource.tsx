import { Plus } from "lucide-react";
import { useNavigate } from "react-router";

import { http } from "@/api/client";
import { FormButton } from "@/kit/Dialog";
import { Input, type Values } from "@/kit/forms";

import styles from "../operations.module.css";
import { SettingsFields, settingsIn, sourcePath } from "./settings";

export function AddSource({ variant }: { variant?: "primary" }) {
  const navigate = useNavigate();
  async function add(values: Values) {
    const { data } = await http.POST("/api/v1/sources", { body: { url: values.text("url"), ...settingsIn(values) } });
    if (data) await navigate(sourcePath(data.source));
  }
  return (
    <FormButton label="Add a source" icon={Plus} variant={variant} title="Add a source" action="Scan" onSubmit={add}>
      <Input
        label="URL"
        name="url"
        required
        spellCheck={false}
        placeholder="postgresql://reader:password@db/shop"
        hint={
          <>
            Or <code>mysql://</code>, <code>snowflake://</code>, <code>s3://</code>, <code>sqlite:///</code>, a folder
            on the server, and more. The password is stored encrypted and never shown again. To store none, write{" "}
            <code>{"${NAME}"}</code> for a variable of the server.
          </>
        }
      />
      <details className={styles.advanced}>
        <summary>Settings</summary>
        <div className="stack">
          <SettingsFields />
        </div>
      </details>
    </FormButton>
  );
}
