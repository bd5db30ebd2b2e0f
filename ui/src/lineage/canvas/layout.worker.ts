import type { Outline } from "./geometry";
import { layOut } from "./layout";

onmessage = ({ data, ports: [reply] }: MessageEvent<Outline>) => reply?.postMessage(layOut(data));
