import { Search } from "lucide-react";

import { page, type Section } from "@/shell/section";

export const search: Section = {
  links: [{ name: "Search", to: "/", icon: Search, scope: "read" }],
  routes: [page("/", () => import("./SearchPage"))],
};
