/** What a view shows while it loads, when it has nothing, and when it failed. */

import { CloudOff, Inbox, Lock, type LucideIcon, SearchX } from "lucide-react";
import type { ReactNode } from "react";

import { ApiError } from "@/api/client";

import { Button } from "./Button";
import { describe } from "./errors";

export function Loading() {
  return (
    <div className="loading" role="status" aria-label="Loading">
      <span />
      <span />
      <span />
    </div>
  );
}

export function Empty(props: { icon?: LucideIcon; title: string; action?: ReactNode; children?: ReactNode }) {
  const Icon = props.icon ?? Inbox;
  return (
    <div className="empty">
      <Icon />
      <strong>{props.title}</strong>
      {props.children && <div className="muted">{props.children}</div>}
      {props.action}
    </div>
  );
}

export function Failed({ error, retry }: { error: unknown; retry?: () => void }) {
  const status = error instanceof ApiError ? error.status : 0;
  const known = { 403: { icon: Lock, title: "Not allowed" }, 404: { icon: SearchX, title: "Not found" } }[status];
  const action = !known && retry && <Button onClick={retry}>Try again</Button>;
  return (
    <div role="alert">
      <Empty {...(known ?? { icon: CloudOff, title: "This could not be loaded" })} action={action}>
        {describe(error)}
      </Empty>
    </div>
  );
}

interface Query<Data> {
  data: Data | undefined;
  error: unknown;
  refetch: () => unknown;
}

/** What was loaded stays while the server is away, so that a form that is being filled in is not lost. */
export function Loaded<Data>({ query, children }: { query: Query<Data>; children: (data: Data) => ReactNode }) {
  const isRefused = query.error instanceof ApiError && [403, 404].includes(query.error.status);
  if (query.data !== undefined && !isRefused) return children(query.data);
  return query.error ? <Failed error={query.error} retry={() => void query.refetch()} /> : <Loading />;
}

interface ListQuery<Item> extends Query<{ pages: { items: Item[] }[] }> {
  hasNextPage: boolean;
  isFetchingNextPage: boolean;
  fetchNextPage: () => unknown;
}

export function LoadedList<Item>(props: {
  query: ListQuery<Item>;
  empty: ReactNode;
  children: (items: Item[]) => ReactNode;
}) {
  const { query } = props;
  return (
    <Loaded query={query}>
      {({ pages }) => {
        const items = pages.flatMap((page) => page.items);
        return (
          <>
            {items.length > 0 ? props.children(items) : !query.hasNextPage && props.empty}
            {query.hasNextPage && (
              <div className="more">
                {Boolean(query.error) && <span role="alert">{describe(query.error)}</span>}
                <Button busy={query.isFetchingNextPage} onClick={() => void query.fetchNextPage()}>
                  Load more
                </Button>
              </div>
            )}
          </>
        );
      }}
    </Loaded>
  );
}
