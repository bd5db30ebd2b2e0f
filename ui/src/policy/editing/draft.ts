import { useState } from "react";

import { cedarOf, type Rule } from "./rule";

/** What was typed, followed by the rule that the form is writing, if it is open. */
export function useDraft(initialText: string, initialRule?: Rule) {
  const [typed, setTyped] = useState(initialText);
  const [rule, setRule] = useState(initialRule);
  const text = rule ? [typed.trimEnd(), cedarOf(rule)].filter(Boolean).join("\n\n") : typed;
  function keepRule() {
    setTyped(text);
    setRule(undefined);
  }
  return { text, rule, setTyped, setRule, keepRule };
}
