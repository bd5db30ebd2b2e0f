import { useMutation } from "@tanstack/react-query";
import { Download, FileOutput } from "lucide-react";
import { useState } from "react";

import { http, type Schema } from "@/api/client";
import { Banner } from "@/kit/Badge";
import { Button } from "@/kit/Button";
import { describe } from "@/kit/errors";
import { count } from "@/kit/format";
import { Input, Select, Values } from "@/kit/forms";
import { Card } from "@/kit/Page";
import { Empty } from "@/kit/states";
import { Code } from "@/kit/text";

import { NamespaceField } from "./NamespaceField";
import { Unexpressed } from "./Unexpressed";

type Export = Schema<"PolicyExport">;

const LONGEST_SHOWN = 20_000;

const TARGETS: Record<Export["target"], string> = {
  snowflake: "Snowflake",
  "ranger-hive": "Apache Ranger, for Hive",
  "ranger-trino": "Apache Ranger, for Trino",
  "lake-formation": "AWS Lake Formation",
};

function download({ name, content }: Schema<"ExportedFile">) {
  const href = URL.createObjectURL(new Blob([content]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function File({ file }: { file: Schema<"ExportedFile"> }) {
  const save = (
    <Button icon={Download} aria-label={`Download ${file.name}`} onClick={() => download(file)}>
      Download
    </Button>
  );
  return (
    <Card title={file.name} actions={save}>
      {file.content.length > LONGEST_SHOWN ? (
        <p className="muted">At {count(file.content.split("\n").length, "line")}, it is too long to show.</p>
      ) : (
        <details>
          <summary className="muted">{count(file.content.trimEnd().split("\n").length, "line")}</summary>
          <Code>{file.content}</Code>
        </details>
      )}
    </Card>
  );
}

function Result({ result: { files, unexpressed, policy_version } }: { result: Export }) {
  const isWhole = unexpressed.length === 0;
  const title = isWhole
    ? "Everything could be expressed."
    : `${count(unexpressed.length, "thing")} could not be expressed.`;
  return (
    <>
      <Banner tone={isWhole ? "good" : "warn"} title={title}>
        This is version {policy_version} of the policies. {files.length > 1 && "Apply the files in this order."} Keep
        them secret: a keyed mask carries its key.
      </Banner>
      {!isWhole && <Unexpressed cases={unexpressed} />}
      {files.map((file) => (
        <File key={file.name} file={file} />
      ))}
    </>
  );
}

async function fetchExport(values: Values) {
  const body = {
    target: values.text("target") as Export["target"],
    namespace: values.text("namespace"),
    service: values.optional("service"),
    principal: values.optional("principal"),
  };
  return (await http.POST("/api/v1/policy-exports", { body })).data;
}

function Order() {
  const [target, setTarget] = useState("snowflake");
  return (
    <>
      <Select label="To" name="target" options={TARGETS} value={target} onChange={(it) => setTarget(it.target.value)} />
      <NamespaceField required size={34} />
      {target.startsWith("ranger") && <Input label="Service in Ranger" name="service" required />}
      {target === "lake-formation" && (
        <Input
          label="Each user’s principal"
          name="principal"
          size={36}
          placeholder="arn:aws:iam::123456789012:role/{user}"
        />
      )}
    </>
  );
}

export default function Exports() {
  const exporting = useMutation({ mutationFn: fetchExport, meta: { inline: true, readOnly: true } });
  return (
    <>
      <form
        className="filters"
        onSubmit={(event) => {
          event.preventDefault();
          exporting.mutate(new Values(event.currentTarget));
        }}
      >
        <Order />
        <Button type="submit" icon={FileOutput} busy={exporting.isPending}>
          Export
        </Button>
      </form>
      {exporting.error && <Banner tone="bad">{describe(exporting.error)}</Banner>}
      {exporting.data && <Result result={exporting.data} />}
      {exporting.isIdle && (
        <Card>
          <Empty icon={FileOutput} title="Let another system enforce the policies">
            Dyeline writes a namespace’s tags, masks and grants in its format, and names what it cannot express.
          </Empty>
        </Card>
      )}
    </>
  );
}
