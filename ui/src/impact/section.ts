import { Zap } from "lucide-react";

import { page, type Section } from "@/shell/section";

export const impact: Section = {
  links: [{ name: "Impact", to: "/impact", icon: Zap, scope: "read" }],
  routes: [page("/impact", () => import("./ImpactPage"))],
};
