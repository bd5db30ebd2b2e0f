import type { Section } from "@/shell/section";

export const impact: Section = { links: [], routes: [] };
