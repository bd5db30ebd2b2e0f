import { useQuery } from "@tanstack/react-query";

import { SESSION_KEY } from "@/api/cache";
import { http, type Schema, setCsrfToken } from "@/api/client";

export type Session = Schema<"SessionState">;
export type Scope = Schema<"ViewerCard">["scopes"][number];

export async function readSession(): Promise<Session> {
  const { data } = await http.GET("/api/v1/session");
  if (!data) throw new Error("the server did not say who is signed in");
  setCsrfToken(data.csrf);
  return data;
}

/** Asked again whenever the tab comes to the front, since another may have signed in or out. */
export const useSession = () =>
  useQuery({ queryKey: SESSION_KEY, queryFn: readSession, staleTime: 60_000, refetchOnWindowFocus: "always" });

export const useViewer = () => useSession().data?.viewer;

/** Only to leave out what would be refused. The server decides. */
export function useCan(): (scope: Scope) => boolean {
  const scopes = useViewer()?.scopes ?? [];
  return (scope) => scopes.includes(scope) || scopes.includes("admin");
}
