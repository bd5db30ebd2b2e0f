import { ChevronDown, ChevronRight, SearchX } from "lucide-react";
import { type ReactNode, useState } from "react";

import { useAddress } from "@/kit/address";
import { IconButton } from "@/kit/Button";
import { Empty } from "@/kit/states";
import { type Column, Table } from "@/kit/Table";

import { Few } from "../parts/Few";
import { matches } from "../parts/filters";
import styles from "../parts/parts.module.css";
import { type Branch, branches, type Node } from "./tree";

const DEEPEST_INDENT = 8;

/** Narrowed by the address's `q`, which is looked for in each item's `words`. */
export function TreeTable<Item>(props: {
  label: string;
  heading: string;
  nodes: Node<Item>[];
  words: (item: Item) => (string | null)[];
  name: (item: Item) => ReactNode;
  columns: (Column<Branch<Item>> | false)[];
}) {
  const wanted = useAddress()[0]("q");
  // What was closed for one search must not hide the matches of the next.
  const [folded, setFolded] = useState({ wanted, keys: [] as string[] });
  const closed = folded.wanted === wanted ? folded.keys : [];
  const rows = branches(
    props.nodes,
    (item) => matches(wanted, ...props.words(item)),
    (key) => closed.includes(key),
  );

  function cell({ key, name, item, depth, hasChildren }: Branch<Item>) {
    const isOpen = !closed.includes(key);
    return (
      <div className={styles.branch} style={{ marginLeft: Math.min(depth, DEEPEST_INDENT) * 20 - 8 }}>
        {hasChildren ? (
          <IconButton
            icon={isOpen ? ChevronDown : ChevronRight}
            label={`${props.label} under ${name}`}
            aria-expanded={isOpen}
            onClick={() => setFolded({ wanted, keys: isOpen ? [...closed, key] : closed.filter((it) => it !== key) })}
          />
        ) : (
          <span />
        )}
        {props.name(item)}
      </div>
    );
  }

  if (rows.length === 0) return <Empty icon={SearchX} title="Nothing matches" />;
  const columns = [{ name: props.heading, width: "30%", cell }, ...props.columns];
  return (
    <Few of={rows}>{(few) => <Table label={props.label} rows={few} rowKey={(it) => it.key} columns={columns} />}</Few>
  );
}
