import type { ReactNode } from "react";

import { useAddress } from "@/kit/address";
import { Button } from "@/kit/Button";
import { Input, Values } from "@/kit/forms";

/** Text fields whose values go into the address when they are submitted. `fields` gives the label for each name. */
export function Filters({ fields, children }: { fields: Record<string, string>; children?: ReactNode }) {
  const [address, setAddress] = useAddress();
  const names = Object.keys(fields);
  return (
    <form
      role="search"
      aria-label="Filters"
      className="filters"
      onSubmit={(event) => {
        event.preventDefault();
        const values = new Values(event.currentTarget);
        setAddress(Object.fromEntries(names.map((name) => [name, values.text(name)])));
      }}
    >
      {children}
      {Object.entries(fields).map(([name, label]) => (
        <Input
          key={`${name} ${address(name) ?? ""}`}
          label={label}
          name={name}
          size={28}
          defaultValue={address(name)}
        />
      ))}
      <Button type="submit">Filter</Button>
    </form>
  );
}
