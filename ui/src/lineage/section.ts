import { Waypoints } from "lucide-react";

import { page, type Section } from "@/shell/section";

export const lineage: Section = {
  links: [{ name: "Lineage", to: "/lineage", icon: Waypoints, scope: "read" }],
  routes: [page("/lineage", () => import("./Start")), page("/lineage/:id", () => import("./Explorer"))],
};
