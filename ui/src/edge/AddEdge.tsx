import { ArrowRight, Plus, X } from "lucide-react";
import { useState } from "react";

import { cache } from "@/api/cache";
import { http } from "@/api/client";
import { AssetPicker } from "@/kit/AssetPicker";
import { Button, IconButton } from "@/kit/Button";
import { ColumnInput } from "@/kit/ColumnInput";
import { FormDialog } from "@/kit/Dialog";
import { describe } from "@/kit/errors";
import { TextArea, type Values } from "@/kit/forms";

import styles from "./edge.module.css";
import type { Ends } from "./EdgePanel";

interface Pair {
  from_column: string;
  to_column: string;
}

export function AddEdge({ from, to, onClose }: Partial<Ends> & { onClose: () => void }) {
  const [ids, setIds] = useState({ from: from?.id, to: to?.id });
  const [pairs, setPairs] = useState<Pair[]>([]);
  const change = (place: number, part: Partial<Pair>) =>
    setPairs(pairs.map((pair, at) => (at === place ? { ...pair, ...part } : pair)));
  return (
    <FormDialog
      title="Add an edge"
      action="Add"
      done="The edge is added."
      onClose={onClose}
      onSubmit={(values) => state(values, pairs)}
    >
      <p className="muted">
        For a flow of data that no pipeline reports. Tags will follow it, even if it is withdrawn later.
      </p>
      <AssetPicker label="From" name="from" required initial={from} onPick={({ id }) => setIds({ ...ids, from: id })} />
      <AssetPicker label="To" name="to" required initial={to} onPick={({ id }) => setIds({ ...ids, to: id })} />
      {pairs.map((pair, place) => (
        <div key={place} className={styles.pairFields}>
          <ColumnInput
            aria-label={`Source column ${place + 1}`}
            placeholder="Source column"
            required
            autoFocus
            assetId={ids.from}
            value={pair.from_column}
            onChange={(from_column) => change(place, { from_column })}
          />
          <ArrowRight className="muted" />
          <ColumnInput
            aria-label={`Target column ${place + 1}`}
            placeholder="Target column"
            required
            assetId={ids.to}
            value={pair.to_column}
            onChange={(to_column) => change(place, { to_column })}
          />
          <IconButton icon={X} label={`Remove pair ${place + 1}`} onClick={() => setPairs(pairs.toSpliced(place, 1))} />
        </div>
      ))}
      <div>
        <Button icon={Plus} onClick={() => setPairs([...pairs, { from_column: "", to_column: "" }])}>
          Pair two columns
        </Button>
      </div>
      <TextArea label="Note" name="note" rows={2} maxLength={2000} hint="Optional. How does the data get there?" />
    </FormDialog>
  );
}

/** The API takes one pair at a time. Stating one again does no harm, so the form can be mended and sent once more. */
async function state(values: Values, pairs: Pair[]) {
  const params = { path: { from_id: values.text("from"), to_id: values.text("to") } };
  for (const [added, pair] of (pairs.length > 0 ? pairs : [{}]).entries()) {
    try {
      await http.PUT("/api/v1/edges/{from_id}/{to_id}", { params, body: { ...pair, note: values.text("note") } });
    } catch (error) {
      if (added === 0) throw error;
      void cache.invalidateQueries();
      throw new Error(`${describe(error)} The edge has been added with the earlier pairs.`, {
        cause: error,
      });
    }
  }
}
