import type { LucideIcon } from "lucide-react";
import type { ComponentType } from "react";
import type { RouteObject } from "react-router";

import type { Scope } from "@/session/session";

export interface Destination {
  name: string;
  to: string;
  icon: LucideIcon;
  /** Without it, the link is left out. */
  scope: Scope;
}

/** One part of the product: its pages, and their links in the sidebar. */
export interface Section {
  title?: string;
  links: Destination[];
  routes: RouteObject[];
}

/** A route whose code is fetched when it is first visited. */
export function page(
  path: string,
  load: () => Promise<{ default: ComponentType }>,
  children?: RouteObject[],
): RouteObject {
  return { path, children, lazy: async () => ({ Component: (await load()).default }) };
}
