import type { Rect } from "./geometry";

// Within what every browser's canvas can hold.
const LONGEST_SIDE = 16_000;
const MOST_PIXELS = 60_000_000;

// Copying every property of every element takes many times as long.
const COPIED = `display position top right bottom left z-index transform transform-origin width height box-sizing
  overflow-x overflow-y visibility clip-path flex flex-flow align-items align-content justify-content gap margin padding
  border-top border-right border-bottom border-left border-radius background-color box-shadow color font-family
  font-size font-weight line-height text-align text-overflow text-decoration white-space appearance
  fill stroke stroke-width stroke-dasharray stroke-linecap stroke-linejoin`.split(/\s+/);

/** Downloads all that lies within `bounds` on the canvas, on the screen or not. */
export async function saveImage(viewport: HTMLElement, { x, y, width, height }: Rect, name: string) {
  const { toCanvas } = await import("html-to-image");
  const drawing = await toCanvas(viewport, {
    width,
    height,
    pixelRatio: Math.min(2, LONGEST_SIDE / Math.max(width, height), Math.sqrt(MOST_PIXELS / (width * height))),
    style: { transform: `translate(${-x}px, ${-y}px)` },
    includeStyleProperties: COPIED,
    backgroundColor: getComputedStyle(document.body).backgroundColor,
    skipFonts: true,
  });
  const image = await new Promise<Blob | null>((resolve) => drawing.toBlob(resolve));
  if (!image) throw new Error("the image is too large for this browser; collapse some assets");
  const link = Object.assign(document.createElement("a"), {
    href: URL.createObjectURL(image),
    download: `${name}.png`,
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
