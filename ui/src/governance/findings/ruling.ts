import { useMutation } from "@tanstack/react-query";
import { useState } from "react";

import { http, type Schema } from "@/api/client";
import { describe } from "@/kit/errors";

export type Finding = Schema<"OpenFinding">;
export type Verdict = "accept" | "reject";

export interface Outcome {
  verdict: Verdict;
  ruled: Finding[];
  refused: { finding: Finding; reason: string }[];
}

export const keyOf = ({ asset, column, tag }: Finding) => JSON.stringify([asset.id, column, tag]);

export const nameOf = ({ asset, column, tag }: Finding) => `${tag} on ${asset.name}.${column}`;

/** One refusal does not stop the rest. */
async function ruleOn({ verdict, findings }: { verdict: Verdict; findings: Finding[] }): Promise<Outcome> {
  const outcome: Outcome = { verdict, ruled: [], refused: [] };
  const path = "/api/v1/assets/{asset_id}/tags/{tag}";
  for (const finding of findings) {
    const params = { path: { asset_id: finding.asset.id, tag: finding.tag }, query: { column: finding.column } };
    try {
      await (verdict === "accept" ? http.PUT(path, { params }) : http.DELETE(path, { params }));
      outcome.ruled.push(finding);
    } catch (error) {
      outcome.refused.push({ finding, reason: describe(error) });
    }
  }
  return outcome;
}

/** Rulings queue up, so that a steward need not wait for one before making the next. */
export function useRulings() {
  const { mutateAsync } = useMutation({ mutationFn: ruleOn, scope: { id: "findings" } });
  const [waiting, setWaiting] = useState<string[]>([]);
  const [last, setLast] = useState<Outcome>();
  const [refused, setRefused] = useState<Outcome["refused"]>([]);

  async function rule(verdict: Verdict, findings: Finding[]) {
    const keys = findings.map(keyOf);
    setWaiting((before) => [...before, ...keys]);
    const outcome = await mutateAsync({ verdict, findings });
    setWaiting((before) => before.filter((key) => !keys.includes(key)));
    setRefused((before) => [...before.filter((it) => !keys.includes(keyOf(it.finding))), ...outcome.refused]);
    if (outcome.ruled.length > 0) setLast(outcome);
  }

  return { rule, waiting, last, refused, dismissRefusals: () => setRefused([]) };
}
