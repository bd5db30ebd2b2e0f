import { useState } from "react";

import { Button } from "@/kit/Button";
import { Dialog } from "@/kit/Dialog";
import { Facts } from "@/kit/Page";

import { actionInWords, type AuditRecord, detailInWords, timeInUtc } from "./words";

/** Opens all that a record holds. */
export function RecordButton({ record }: { record: AuditRecord }) {
  const [isOpen, setOpen] = useState(false);
  const detail = detailInWords(record);
  return (
    <>
      <Button variant="quiet" aria-label={`Record ${record.number}`} onClick={() => setOpen(true)}>
        #{record.number}
      </Button>
      {isOpen && (
        <Dialog title={`Record ${record.number}: ${actionInWords(record.action)}`} onClose={() => setOpen(false)}>
          <div className="stack" tabIndex={0}>
            <Facts
              facts={{
                Time: `${timeInUtc(record.at)} UTC`,
                Who: record.actor,
                User: record.user,
                Token: record.token && <code>{record.token}</code>,
                Action: <code>{record.action}</code>,
                Subject: record.subject,
                Hash: record.hash ? <code>{record.hash}</code> : "Not sealed yet",
              }}
            />
            {detail.length > 0 && (
              <>
                <h3>Details</h3>
                <Facts facts={Object.fromEntries(detail)} />
              </>
            )}
          </div>
        </Dialog>
      )}
    </>
  );
}
