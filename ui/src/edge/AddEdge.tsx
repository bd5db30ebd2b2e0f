import type { Ends } from "./EdgePanel";

export function AddEdge({ from }: Partial<Ends> & { onClose: () => void }) {
  return <p>{from?.name}</p>;
}
