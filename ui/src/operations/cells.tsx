import type { ReactNode } from "react";
import { Link } from "react-router";

import type { Schema } from "@/api/client";
import { Nothing } from "@/kit/text";

import styles from "./operations.module.css";

/** A table's cell that holds text of any length, perhaps with a second line. */
export function Cell({ children, note }: { children: ReactNode; note?: ReactNode }) {
  return (
    <span className={styles.wrapped}>
      {children || <Nothing />}
      {note && <span className={`${styles.wrapped} muted small`}>{note}</span>}
    </span>
  );
}

export const JobLink = ({ job }: { job: Schema<"JobCard"> }) => <Link to={`/jobs/${job.id}`}>{job.name}</Link>;
