import { Pencil } from "lucide-react";
import { type ReactNode, useState } from "react";

import { ApiError } from "@/api/client";
import { Button, IconButton } from "@/kit/Button";
import { FormDialog } from "@/kit/Dialog";
import type { Values } from "@/kit/forms";

interface Props<Fields> {
  title: string;
  iconOnly?: boolean;
  /** With the fields under the names that `read` gives them. */
  record: { version: string } & Record<keyof Fields, unknown>;
  read: (values: Values) => Fields;
  save: (changes: Partial<Fields> & { version: string }) => Promise<unknown>;
  children: ReactNode;
}

/** Sends only what was changed, with the version that the form began from, so that nobody's edit is lost unseen. */
export function EditButton<Fields extends object>({ title, iconOnly, record, read, save, children }: Props<Fields>) {
  const [began, setBegan] = useState<typeof record>();

  async function submit(before: typeof record, values: Values) {
    const changes = Object.entries(read(values)).filter(
      ([name, value]) => JSON.stringify(value) !== JSON.stringify(before[name as keyof Fields] ?? ""),
    );
    try {
      await save({ ...(Object.fromEntries(changes) as Partial<Fields>), version: before.version });
    } catch (error) {
      if (!(error instanceof ApiError) || typeof error.problem.version !== "string") throw error;
      setBegan({ ...before, version: error.problem.version });
      throw new ApiError(error.status, error.message, { hint: "save again to replace it with yours" });
    }
  }

  const button = { icon: Pencil, onClick: () => setBegan(record) };
  return (
    <>
      {iconOnly ? <IconButton label={title} {...button} /> : <Button {...button}>Edit</Button>}
      {began && (
        <FormDialog
          title={title}
          action="Save"
          done="Saved"
          onClose={() => setBegan(undefined)}
          onSubmit={(values) => submit(began, values)}
        >
          {children}
        </FormDialog>
      )}
    </>
  );
}
