import type { ReactNode } from "react";
import { Navigate, useLocation } from "react-router";

import { Loaded } from "@/kit/states";

import { useSession } from "./session";

export function SignedIn({ children }: { children: ReactNode }) {
  const { pathname, search } = useLocation();
  const signIn = `/sign-in?${new URLSearchParams({ next: pathname + search })}`;
  return <Loaded query={useSession()}>{({ viewer }) => (viewer ? children : <Navigate to={signIn} replace />)}</Loaded>;
}
