import { useViewer } from "./session";

export function Account() {
  return <span className="clipped">{useViewer()?.name}</span>;
}
