/** Filters whose values live in the address. */

import { type ComponentProps, useState } from "react";

import { useAddress } from "@/kit/address";
import { Button } from "@/kit/Button";
import { Input, Select } from "@/kit/forms";

export function TextFilter({ name, ...input }: ComponentProps<typeof Input> & { name: string }) {
  const [get, change] = useAddress();
  // The address follows a moment later, and meanwhile the field would lose keys and its caret.
  const [typed, setTyped] = useState<string>();
  return (
    <Input
      type="search"
      {...input}
      value={typed ?? get(name) ?? ""}
      onBlur={() => setTyped(undefined)}
      onChange={({ target }) => {
        setTyped(target.value);
        if (target.validity.valid) change({ [name]: target.value }, { replace: true });
      }}
    />
  );
}

/** The option with an empty value is the default. A value that the address gives is shown even if it is no option. */
export function ChoiceFilter(props: { name: string; label: string; options: Record<string, string> }) {
  const [get, change] = useAddress();
  const value = get(props.name) ?? "";
  return (
    <Select
      label={props.label}
      options={{ ...props.options, [value]: props.options[value] ?? value }}
      value={value}
      onChange={({ target }) => change({ [props.name]: target.value })}
    />
  );
}

export function SwitchFilter({ name, label }: { name: string; label: string }) {
  const [get, change] = useAddress();
  return (
    <Button aria-pressed={Boolean(get(name))} onClick={() => change({ [name]: get(name) ? null : "true" })}>
      {label}
    </Button>
  );
}

export function ClearFilters({ names }: { names: readonly string[] }) {
  const [get, change] = useAddress();
  return (
    names.some(get) && (
      <Button variant="quiet" onClick={() => change(Object.fromEntries(names.map((name) => [name, null])))}>
        Clear filters
      </Button>
    )
  );
}

export const matches = (wanted: string | undefined, ...texts: (string | null)[]) =>
  texts.some((text) => text?.toLowerCase().includes(wanted?.trim().toLowerCase() ?? ""));
