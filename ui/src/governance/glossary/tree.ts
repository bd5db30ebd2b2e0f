export interface Node<Item> {
  key: string;
  parent: string | null;
  name: string;
  item: Item;
}

export interface Branch<Item> extends Node<Item> {
  depth: number;
  hasChildren: boolean;
}

/** The rows of a tree, from the top down: those that are wanted and all above them, but nothing under a closed one. */
export function branches<Item>(
  nodes: Node<Item>[],
  isWanted: (item: Item) => boolean,
  isClosed: (key: string) => boolean,
): Branch<Item>[] {
  const children = new Map<string | null, Node<Item>[]>([
    [null, []],
    ...nodes.map((it) => [it.key, []] as [string, Node<Item>[]]),
  ]);
  for (const node of nodes) (children.get(node.parent) ?? children.get(null))?.push(node);

  function under(parent: string | null, depth: number): Branch<Item>[] {
    return (children.get(parent) ?? []).flatMap((node) => {
      const below = under(node.key, depth + 1);
      if (below.length === 0 && !isWanted(node.item)) return [];
      return [{ ...node, depth, hasChildren: below.length > 0 }, ...(isClosed(node.key) ? [] : below)];
    });
  }
  return under(null, 0);
}

/** The nearest tag above it that is defined. */
export function parentTag(name: string, defined: ReadonlySet<string>): string | null {
  const parent = name.slice(0, Math.max(name.lastIndexOf("."), 0));
  return parent === "" ? null : defined.has(parent) ? parent : parentTag(parent, defined);
}
