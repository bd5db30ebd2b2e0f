import { Plus, RotateCcw } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { Link } from "react-router";

import { AddEdge } from "@/edge/AddEdge";
import { assetPath, KindIcon } from "@/kit/assets";
import { Button, IconButton } from "@/kit/Button";
import { useCan } from "@/session/session";

import type { Asset } from "./cards";
import styles from "./Explorer.module.css";
import { dayOf, isDate, type View } from "./view";

interface Props {
  start: Asset;
  chosen: Asset | undefined;
  tags: string[];
  view: View;
  change: (changes: Partial<View>) => void;
  reset: () => void;
}

export function Toolbar({ start, chosen, tags, view, change, reset }: Props) {
  const can = useCan();
  const [isAdding, setAdding] = useState(false);
  return (
    <header className={styles.toolbar}>
      <h1>
        <KindIcon kind={start.kind} />
        <Link className="clipped" to={assetPath(start.id)} title={start.namespace}>
          {start.name}
        </Link>
      </h1>
      <label>
        <span className="muted">Tag</span>
        <select aria-label="Tag" value={view.tag ?? ""} onChange={(event) => change({ tag: event.target.value })}>
          <option value="">None</option>
          {[...new Set(view.tag ? [...tags, view.tag] : tags)].map((tag) => (
            <option key={tag}>{tag}</option>
          ))}
        </select>
      </label>
      <DateField date={view.date} onChange={(date) => change({ date })} />
      <span className="row tight">
        {can("steward") && (
          <Button icon={Plus} onClick={() => setAdding(true)}>
            Add an edge
          </Button>
        )}
        <IconButton icon={RotateCcw} label="Reset the view" onClick={reset} />
      </span>
      {isAdding && <AddEdge from={chosen ?? start} onClose={() => setAdding(false)} />}
    </header>
  );
}

/** The field keeps its own text, since a date passes through many that are none as it is typed. */
function DateField({ date, onChange }: { date: string | undefined; onChange: (date: string | undefined) => void }) {
  const field = useRef<HTMLInputElement>(null);
  const [today] = useState(() => dayOf(Date.now()));
  useEffect(() => {
    if (field.current && field.current.value !== (date ?? "")) field.current.value = date ?? "";
  }, [date]);
  return (
    <label>
      <span className="muted">As of</span>
      <input
        ref={field}
        type="date"
        max={today}
        onChange={({ target: { value, validity } }) => {
          if (validity.valid && (!value || isDate(value))) onChange(value || undefined);
        }}
      />
    </label>
  );
}
