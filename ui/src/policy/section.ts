import type { Section } from "@/shell/section";

export const policy: Section = { title: "Access", links: [], routes: [] };
