import { MutationCache, QueryCache, QueryClient } from "@tanstack/react-query";

import { toast } from "@/kit/toasts";
import { describe } from "@/kit/errors";

import { ApiError } from "./client";

declare module "@tanstack/react-query" {
  interface Register {
    /** `inline` is for a form that shows its own error. `readOnly` is for a POST that changes nothing. */
    mutationMeta: { inline?: boolean; readOnly?: boolean; done?: string };
  }
}

export const SESSION_KEY = ["session"];

function noticeSignOut(error: Error) {
  if (error instanceof ApiError && error.status === 401) void cache.invalidateQueries({ queryKey: SESSION_KEY });
}

export const cache: QueryClient = new QueryClient({
  defaultOptions: {
    // The server is often on this machine, so the browser's idea of being offline says nothing.
    queries: { staleTime: 10_000, retry: false, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
  queryCache: new QueryCache({ onError: noticeSignOut }),
  mutationCache: new MutationCache({
    // An edit returns once it shows, and a tag or an owner can show on any page.
    async onSuccess(_data, _variables, _context, { meta }) {
      if (!meta?.readOnly) await cache.invalidateQueries();
      if (meta?.done) toast(meta.done);
    },
    onError(error, _variables, _context, { meta }) {
      noticeSignOut(error);
      if (!meta?.inline) toast(describe(error), "bad");
    },
  }),
});
