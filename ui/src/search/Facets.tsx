import { useState } from "react";

import type { Schema } from "@/api/client";
import { type Kind, KINDS } from "@/kit/assets";
import { capitalised, number } from "@/kit/format";

import styles from "./search.module.css";
import { type Field, filtersIn, same, STANDINGS, toggled, without } from "./syntax";
import { useSearch } from "./useSearch";

interface Value {
  value: string;
  count?: number;
}

interface Group {
  field: Field;
  title: string;
  /** Whether a second value widens the search rather than narrows it. */
  widens?: boolean;
  label?: (value: string) => string;
}

const GROUPS: Group[] = [
  {
    field: "kind",
    title: "Kind",
    widens: true,
    label: (it) => (Object.hasOwn(KINDS, it) ? KINDS[it as Kind].name : it),
  },
  { field: "owner", title: "Owner", widens: true },
  { field: "is", title: "Trust", label: (it) => (it === "lapsed" ? "Certification lapsed" : capitalised(it)) },
  { field: "level", title: "Sensitivity", widens: true, label: capitalised },
  { field: "tag", title: "Tag" },
  { field: "domain", title: "Domain", widens: true },
  { field: "term", title: "Glossary term" },
  { field: "namespace", title: "System", widens: true },
];

const STATES = STANDINGS.map((value) => ({ value }));
const FIRST_VALUES = 5;

interface Props {
  query: string;
  onChange: (query: string) => void;
}

export function Facets({ facets, ...props }: Props & Pick<Schema<"SearchResults">, "facets">) {
  return (
    <aside className={styles.facets} aria-label="Filters">
      {GROUPS.map((group) => (
        <Facet
          key={group.field}
          {...props}
          {...group}
          counted={group.field === "is" ? STATES : (facets[group.field] ?? [])}
        />
      ))}
    </aside>
  );
}

function Facet({ field, title, widens, label, counted, query, onChange }: Props & Group & { counted: Value[] }) {
  const [showsAll, setShowsAll] = useState(false);
  const chosen = filtersIn(query).filter((it) => it.field === field && !it.excludes);
  const isChosen = ({ value }: Value) => chosen.some((it) => same(it, { field, value }));
  // Once one kind is chosen the results hold no other, so the others are counted without this filter.
  const needsOthers = Boolean(widens) && chosen.length > 0;
  const others = useSearch(
    without(query, (it) => it.field === field && !it.excludes),
    1,
    needsOthers,
  );
  const known = (needsOthers ? others.data?.facets[field] : undefined) ?? counted;
  const unlisted = chosen.filter((it) => !known.some(({ value }) => same(it, { field, value })));
  const values: Value[] = [...known, ...new Map(unlisted.map((it) => [it.value, it])).values()];
  const isShort = values.length <= FIRST_VALUES + 1;
  if (values.length === 0) return null;
  return (
    <fieldset>
      <legend>{title}</legend>
      {values
        .filter((it, place) => isShort || showsAll || place < FIRST_VALUES || isChosen(it))
        .map((it) => (
          <label key={it.value} title={it.value}>
            <input
              type="checkbox"
              checked={isChosen(it)}
              onChange={() => onChange(toggled(query, { field, value: it.value }))}
            />
            <span className="clipped">{label?.(it.value) ?? it.value}</span>
            {it.count !== undefined && <span className={styles.count}>{number(it.count)}</span>}
          </label>
        ))}
      {!isShort && (
        <button type="button" className={styles.more} aria-expanded={showsAll} onClick={() => setShowsAll(!showsAll)}>
          {showsAll ? "Show fewer" : "Show more"}
        </button>
      )}
    </fieldset>
  );
}
