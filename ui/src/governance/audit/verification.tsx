import { Download, ShieldCheck } from "lucide-react";
import { useRef } from "react";

import { http, type Schema } from "@/api/client";
import { Banner } from "@/kit/Badge";
import { FormButton } from "@/kit/Dialog";
import { count, sentence } from "@/kit/format";
import { Input } from "@/kit/forms";

import { timeInUtc } from "./words";

type Checkpoint = Schema<"Anchors">["checkpoint"];

export type Result = Schema<"Verification"> & { against?: string };

async function checkpointIn(file: File): Promise<Checkpoint> {
  const parsed: unknown = await new Response(file).json().catch(() => null);
  if (parsed && typeof parsed === "object" && "signature" in parsed) return parsed as Checkpoint;
  throw new Error(`the file ${file.name} is not a checkpoint`);
}

export function VerifyButton({ onResult }: { onResult: (result?: Result) => void }) {
  const chooser = useRef<HTMLInputElement>(null);
  async function verify() {
    const file = chooser.current?.files?.[0];
    onResult(undefined);
    const { data } = await http.POST("/api/v1/audit/verify", {
      body: { checkpoint: file && (await checkpointIn(file)) },
    });
    onResult(data && { ...data, against: file?.name });
  }
  return (
    <FormButton
      label="Verify"
      icon={ShieldCheck}
      variant="primary"
      title="Verify the audit trail"
      action="Verify"
      onSubmit={verify}
    >
      <p>Checks every record against the hash chain and its signed checkpoints. A long trail takes a while.</p>
      <Input
        ref={chooser}
        type="file"
        accept=".json,application/json"
        label="An earlier checkpoint (optional)"
        hint="One that you kept also shows that the trail has not been rolled back since."
      />
    </FormButton>
  );
}

export function Verdict({ result }: { result: Result }) {
  if (!result.intact) {
    return (
      <Banner tone="bad" title="The trail failed verification.">
        {result.faults.map(({ record, reason }, place) => (
          <p key={place}>{record === null ? sentence(reason) : `Record ${record}: ${reason}.`}</p>
        ))}
      </Banner>
    );
  }
  const keep = (
    <a className="button" href="/api/v1/audit/checkpoint" download="checkpoint.json">
      <Download />
      Keep a checkpoint
    </a>
  );
  return (
    <Banner tone="good" title="The trail is intact." action={keep}>
      {count(result.records, "record")} under {count(result.checkpoints, "signed checkpoint")}
      {result.as_of && `, as of ${timeInUtc(result.as_of)} UTC`}.{result.against && ` It continues ${result.against}.`}
    </Banner>
  );
}
