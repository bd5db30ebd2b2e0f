import { Database, KeyRound, RadioTower, Send, Unlink } from "lucide-react";
import type { RouteObject } from "react-router";

import { page, type Section } from "@/shell/section";

import { AdminOnly } from "@/session/Needing";

const forAdministrators = (...children: RouteObject[]): RouteObject => ({ Component: AdminOnly, children });

export const operations: Section = {
  title: "Operations",
  links: [
    { name: "Sources", to: "/sources", icon: Database, scope: "admin" },
    { name: "Pipelines", to: "/pipelines", icon: RadioTower, scope: "read" },
    { name: "Gaps", to: "/gaps", icon: Unlink, scope: "read" },
    { name: "Tokens", to: "/tokens", icon: KeyRound, scope: "admin" },
    { name: "Destinations", to: "/destinations", icon: Send, scope: "admin" },
  ],
  routes: [
    page("pipelines", () => import("./pipelines/Pipelines"), [
      page("", () => import("./pipelines/Producers")),
      page("jobs", () => import("./pipelines/Jobs")),
      page("connect", () => import("./pipelines/Connect")),
      forAdministrators(page("rejected", () => import("./pipelines/Rejected"))),
    ]),
    page("gaps", () => import("./gaps/Gaps")),
    forAdministrators(
      page("sources", () => import("./sources/Sources")),
      page("sources/:name", () => import("./sources/Source")),
      page("tokens", () => import("./access/Tokens")),
      page("tokens/users", () => import("./access/Users")),
      page("destinations", () => import("./destinations/Destinations")),
    ),
  ],
};
