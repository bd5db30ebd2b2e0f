import { type ReactNode, useState } from "react";

import { Button } from "@/kit/Button";
import { number } from "@/kit/format";

const STEP = 200;

/** Draws a long list that is already loaded a part at a time. */
export function Few<Item>({ of, children }: { of: Item[]; children: (items: Item[]) => ReactNode }) {
  const [most, setMost] = useState(STEP);
  return (
    <>
      {children(of.slice(0, most))}
      {of.length > most && (
        <div className="more">
          <span className="muted">
            {number(most)} of {number(of.length)}
          </span>
          <Button onClick={() => setMost(most + STEP)}>Show more</Button>
        </div>
      )}
    </>
  );
}
