import { useEffect } from "react";
import { useBlocker } from "react-router";

import { Button } from "@/kit/Button";
import { Dialog } from "@/kit/Dialog";

/** The state of a navigation that follows a save. */
export const SAVED = "saved";

/** For as long as it is rendered, it asks before the page is left. */
export function Leaving() {
  const blocker = useBlocker(({ nextLocation }) => nextLocation.state !== SAVED);
  useEffect(() => {
    const ask = (event: Event) => event.preventDefault();
    addEventListener("beforeunload", ask);
    return () => removeEventListener("beforeunload", ask);
  }, []);
  if (blocker.state !== "blocked") return null;
  return (
    <Dialog title="Leave without saving?" onClose={() => blocker.reset()}>
      <div className="stack">
        <p>What you wrote will be lost.</p>
        <footer>
          <Button onClick={() => blocker.reset()}>Stay</Button>
          <Button variant="danger" onClick={() => blocker.proceed()}>
            Leave
          </Button>
        </footer>
      </div>
    </Dialog>
  );
}
