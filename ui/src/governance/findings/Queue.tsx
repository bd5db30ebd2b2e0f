import { Check, X } from "lucide-react";
import { type KeyboardEvent, useEffect, useRef, useState } from "react";

import { AssetLink } from "@/kit/assets";
import { Button, IconButton } from "@/kit/Button";
import { FormDialog } from "@/kit/Dialog";
import { capitalised, count } from "@/kit/format";
import { Checkbox } from "@/kit/forms";
import { Card } from "@/kit/Page";
import { Tag } from "@/kit/signals";
import { type Column, Table } from "@/kit/Table";

import { Brief } from "../parts/text";
import styles from "./Queue.module.css";
import { type Finding, keyOf, nameOf, type Verdict } from "./ruling";

function Place({ asset, column, owners }: Finding) {
  return (
    <>
      <AssetLink {...{ asset, column }} />
      <span className="small">
        <Brief muted>{owners.length > 0 ? `Owned by ${owners.join(", ")}` : "No owner"}</Brief>
      </span>
    </>
  );
}

function Proposal({ tag, reason }: Finding) {
  return (
    <>
      <Tag name={tag} />
      <p className="small">{capitalised(reason)}</p>
    </>
  );
}

const FACTS: Column<Finding>[] = [
  { name: "Column", width: "32%", cell: (it) => <Place {...it} /> },
  { name: "Proposed tag, and why", cell: (it) => <Proposal {...it} /> },
  { name: "Confidence", kind: "number", cell: (it) => it.confidence.toFixed(2) },
];

const MOVES: Record<string, number> = { j: 1, ArrowDown: 1, k: -1, ArrowUp: -1 };
const VERDICTS: Record<string, Verdict> = { a: "accept", r: "reject" };
const CONSEQUENCES = {
  accept: "Each tag comes into force on its column, and on every copy downstream.",
  reject: "These columns stay without these tags, and no later scan proposes them again.",
};

export function FindingsTable({ findings }: { findings: Finding[] }) {
  return (
    <Card>
      <Table label="Findings" rows={findings} rowKey={keyOf} columns={FACTS} />
    </Card>
  );
}

/** The row that has the focus is the one that keys act on, unless some are selected. */
export function Queue({ findings, rule }: { findings: Finding[]; rule: (verdict: Verdict, on: Finding[]) => void }) {
  const root = useRef<HTMLDivElement>(null);
  const [ticked, setTicked] = useState<ReadonlySet<string>>(new Set());
  const [asking, setAsking] = useState<Verdict>();
  const selected = findings.filter((it) => ticked.has(keyOf(it)));

  const rows = () => [...(root.current?.querySelectorAll("tbody tr") ?? [])];
  const focus = (place: number) => rows()[place]?.querySelector("input")?.focus();
  // On arrival, and when a ruling on several has taken away the row that had the focus.
  useEffect(() => {
    const isAdrift = !document.activeElement?.closest("main, header, dialog");
    if (!asking && isAdrift) root.current?.querySelector<HTMLElement>("tbody input")?.focus();
  }, [asking]);

  function toggle(finding: Finding) {
    const next = new Set(ticked);
    if (!next.delete(keyOf(finding))) next.add(keyOf(finding));
    setTicked(next);
  }

  function ruleOnOne(verdict: Verdict, finding: Finding) {
    const place = findings.indexOf(finding);
    focus(place + 1 < findings.length ? place + 1 : place - 1);
    rule(verdict, [finding]);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const place = rows().findIndex((row) => row.contains(document.activeElement));
    const [finding, move, verdict] = [findings[place], MOVES[event.key], VERDICTS[event.key]];
    if (move) focus(Math.max(place + move, 0));
    else if (event.repeat) return;
    else if (event.key === "x" && finding) toggle(finding);
    else if (verdict && selected.length > 0) setAsking(verdict);
    else if (verdict && finding) ruleOnOne(verdict, finding);
    else return;
    event.preventDefault();
  }

  const tick: Column<Finding> = {
    name: "Select",
    kind: "actions",
    cell: (it) => (
      <input
        type="checkbox"
        aria-label={`Select ${nameOf(it)}`}
        checked={ticked.has(keyOf(it))}
        onChange={() => toggle(it)}
      />
    ),
  };
  const actions: Column<Finding> = {
    name: "Ruling",
    kind: "actions",
    cell: (it) => (
      <>
        <Button icon={Check} aria-label={`Accept ${nameOf(it)}`} onClick={() => ruleOnOne("accept", it)}>
          Accept
        </Button>
        <IconButton icon={X} label={`Reject ${nameOf(it)}`} onClick={() => ruleOnOne("reject", it)} />
      </>
    ),
  };

  return (
    <>
      <div ref={root} className={`stack ${styles.queue}`} onKeyDown={onKeyDown}>
        <div className={`row spread ${styles.toolbar}`}>
          <div className="row">
            <Checkbox
              label={`Select all ${findings.length} shown`}
              checked={selected.length === findings.length}
              onChange={({ target }) => setTicked(new Set(target.checked ? findings.map(keyOf) : []))}
            />
            {selected.length > 0 && (
              <>
                <Button icon={Check} variant="primary" onClick={() => setAsking("accept")}>
                  Accept {selected.length}
                </Button>
                <Button icon={X} onClick={() => setAsking("reject")}>
                  Reject {selected.length}
                </Button>
              </>
            )}
          </div>
          <Keys />
        </div>
        <Card>
          <Table label="Findings" rows={findings} rowKey={keyOf} columns={[tick, ...FACTS, actions]} />
        </Card>
      </div>
      {asking && (
        <FormDialog
          title={`${capitalised(asking)} ${count(selected.length, "finding")}?`}
          action={capitalised(asking)}
          danger={asking === "reject"}
          onClose={() => setAsking(undefined)}
          onSubmit={() => {
            rule(asking, selected);
            setTicked(new Set());
            setAsking(undefined);
            return Promise.resolve();
          }}
        >
          <p>{CONSEQUENCES[asking]}</p>
        </FormDialog>
      )}
    </>
  );
}

function Keys() {
  return (
    <span className={`muted small ${styles.keys}`}>
      {Object.entries({ j: "down", k: "up", x: "select", a: "accept", r: "reject" }).map(([key, does]) => (
        <span key={key}>
          <kbd>{key}</kbd> {does}
        </span>
      ))}
    </span>
  );
}
