import { count } from "@/kit/format";

import styles from "./operations.module.css";

const SHOWN = 20;

/** The first of a list of sentences, and how many more there are. */
export function Remarks({ remarks, total = remarks.length }: { remarks: string[]; total?: number }) {
  const shown = remarks.slice(0, SHOWN);
  return (
    <ul className={styles.remarks}>
      {shown.map((remark, place) => (
        <li key={place}>{remark}</li>
      ))}
      {total > shown.length && <li>And {count(total - shown.length, "other")}.</li>}
    </ul>
  );
}
