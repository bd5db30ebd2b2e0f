import { useEffect, useState } from "react";
import { type NavigateOptions, useSearchParams } from "react-router";

/** State that lives in the address, so that a view can be shared. An empty value leaves its parameter out. */
export function useAddress() {
  const [parameters, setParameters] = useSearchParams();
  function change(values: Record<string, string | null | undefined>, options?: NavigateOptions) {
    // From the location itself: two changes in one event would otherwise both start from the same parameters.
    const next = new URLSearchParams(location.search);
    for (const [name, value] of Object.entries(values)) {
      if (value) next.set(name, value);
      else next.delete(name);
    }
    setParameters(next, options);
  }
  return [(name: string) => parameters.get(name) ?? undefined, change] as const;
}

/** The value, once it has stopped changing. */
export function useSettled<Value>(value: Value, milliseconds = 120): Value {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), milliseconds);
    return () => clearTimeout(timer);
  }, [value, milliseconds]);
  return settled;
}
