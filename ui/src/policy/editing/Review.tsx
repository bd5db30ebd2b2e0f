import { useQuery } from "@tanstack/react-query";
import { type ComponentProps, useId } from "react";

import type { Schema } from "@/api/client";
import { Banner } from "@/kit/Badge";
import { FormDialog } from "@/kit/Dialog";
import { describe } from "@/kit/errors";
import { Input, type Values } from "@/kit/forms";
import { Loading } from "@/kit/states";

import { Differences } from "../policies/Differences";
import { Preview } from "./Preview";

type Props = Omit<ComponentProps<typeof FormDialog>, "onSubmit" | "children"> & {
  dryRun: () => Promise<{ data?: Schema<"AppliedPolicies"> }>;
  /** `version` is that of the policies that the preview started from. */
  apply: (note: string, version?: number) => Promise<unknown>;
};

/** Shows who would gain and lose access before a change is made. A broken preview never stands in the way of a repair. */
export function Review({ dryRun, apply, ...dialog }: Props) {
  const { data, error } = useQuery({
    queryKey: ["policy preview", useId()],
    queryFn: async () => (await dryRun()).data,
    staleTime: "static",
    gcTime: 0,
  });
  async function submit(values: Values) {
    if (!data && !error) throw new Error("wait until you have seen who gains and loses access");
    await apply(values.text("note"), data?.version);
  }
  return (
    <FormDialog {...dialog} wide onSubmit={submit}>
      {error && (
        <Banner tone="warn" title="Who gains and loses access is not known.">
          {describe(error)}
        </Banner>
      )}
      {!data && !error && <Loading />}
      {data?.preview && <Preview preview={data.preview} />}
      {data && (
        <details>
          <summary>Changes to the text</summary>
          <div className="stack">
            <Differences differences={data.differences} />
          </div>
        </details>
      )}
      <Input label="Note for the history (optional)" name="note" maxLength={2000} />
    </FormDialog>
  );
}
