import { useAddress } from "@/kit/address";

const IN_PLACE = { replace: true, preventScrollReset: true };

/** `useAddress` for what changes within a tab, which should neither scroll nor fill the browser's history. */
export function useView() {
  const [get, change] = useAddress();
  return [get, (values: Record<string, string | undefined>) => change(values, IN_PLACE)] as const;
}
