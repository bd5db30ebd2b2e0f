/** Lists that a page needs whole: to draw a tree, or to offer as choices. */

import { useQuery } from "@tanstack/react-query";

import { http } from "@/api/client";

type Get<Item> = (options: {
  params: { query: { limit: number; cursor?: number } };
}) => Promise<{ data?: { items: Item[]; next: string | null } }>;

function useWhole<Item>(name: string, get: Get<Item>) {
  return useQuery({
    queryKey: ["whole", name],
    async queryFn() {
      const items: Item[] = [];
      let cursor: number | undefined;
      do {
        const { data } = await get({ params: { query: { limit: 1000, cursor } } });
        items.push(...(data?.items ?? []));
        cursor = data?.next ? Number(data.next) : undefined;
      } while (cursor);
      return items;
    },
  });
}

export const useOwners = () => useWhole("owners", (page) => http.GET("/api/v1/owners", page));
export const useDomains = () => useWhole("domains", (page) => http.GET("/api/v1/domains", page));
export const useTerms = () => useWhole("terms", (page) => http.GET("/api/v1/glossary", page));
export const useTags = () => useWhole("tags", (page) => http.GET("/api/v1/tags", page));
export const useNoticeKinds = () => useWhole("notice kinds", (page) => http.GET("/api/v1/notice-kinds", page));
export const useDestinations = () => useWhole("destinations", (page) => http.GET("/api/v1/destinations", page));
