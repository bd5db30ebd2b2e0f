/** A common rule about tags, and its Cedar. */

import type { Mask } from "../masks";

export interface Rule {
  effect: "allow" | "mask" | "unmask" | "deny";
  mask: Mask;
  /** A column needs any of these. With none, the rule is about every column. */
  tags: string[];
  exceptTags: string[];
  /** A reader matches if they have one item of each list that is not empty. */
  roles: string[];
  groups: string[];
  regions: string[];
  purposes: string[];
  /** The rule is about everyone but the readers who match. */
  inverted: boolean;
  rowFilter: string;
  description: string;
}

export const BLANK: Rule = {
  effect: "mask",
  mask: "hash",
  tags: [],
  exceptTags: [],
  roles: [],
  groups: [],
  regions: [],
  purposes: [],
  inverted: false,
  rowFilter: "",
  description: "",
};

/** Not JSON's escapes, which Cedar does not share. What cannot be seen is spelled out, for whoever reviews it. */
export function quoted(text: string): string {
  const spelled = (mark: string) => `\\u{${(mark.codePointAt(0) ?? 0).toString(16)}}`;
  return `"${text.replace(/["\\]/g, "\\$&").replace(/[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu, spelled)}"`;
}

function anyOf(items: string[], one: (item: string) => string, many: (set: string) => string): string[] {
  const [first, ...others] = [...new Set(items)].map(quoted);
  if (first === undefined) return [];
  return [others.length === 0 ? one(first) : many(`[${[first, ...others].join(", ")}]`)];
}

const holdsAny = (set: string, items: string[]) =>
  anyOf(
    items,
    (item) => `${set}.contains(${item})`,
    (all) => `${set}.containsAny(${all})`,
  );

const isAny = (text: string, items: string[]) =>
  anyOf(
    items,
    (item) => `${text} == ${item}`,
    (all) => `${all}.contains(${text})`,
  );

export const readerConditions = (rule: Rule) => [
  ...holdsAny("principal.roles", rule.roles),
  ...holdsAny("principal.groups", rule.groups),
  ...isAny("principal.region", rule.regions),
  ...isAny("context.purpose", rule.purposes),
];

function clause(word: "when" | "unless", conditions: string[]): string[] {
  if (conditions.length < 2) return conditions.map((condition) => `${word} { ${condition} }`);
  return [`${word} {\n    ${conditions.join(" &&\n    ")}\n}`];
}

export function cedarOf(rule: Rule): string {
  const [tagged, readers] = [holdsAny("resource.tags", rule.tags), readerConditions(rule)];
  const lines = [
    rule.description && `@description(${quoted(rule.description)})`,
    rule.effect === "mask" && `@mask(${quoted(rule.mask)})`,
    rule.effect === "unmask" && "@unmask",
    rule.effect !== "deny" && rule.rowFilter && `@row_filter(${quoted(rule.rowFilter)})`,
    `${rule.effect === "deny" ? "forbid" : "permit"} (principal, action == Action::"read", resource)`,
    ...clause("when", rule.inverted ? tagged : [...tagged, ...readers]),
    ...clause("unless", rule.inverted ? readers : []),
    ...clause("unless", holdsAny("resource.tags", rule.exceptTags)),
  ];
  return `${lines.filter(Boolean).join("\n")};\n`;
}
