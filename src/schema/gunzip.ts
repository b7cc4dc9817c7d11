import { Gunzip, ZipPassThrough } from "fflate/browser";
import { concatBytes } from "../bytes.ts";

/** Deflate grows at most 1,032 times, so a step of this size passes a limit by no more than 17 MB. */
const STEP = 16 * 1024;

export function isGzip(bytes: Uint8Array): boolean {
  return bytes[0] === 0x1f && bytes[1] === 0x8b;
}

/** Unzips synchronously, which the platform cannot do in a browser. `checkSize` sees the size so far and may throw. */
export function gunzip(bytes: Uint8Array, checkSize: (size: number) => void): Uint8Array {
  const members: Uint8Array[] = [];
  const chunks: Uint8Array[] = [];
  let size = 0;
  // fflate does not read the checksum that ends each member.
  const endMember = (end: number): void => {
    const member = concatBytes(chunks.splice(0));
    const stored = new DataView(bytes.buffer, bytes.byteOffset, end).getInt32(end - 8, true);
    if (stored !== crc32(member)) throw new Error("the gzip checksum is wrong");
    members.push(member);
  };
  const stream = new Gunzip((chunk: Uint8Array): void => {
    size += chunk.length;
    checkSize(size);
    chunks.push(chunk);
  });
  stream.onmember = endMember;
  for (let at = 0; at < bytes.length; at += STEP) stream.push(bytes.subarray(at, at + STEP), at + STEP >= bytes.length);
  endMember(bytes.length);
  return concatBytes(members);
}

/** fflate exposes its CRC-32 only through an entry of a zip archive. */
function crc32(bytes: Uint8Array): number {
  const entry = new ZipPassThrough("");
  entry.ondata = (): void => {};
  entry.push(bytes, true);
  return entry.crc | 0;
}
