import type { ReactNode } from "react";
import { Navigate, useLocation } from "react-router";

import { Loaded } from "@/kit/states";

import { credentialsIn } from "./arrival";
import { useSession } from "./session";

export function SignedIn({ children }: { children: ReactNode }) {
  const { pathname, search, hash } = useLocation();
  const session = useSession();
  const signIn =
    pathname + search === "/" ? "/sign-in" : `/sign-in?${new URLSearchParams({ next: pathname + search })}`;
  if (credentialsIn(hash)) return <Navigate to={signIn + hash} replace />;
  return <Loaded query={session}>{({ viewer }) => (viewer ? children : <Navigate to={signIn} replace />)}</Loaded>;
}
