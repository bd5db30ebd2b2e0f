import { useState } from "react";

import { api, http, rawBody, type Schema } from "@/api/client";
import { Banner } from "@/kit/Badge";
import { Dialog, FormDialog } from "@/kit/Dialog";
import { number } from "@/kit/format";
import { TextArea } from "@/kit/forms";
import { Facts } from "@/kit/Page";
import { Failed, Loading } from "@/kit/states";
import { Time } from "@/kit/text";

import { indent } from "./indent";

const TITLE = "Rejected event";
const LONGEST_EDITED = 500_000;

function hintFor(content: string | null): string {
  if (content === null) return "Its content was not kept. Paste the event to send it again.";
  if (content.length > LONGEST_EDITED)
    return `Only its first ${number(LONGEST_EDITED)} characters are shown. It can be replayed whole, as it is.`;
  return "Correct it here, or replay it as it came. Credentials are masked, and stay so in a corrected event.";
}

function Replay({ event, onClose }: { event: Schema<"RejectedEventDetail">; onClose: () => void }) {
  const content = event.content ?? "";
  const isTooLong = content.length > LONGEST_EDITED;
  const [original] = useState(() => (isTooLong ? content.slice(0, LONGEST_EDITED) : indent(content)));
  const [text, setText] = useState(original);
  const isCorrected = text !== original;
  async function replay() {
    // Without a body, the server would replay the event as it came.
    if (isCorrected && !text.trim()) throw new Error("the event is empty");
    const params = { path: { rejection_id: event.id } };
    const body = (isCorrected ? rawBody(text, "application/json") : {}) as object;
    return http.POST("/api/v1/rejected/{rejection_id}/replay", { params, ...body });
  }
  return (
    <FormDialog
      title={TITLE}
      wide
      action={isCorrected ? "Replay corrected" : "Replay as it is"}
      done="The event was accepted"
      onSubmit={replay}
      onClose={onClose}
    >
      <Banner tone="warn" title="Reason:">
        {event.reason}
      </Banner>
      <Facts facts={{ Received: <Time at={event.received_at} />, "Sent by": event.actor, From: event.origin }} />
      <TextArea
        label="Event"
        hint={hintFor(event.content)}
        className="mono"
        rows={14}
        spellCheck={false}
        readOnly={isTooLong}
        value={text}
        onChange={(change) => setText(change.target.value)}
      />
    </FormDialog>
  );
}

export function RejectedEvent({ id, onClose }: { id: string; onClose: () => void }) {
  // It never changes, and once it has been replayed there is nothing to ask for.
  const options = { staleTime: "static", gcTime: 0 } as const;
  const params = { path: { rejection_id: id } };
  const { data, error, refetch } = api.useQuery("get", "/api/v1/rejected/{rejection_id}", { params }, options);
  if (data) return <Replay event={data} onClose={onClose} />;
  return (
    <Dialog title={TITLE} wide onClose={onClose}>
      {error ? <Failed error={error} retry={() => void refetch()} /> : <Loading />}
    </Dialog>
  );
}
