import { Link } from "react-router";

import { searchPath } from "@/kit/assets";
import { number } from "@/kit/format";
import { Figure } from "@/kit/Page";

import styles from "./search.module.css";
import { useSearch } from "./useSearch";

const TROUBLES = [
  { name: "Stale", query: "is:stale state:live", tone: "bad" },
  { name: "Failing checks", query: "is:failing state:live", tone: "bad" },
  { name: "Certification lapsed", query: "is:lapsed state:live", tone: "warn" },
  { name: "Without an owner", query: "-has:owner state:live", tone: "warn" },
  { name: "Deprecated", query: "is:deprecated state:live", tone: undefined },
] as const;

export function Attention() {
  return (
    <nav className={styles.attention} aria-label="Needs attention">
      {TROUBLES.map((trouble) => (
        <Trouble key={trouble.name} {...trouble} />
      ))}
    </nav>
  );
}

function Trouble({ name, query, tone }: (typeof TROUBLES)[number]) {
  const { data, isError } = useSearch(query, 1);
  const first = data?.items[0]?.name;
  const note = isError
    ? "Could not be counted"
    : !data
      ? "\u00a0"
      : !first
        ? "None"
        : data.total > 1
          ? `${first}, …`
          : first;
  return (
    <Link to={searchPath(query)}>
      <Figure name={name} tone={first ? tone : undefined} note={note}>
        {data ? number(data.total) : "–"}
      </Figure>
    </Link>
  );
}
