import { useMutation } from "@tanstack/react-query";
import { X } from "lucide-react";
import { type ComponentProps, type ReactNode, useEffect, useId, useRef, useState } from "react";

import { Banner } from "./Badge";
import { Button, IconButton } from "./Button";
import { describe } from "./errors";
import { classes } from "./format";
import { Values } from "./forms";

interface DialogProps {
  title: string;
  onClose: () => void;
  wide?: boolean;
  children: ReactNode;
}

/** Open for as long as it is rendered. The browser keeps the focus inside it. */
export function Dialog({ title, onClose, wide, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useEffect(() => {
    const opener = document.activeElement;
    dialog.current?.showModal();
    dialog.current?.querySelector<HTMLElement>("input, textarea, select")?.focus();
    return () => {
      if (opener instanceof HTMLElement) opener.focus();
    };
  }, []);
  return (
    <dialog ref={dialog} className={classes(wide && "wide")} aria-labelledby={heading} onClose={onClose}>
      <header>
        <h2 id={heading}>{title}</h2>
        <IconButton icon={X} label="Close" onClick={onClose} />
      </header>
      {children}
    </dialog>
  );
}

interface FormProps extends DialogProps {
  /** The verb on the button. */
  action: string;
  danger?: boolean;
  /** What to say once it has worked. */
  done?: string;
  onSubmit: (values: Values) => Promise<unknown>;
}

/** Closes once `onSubmit` has worked and the page is refreshed. Otherwise it says why, and keeps what was typed. */
export function FormDialog({ action, danger, done, onSubmit, children, ...dialog }: FormProps) {
  const submit = useMutation({ mutationFn: onSubmit, onSuccess: dialog.onClose, meta: { inline: true, done } });
  return (
    <Dialog {...dialog}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          event.stopPropagation();
          submit.mutate(new Values(event.currentTarget));
        }}
      >
        {children}
        {submit.error && <Banner tone="bad">{describe(submit.error)}</Banner>}
        {/* Leaving a field closes its suggestions, which would move the buttons between press and release. */}
        <footer onMouseDown={(event) => event.preventDefault()}>
          <Button onClick={dialog.onClose}>Cancel</Button>
          <Button type="submit" variant={danger ? "danger" : "primary"} busy={submit.isPending}>
            {action}
          </Button>
        </footer>
      </form>
    </Dialog>
  );
}

type Trigger = Pick<ComponentProps<typeof Button>, "icon" | "variant" | "disabled"> & {
  label: string;
  iconOnly?: boolean;
};

/** A button that opens a form, or asks before something that cannot be undone. */
export function FormButton({
  label,
  icon,
  iconOnly,
  variant,
  disabled,
  ...form
}: Trigger & Omit<FormProps, "onClose">) {
  const [isOpen, setOpen] = useState(false);
  const button = { disabled, onClick: () => setOpen(true) };
  return (
    <>
      {icon && iconOnly ? (
        <IconButton icon={icon} label={label} {...button} />
      ) : (
        <Button icon={icon} variant={variant} {...button}>
          {label}
        </Button>
      )}
      {isOpen && <FormDialog {...form} onClose={() => setOpen(false)} />}
    </>
  );
}
