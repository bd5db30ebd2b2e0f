import { CircleAlert, CircleCheck, Info, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";

export type Tone = "neutral" | "accent" | "good" | "warn" | "bad" | "dye";

export function Badge(props: { tone?: Tone; icon?: LucideIcon; title?: string; children: ReactNode }) {
  return (
    <span className="badge" data-tone={props.tone ?? "neutral"} title={props.title}>
      {props.icon && <props.icon />}
      {props.children}
    </span>
  );
}

const ICONS = { neutral: Info, accent: Info, dye: Info, good: CircleCheck, warn: TriangleAlert, bad: CircleAlert };

/** Something that the reader must not miss. */
export function Banner(props: {
  tone: Tone;
  icon?: LucideIcon;
  title?: string;
  action?: ReactNode;
  children?: ReactNode;
}) {
  const Icon = props.icon ?? ICONS[props.tone];
  return (
    <div className="banner" data-tone={props.tone} role={props.tone === "bad" ? "alert" : "note"}>
      <Icon />
      <div>
        {props.title && <strong>{props.title} </strong>}
        {props.children}
      </div>
      {props.action}
    </div>
  );
}
