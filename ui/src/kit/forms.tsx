import { type ComponentProps, type ReactNode, useId } from "react";

/** What a form's fields hold, by name. */
export class Values {
  private readonly data: FormData;

  constructor(form: HTMLFormElement) {
    this.data = new FormData(form);
  }

  text(name: string): string {
    return this.all(name)[0]?.trim() ?? "";
  }

  optional(name: string): string | undefined {
    return this.text(name) || undefined;
  }

  /** Of a field whose items are separated by commas or lines. */
  list(name: string): string[] {
    return this.text(name)
      .split(/[,\n]/)
      .map((item) => item.trim())
      .filter(Boolean);
  }

  /** Of checkboxes that share a name. */
  all(name: string): string[] {
    return this.data.getAll(name).filter((value) => typeof value === "string");
  }

  checked(name: string): boolean {
    return this.data.has(name);
  }
}

interface Labelled {
  label: string;
  hint?: ReactNode;
}

export function Field({ label, hint, children }: Labelled & { children: (ids: object) => ReactNode }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && (
        <span id={`${id}-hint`} className="muted small">
          {hint}
        </span>
      )}
    </div>
  );
}

export function Input({ label, hint, ...rest }: Labelled & ComponentProps<"input">) {
  return <Field {...{ label, hint }}>{(ids) => <input autoComplete="off" {...ids} {...rest} />}</Field>;
}

export function TextArea({ label, hint, ...rest }: Labelled & ComponentProps<"textarea">) {
  return <Field {...{ label, hint }}>{(ids) => <textarea rows={4} {...ids} {...rest} />}</Field>;
}

/** `options` gives the text for each value. */
export function Select({
  label,
  hint,
  options,
  ...rest
}: Labelled & ComponentProps<"select"> & { options: Record<string, string> }) {
  return (
    <Field {...{ label, hint }}>
      {(ids) => (
        <select {...ids} {...rest}>
          {Object.entries(options).map(([value, text]) => (
            <option key={value} value={value}>
              {text}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

export function Checkbox({ label, ...rest }: { label: ReactNode } & ComponentProps<"input">) {
  return (
    <label className="checkbox">
      <input type="checkbox" {...rest} />
      {label}
    </label>
  );
}
