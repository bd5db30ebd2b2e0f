import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

type Props = ComponentProps<"button"> & { icon?: LucideIcon; variant?: "primary" | "danger" | "quiet"; busy?: boolean };

/** For a link that looks like one, use `className="button"`. */
export function Button({ icon, variant, busy, disabled, children, ...rest }: Props) {
  const Icon = busy ? LoaderCircle : icon;
  return (
    <button type="button" className="button" data-variant={variant} disabled={disabled || busy} {...rest}>
      {Icon && <Icon className={busy ? "spinning" : undefined} />}
      {children}
    </button>
  );
}

export function IconButton({ label, ...rest }: Omit<Props, "children"> & { icon: LucideIcon; label: string }) {
  return <Button variant="quiet" className="button square" aria-label={label} title={label} {...rest} />;
}
