import { GitCompareArrows, ShieldCheck, UserRoundCheck } from "lucide-react";

import { AdminOnly } from "@/session/Needing";
import { page, type Section } from "@/shell/section";

export const policy: Section = {
  title: "Access",
  links: [
    { name: "Policies", to: "/policies", icon: ShieldCheck, scope: "admin" },
    { name: "Access requests", to: "/requests", icon: UserRoundCheck, scope: "read" },
    { name: "Drift", to: "/drift", icon: GitCompareArrows, scope: "admin" },
  ],
  routes: [
    page("requests", () => import("./requests/Frame"), [
      ...["", "mine", "all"].map((view) => page(view, () => import("./requests/Requests"))),
      page("reads", () => import("./requests/Reads")),
    ]),
    {
      Component: AdminOnly,
      children: [
        page("policies", () => import("./policies/Frame"), [
          page("", () => import("./policies/Policies")),
          page("history", () => import("./policies/History")),
          page("query", () => import("./policies/TryQuery")),
          page("exports", () => import("./policies/Exports")),
        ]),
        page("policies/edit", () => import("./editing/PolicyPage")),
        page("drift", () => import("./drift/Sources")),
        page("drift/:source", () => import("./drift/Source")),
      ],
    },
  ],
};
