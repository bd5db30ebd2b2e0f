import { keepPreviousData } from "@tanstack/react-query";

import { api } from "@/api/client";

/** One page of a search. The last answer stays while the next is on its way. */
export function useSearch(q: string, limit: number, enabled = true) {
  const options = { enabled, placeholderData: keepPreviousData };
  return api.useQuery("get", "/api/v1/search", { params: { query: { q, limit } } }, options);
}
