import type { ReactNode } from "react";

import { Banner } from "@/kit/Badge";
import { Button } from "@/kit/Button";
import { Dialog } from "@/kit/Dialog";
import { Code } from "@/kit/text";

export function Secret(props: { title: string; secret: string; onClose: () => void; children: ReactNode }) {
  return (
    <Dialog title={props.title} onClose={props.onClose}>
      <div className="stack">
        <Banner tone="warn" title="Copy it now.">
          It is not shown again.
        </Banner>
        <Code>{props.secret}</Code>
        <p className="muted">{props.children}</p>
        <footer>
          <Button variant="primary" onClick={props.onClose}>
            Done
          </Button>
        </footer>
      </div>
    </Dialog>
  );
}
