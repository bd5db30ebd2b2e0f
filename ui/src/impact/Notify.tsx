import { useMutation, useQuery } from "@tanstack/react-query";
import { Send } from "lucide-react";
import { useState } from "react";

import { http, type Schema } from "@/api/client";
import { Badge, Banner } from "@/kit/Badge";
import { Button } from "@/kit/Button";
import { Dialog } from "@/kit/Dialog";
import { describe } from "@/kit/errors";
import { count, number } from "@/kit/format";
import { TextArea, Values } from "@/kit/forms";
import { Loaded } from "@/kit/states";

import type { Change } from "./change";
import { LongTable } from "./LongTable";

type Announcement = Schema<"Announcement">;

const MOST_NAMES = 5;

async function announce(body: Schema<"PlannedChange">) {
  return (await http.POST("/api/v1/impact/notify", { body })).data;
}

export function Notify({ change }: { change: Change }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button variant="primary" icon={Send} onClick={() => setOpen(true)}>
        Notify owners
      </Button>
      {isOpen && (
        <Dialog title="Notify the owners" wide onClose={() => setOpen(false)}>
          <Form change={change} onClose={() => setOpen(false)} />
        </Dialog>
      )}
    </>
  );
}

function Form({ change, onClose }: { change: Change; onClose: () => void }) {
  const preview = useQuery({
    queryKey: ["announcement", change],
    queryFn: () => announce({ ...change, dry_run: true }),
  });
  const send = useMutation({ mutationFn: announce, meta: { inline: true } });
  if (send.data) {
    return (
      <div className="stack">
        <Banner
          tone={send.data.posted ? "good" : "neutral"}
          title={send.data.posted ? "The notice is posted." : "This was posted already today, and is not repeated."}
        >
          <p>{send.data.summary}</p>
        </Banner>
        <Audience {...send.data} />
        <footer>
          <Button variant="primary" autoFocus onClick={onClose}>
            Done
          </Button>
        </footer>
      </div>
    );
  }
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        send.mutate({ ...change, message: new Values(event.currentTarget).text("message") });
      }}
    >
      <TextArea
        label="Message"
        name="message"
        rows={3}
        maxLength={1000}
        placeholder="When will it happen, and what should they do?"
        hint={preview.data && `It follows the words “${preview.data.summary}” All who may see that asset can read it.`}
      />
      <Loaded query={preview}>{(found) => <Audience {...found} />}</Loaded>
      {send.error && <Banner tone="bad">{describe(send.error)}</Banner>}
      <footer>
        <Button onClick={onClose}>Cancel</Button>
        <Button type="submit" variant="primary" icon={Send} busy={send.isPending} disabled={!preview.data}>
          Send
        </Button>
      </footer>
    </form>
  );
}

function Audience({ owners, unowned, restricted, hidden, truncated }: Announcement) {
  const more = unowned.length - MOST_NAMES;
  return (
    <>
      {owners.length > 0 && (
        <div className="card">
          <LongTable
            label="Owners to tell"
            step={10}
            rows={owners}
            rowKey={(it) => it.owner}
            columns={[
              { name: "Owner", cell: (it) => it.owner },
              { name: "Assets", kind: "number", cell: (it) => number(it.assets) },
              {
                name: "Told by",
                cell: (it) =>
                  it.has_destination ? <Badge tone="good">Inbox and channel</Badge> : <Badge>Inbox only</Badge>,
              },
              {
                name: "Contact",
                cell: (it) =>
                  [it.email, it.chat].filter(Boolean).join(", ") || <Badge tone="warn">No contact known</Badge>,
              },
            ]}
          />
        </div>
      )}
      {unowned.length > 0 && (
        <Banner tone="warn" title={`${count(unowned.length, "asset has", "assets have")} no owner to tell:`}>
          {unowned
            .slice(0, MOST_NAMES)
            .map(({ name }) => name)
            .join(", ")}
          {more > 0 && ` and ${number(more)} more`}
        </Banner>
      )}
      {restricted && <Banner tone="warn">The asset is restricted, and an owner who may not see it is not told.</Banner>}
      {truncated && <Banner tone="warn">There is more than was listed, and its owners are not told.</Banner>}
      {hidden && <Banner tone="neutral">The owners of what you may not see are told too.</Banner>}
    </>
  );
}
