import type { Section } from "@/shell/section";

export const governance: Section = { links: [], routes: [] };
