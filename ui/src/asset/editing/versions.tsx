/** Edits that never overwrite another person's unseen. */

import { useQueryClient } from "@tanstack/react-query";
import { type LucideIcon, Pencil } from "lucide-react";
import { type ComponentProps, useRef, useState } from "react";

import { Button, IconButton } from "@/kit/Button";
import { FormDialog } from "@/kit/Dialog";
import type { Values } from "@/kit/forms";

import type { Asset } from "../asset";
import { Overtaken } from "./conflicts";

/**
 * Sends edits with the version that the form was opened on, whatever the page has loaded since. Once a conflict has
 * been shown, the next attempt replaces what it showed.
 */
export function useVersion(asset: Asset) {
  const version = useRef(asset.version);
  const cache = useQueryClient();
  return async (send: (version: string) => Promise<unknown>) => {
    try {
      await send(version.current);
    } catch (error) {
      const overtaken = Overtaken.from(error);
      if (!overtaken) throw error;
      version.current = overtaken.version;
      void cache.invalidateQueries();
      throw overtaken;
    }
  };
}

type FormProps = Omit<ComponentProps<typeof FormDialog>, "onSubmit" | "action"> & {
  asset: Asset;
  action?: string;
  onSubmit: (values: Values, version: string) => Promise<unknown>;
};

function EditDialog({ asset, action = "Save", onSubmit, ...form }: FormProps) {
  const versioned = useVersion(asset);
  return <FormDialog {...form} action={action} onSubmit={(values) => versioned((it) => onSubmit(values, it))} />;
}

type ButtonProps = Omit<FormProps, "onClose"> & {
  label: string;
  icon?: LucideIcon;
  /** Shows the label beside the icon. */
  worded?: boolean;
  /** Leaves the button out, but not a form that is open, which would lose what was typed. */
  hidden?: boolean;
};

export function EditButton({ label, icon = Pencil, worded, hidden, ...form }: ButtonProps) {
  const [isOpen, setOpen] = useState(false);
  const button = { icon, hidden, onClick: () => setOpen(true) };
  return (
    <>
      {worded ? <Button {...button}>{label}</Button> : <IconButton label={label} {...button} />}
      {isOpen && <EditDialog {...form} onClose={() => setOpen(false)} />}
    </>
  );
}
