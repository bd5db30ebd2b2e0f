import type { Section } from "@/shell/section";

export const search: Section = { links: [], routes: [] };
