import { Download as Icon } from "lucide-react";

export function Download({ path, name, children }: { path: string; name?: string; children: string }) {
  return (
    <a className="button" href={`/api/v1/privacy/${path}`} download={name ?? true}>
      <Icon />
      {children}
    </a>
  );
}
