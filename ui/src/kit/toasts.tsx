import { X } from "lucide-react";
import { useSyncExternalStore } from "react";

import { IconButton } from "./Button";

interface Toast {
  id: number;
  text: string;
  tone: "good" | "bad";
}

let shown: Toast[] = [];
let lastId = 0;
const listeners = new Set<() => void>();

function show(toasts: Toast[]) {
  shown = toasts;
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

const dismiss = (id: number) => show(shown.filter((it) => it.id !== id));

export const dismissBadNews = () => show(shown.filter((it) => it.tone === "good"));

/** Good news goes by itself. Bad news stays until it is dismissed, or its page is left. */
export function toast(text: string, tone: Toast["tone"] = "good") {
  const id = ++lastId;
  show([...shown.filter((it) => it.text !== text).slice(-2), { id, text, tone }]);
  if (tone === "good") setTimeout(() => dismiss(id), 4000);
}

export function Toasts() {
  return (
    <div className="toasts" role="status">
      {useSyncExternalStore(subscribe, () => shown).map(({ id, text, tone }) => (
        <div key={id} className="toast" data-tone={tone}>
          <span>{text}</span>
          <IconButton icon={X} label="Dismiss" onClick={() => dismiss(id)} />
        </div>
      ))}
    </div>
  );
}
