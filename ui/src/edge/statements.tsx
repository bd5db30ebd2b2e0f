/** A person's own word on an edge: that it is so, or that it is not. */

import { Check, Flag, Undo2 } from "lucide-react";

import { http, type Schema } from "@/api/client";
import { FormButton } from "@/kit/Dialog";
import { TextArea } from "@/kit/forms";
import { useViewer } from "@/session/session";

import type { Ends } from "./EdgePanel";

const EDGE = "/api/v1/edges/{from_id}/{to_id}";
const DISPUTE = "/api/v1/edges/{from_id}/{to_id}/dispute";

export const between = ({ from, to }: Ends) => ({ params: { path: { from_id: from.id, to_id: to.id } } });

export function useIsMine() {
  const name = useViewer()?.name;
  return ({ source }: Schema<"Evidence">) => ["person", "dispute"].includes(source.kind) && source.name === name;
}

export function StateEdge(ends: Ends) {
  return (
    <FormButton
      label="Confirm"
      icon={Check}
      title="Confirm this edge"
      action="Confirm"
      done="The edge is confirmed."
      onSubmit={(values) => http.PUT(EDGE, { ...between(ends), body: { note: values.text("note") } })}
    >
      <p>
        You state that {ends.from.name} feeds {ends.to.name}. The edge then holds until you withdraw that, whatever its
        jobs go on to do.
      </p>
      <p className="muted">
        This names no columns, so tags will also pass between columns of the same name, and impact counts the whole
        asset as possibly affected. To state only some columns, use “Add an edge”.
      </p>
      <TextArea label="Note" name="note" maxLength={2000} hint="Optional. How do you know?" />
    </FormButton>
  );
}

export function DisputeEdge(ends: Ends) {
  return (
    <FormButton
      label="Dispute"
      icon={Flag}
      title="Dispute this edge"
      action="Dispute"
      done="The edge is marked as disputed."
      onSubmit={(values) => http.PUT(DISPUTE, { ...between(ends), body: { note: values.text("note") } })}
    >
      <p>Everyone will see the edge marked as disputed. Tags and impact still follow it.</p>
      <TextArea label="Why is it wrong?" name="note" required maxLength={2000} />
    </FormButton>
  );
}

export function WithdrawWord({ word, ...ends }: Ends & { word: "statement" | "dispute" }) {
  return (
    <FormButton
      label={`Withdraw my ${word}`}
      icon={Undo2}
      title={`Withdraw your ${word}?`}
      action="Withdraw"
      done={`Your ${word} is withdrawn.`}
      onSubmit={() => http.DELETE(word === "dispute" ? DISPUTE : EDGE, between(ends))}
    >
      <p>
        What others have said of this edge stays.
        {word === "statement" && " If nothing else shows it, it ends. Tags that have crossed it stay where they are."}
      </p>
    </FormButton>
  );
}
