import { X } from "lucide-react";

import styles from "../Asset.module.css";

/** The cross inside a badge. */
export function Remove({ label, onClick }: { label: string; onClick: () => void }) {
  return (
    <button type="button" className={styles.remove} aria-label={label} title={label} onClick={onClick}>
      <X />
    </button>
  );
}
