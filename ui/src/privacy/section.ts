import type { Section } from "@/shell/section";

export const privacy: Section = { title: "Privacy", links: [], routes: [] };
