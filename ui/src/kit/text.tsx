import { Check, Copy } from "lucide-react";
import { useState } from "react";

import { IconButton } from "./Button";
import { ago, dateTime } from "./format";
import { toast } from "./toasts";

export function Time({ at }: { at: string | null | undefined }) {
  if (!at) return <Nothing />;
  return (
    <time dateTime={at} title={dateTime(at)}>
      {ago(at)}
    </time>
  );
}

export function Nothing() {
  return <span className="muted">–</span>;
}

export function CopyButton({ text, label = "Copy" }: { text: string; label?: string }) {
  const [isCopied, setCopied] = useState(false);
  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      setCopied(true);
      setTimeout(() => setCopied(false), 1500);
    } catch {
      toast("The browser only lets a page copy over HTTPS. Select the text instead.", "bad");
    }
  }
  return <IconButton icon={isCopied ? Check : Copy} label={label} onClick={() => void copy()} />;
}

export function Code({ children }: { children: string }) {
  return (
    <div className="code">
      <pre tabIndex={0}>{children}</pre>
      <CopyButton text={children} />
    </div>
  );
}
