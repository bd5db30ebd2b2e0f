import type { Section } from "@/shell/section";

export const lineage: Section = { links: [], routes: [] };
