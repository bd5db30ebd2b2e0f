import { useEffect, useEffectEvent, useState } from "react";

import { type Layout, type Outline, steadied } from "./geometry";
import { outlineOf, type Scene } from "./scene";

let running: { worker: Worker; failure: Promise<never> } | undefined;

/** A page may call this early, so that the worker loads while the data does. */
export function startLayoutWorker() {
  if (running) return running;
  const worker = new Worker(new URL("./layout.worker.ts", import.meta.url), { type: "module" });
  const failure = new Promise<never>((_, reject) => {
    worker.onerror = () => {
      worker.terminate();
      running = undefined;
      reject(new Error("the graph could not be laid out; reload the page"));
    };
  });
  failure.catch(() => undefined); // It matters only to a layout that is waiting.
  return (running = { worker, failure });
}

function requestLayout(outline: Outline): Promise<Layout> {
  const { worker, failure } = startLayoutWorker();
  const { port1, port2 } = new MessageChannel();
  worker.postMessage(outline, [port2]);
  const reply = new Promise<Layout>((resolve) => {
    port1.onmessage = ({ data }: MessageEvent<Layout>) => {
      port1.close();
      resolve(data);
    };
  });
  return Promise.race([reply, failure]);
}

/** The scene with its layout. While a new one is worked out, the last scene stays. */
export function useLayout(scene: Scene) {
  const key = JSON.stringify(outlineOf(scene));
  const [laid, setLaid] = useState<{ key: string; scene: Scene; layout: Layout }>();
  const [error, setError] = useState<unknown>();
  if (laid?.key === key && laid.scene !== scene) setLaid({ ...laid, scene });

  const accept = useEffectEvent((layout: Layout) => {
    setError(undefined);
    setLaid({ key, scene, layout: steadied(layout, laid?.layout, [scene.anchor, scene.boxes[0]?.id]) });
  });
  useEffect(() => {
    let isWanted = true;
    requestLayout(JSON.parse(key) as Outline).then((layout) => {
      if (isWanted) accept(layout);
    }, setError);
    return () => {
      isWanted = false;
    };
  }, [key]);
  return { laid, error, isPending: laid?.key !== key };
}
