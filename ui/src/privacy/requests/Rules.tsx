import { Pencil, ScrollText } from "lucide-react";

import { api, http } from "@/api/client";
import { FormButton } from "@/kit/Dialog";
import { ago } from "@/kit/format";
import { TextArea } from "@/kit/forms";
import { Card } from "@/kit/Page";
import { Empty, Loaded } from "@/kit/states";
import { Code } from "@/kit/text";

export default function Rules() {
  return (
    <Loaded query={api.useQuery("get", "/api/v1/privacy/rules")}>
      {({ text, version, applied_by, applied_at }) => (
        <Card
          title={applied_at ? `Version ${version}, by ${applied_by ?? ""}, ${ago(applied_at)}` : "Rules"}
          actions={
            <FormButton
              label="Edit"
              icon={Pencil}
              title="Rules for plans"
              action="Apply"
              done="The rules are applied"
              wide
              onSubmit={(values) => http.PUT("/api/v1/privacy/rules", { body: { text: values.all("text").join() } })}
            >
              <TextArea name="text" label="YAML" className="mono" rows={18} spellCheck={false} defaultValue={text} />
            </FormButton>
          }
        >
          {text.trim() ? (
            <Code>{text}</Code>
          ) : (
            <Empty icon={ScrollText} title="No rules">
              Plans follow tags, foreign keys and lineage by themselves. Rules say what must be kept or anonymised
              instead, and when history may be purged.
            </Empty>
          )}
        </Card>
      )}
    </Loaded>
  );
}
