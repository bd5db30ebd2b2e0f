import { useQuery } from "@tanstack/react-query";

import { SESSION_KEY } from "@/api/cache";
import { setCsrfToken } from "@/api/client";

export type Scope = "read" | "ingest" | "decide" | "steward" | "privacy" | "admin";

export interface Session {
  viewer: { name: string; user: string | null; scopes: Scope[]; groups: string[] } | null;
  csrf: string | null;
  oidc: string | null;
}

export function useSession() {
  return useQuery({
    queryKey: SESSION_KEY,
    staleTime: 60_000,
    async queryFn() {
      const session = (await (await fetch("/api/v1/session")).json()) as Session;
      setCsrfToken(session.csrf);
      return session;
    },
  });
}

export const useViewer = () => useSession().data?.viewer;

/** Only to leave out what would be refused. The server decides. */
export function useCan(): (scope: Scope) => boolean {
  const scopes = useViewer()?.scopes ?? [];
  return (scope) => scopes.includes(scope) || scopes.includes("admin");
}
