import type { AssetCard } from "@/kit/assets";

export interface Ends {
  from: AssetCard;
  to: AssetCard;
}

export function EdgePanel({ from, to }: Ends & { asOf?: string }) {
  return <p>{`${from.name} → ${to.name}`}</p>;
}
