import { useState } from "react";

import { Button } from "@/kit/Button";
import { number } from "@/kit/format";

type Fetch<Item> = (query: {
  limit: number;
  cursor?: number;
}) => Promise<{ data?: { items: Item[]; next: string | null } }>;

/** All of a list whose cursor is an offset. */
export async function everyPage<Item>(fetch: Fetch<Item>): Promise<Item[]> {
  const items: Item[] = [];
  for (let cursor: number | undefined = 0; cursor !== undefined;) {
    const { data } = await fetch({ limit: 1000, cursor });
    items.push(...(data?.items ?? []));
    cursor = data?.next ? Number(data.next) : undefined;
  }
  return items;
}

/** The start of a list that may be too long to draw, and a button for more of it. */
export function useFirst<Item>(items: readonly Item[], first: number) {
  const [limit, setLimit] = useState(first);
  const more = items.length > limit && (
    <div className="more">
      <span className="muted small">
        {number(limit)} of {number(items.length)}
      </span>
      <Button onClick={() => setLimit(limit + Math.max(first, 100))}>Show more</Button>
    </div>
  );
  return [items.slice(0, limit), more] as const;
}
