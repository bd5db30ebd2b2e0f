import { type ComponentProps, useId } from "react";

import { Input } from "@/kit/forms";
import { useSearch } from "@/search/useSearch";

/** Suggests the namespaces with the most tables, but takes any. */
export function NamespaceField(input: Omit<ComponentProps<typeof Input>, "label">) {
  const list = useId();
  const known = useSearch("kind:table", 1).data?.facets.namespace ?? [];
  return (
    <>
      <Input label="Namespace" name="namespace" list={list} placeholder={known[0]?.value} {...input} />
      <datalist id={list}>
        {known.map(({ value }) => (
          <option key={value} value={value} />
        ))}
      </datalist>
    </>
  );
}
