import { page, type Section } from "@/shell/section";

import { TABS } from "./tabs";

const tabs = TABS.map(({ path, load }) => page(path, load));

export const asset: Section = {
  links: [],
  routes: [page("/assets/:id", () => import("./AssetPage"), tabs), page("/jobs/:id", () => import("./JobPage"))],
};
