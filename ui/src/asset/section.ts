import type { Section } from "@/shell/section";

export const asset: Section = { links: [], routes: [] };
