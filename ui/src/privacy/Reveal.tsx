import { useMutation } from "@tanstack/react-query";
import { Eye } from "lucide-react";

import type { Schema } from "@/api/client";
import { Button } from "@/kit/Button";

/** Each reading is audited, so it is made only when asked for, and is not cached. */
export function Reveal({ read }: { read: () => Promise<{ data?: Schema<"Identifiers"> }> }) {
  const reading = useMutation({ mutationFn: read, gcTime: 0, meta: { readOnly: true } });
  const shown = reading.data?.data?.identifiers;
  if (shown) return <span>{shown.map((it) => it.value).join(", ")}</span>;
  return (
    <Button
      icon={Eye}
      busy={reading.isPending}
      title="This is recorded in the audit trail"
      onClick={() => reading.mutate()}
    >
      Show who
    </Button>
  );
}
