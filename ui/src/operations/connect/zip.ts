/** Several files as the one uncompressed ZIP archive that the server takes. */

const CRC_OF_BYTE = Uint32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  return crc;
});

const VERSION = 20;
const UTF8_NAMES = 0x800;
const FIRST_DAY = 0x21;

function crc32(bytes: Uint8Array): number {
  return ~bytes.reduce((crc, byte) => (crc >>> 8) ^ (CRC_OF_BYTE[(crc ^ byte) & 255] ?? 0), -1);
}

const shorts = (...values: number[]) => values.flatMap((value) => [value & 255, (value >>> 8) & 255]);
const longs = (...values: number[]) => values.flatMap((value) => shorts(value, value >>> 16));

export async function zip(files: File[]): Promise<Blob> {
  const parts: BlobPart[] = [];
  const directory: number[] = [];
  let offset = 0;
  for (const file of files) {
    const name = new TextEncoder().encode(file.name);
    const crc = crc32(new Uint8Array(await file.arrayBuffer()));
    const entry = [
      ...shorts(VERSION, UTF8_NAMES, 0, 0, FIRST_DAY),
      ...longs(crc, file.size, file.size),
      ...shorts(name.length, 0),
    ];
    const header = Uint8Array.from([...longs(0x04034b50), ...entry, ...name]);
    directory.push(
      ...longs(0x02014b50),
      ...shorts(VERSION),
      ...entry,
      ...shorts(0, 0, 0),
      ...longs(0, offset),
      ...name,
    );
    parts.push(header, file);
    offset += header.length + file.size;
  }
  const end = [
    ...longs(0x06054b50),
    ...shorts(0, 0, files.length, files.length),
    ...longs(directory.length, offset),
    0,
    0,
  ];
  return new Blob([...parts, Uint8Array.from(directory), Uint8Array.from(end)]);
}
