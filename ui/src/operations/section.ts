import type { Section } from "@/shell/section";

export const operations: Section = { links: [], routes: [] };
