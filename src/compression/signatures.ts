/** The first bytes of each compression. They are kept apart from the codecs, which are loaded only when needed. */

import type { Compression } from "./names.ts";

const SKIPPABLE_HEADER_BYTES = 8;

/** Whether a member or frame can have this first byte. */
export function mayStart(compression: Compression, byte: number): boolean {
  if (compression === "zstd") return byte === 0x28 || byte >> 4 === 5;
  return compression === "gzip" ? byte === 0x1f : (byte & 0x8f) === 8;
}

/** RFC 1952: the magic number, the deflate method, and no reserved flag. */
export function startsGzip(data: Uint8Array): boolean {
  return data[0] === 0x1f && data[1] === 0x8b && data[2] === 8 && data[3] < 0x20;
}

/** RFC 1950: the deflate method, a valid check value, and no preset dictionary. */
export function startsZlib(data: Uint8Array): boolean {
  return (data[0] & 0x8f) === 8 && (data[0] * 256 + data[1]) % 31 === 0 && (data[1] & 0x20) === 0;
}

/** RFC 8878: a frame, after any skippable frames. If `data` ends among those, they count as zstd too. */
export function startsZstd(data: Uint8Array): boolean {
  let at = 0;
  while (isSkippableFrame(data, at)) {
    const length = data[at + 4] + data[at + 5] * 2 ** 8 + data[at + 6] * 2 ** 16 + data[at + 7] * 2 ** 24;
    if (at + SKIPPABLE_HEADER_BYTES > data.length) return true;
    at += SKIPPABLE_HEADER_BYTES + length;
    if (at + 4 > data.length) return true;
  }
  return data[at] === 0x28 && data[at + 1] === 0xb5 && data[at + 2] === 0x2f && data[at + 3] === 0xfd;
}

/** Whether a zstd skippable frame starts at `at`. */
export function isSkippableFrame(data: Uint8Array, at: number): boolean {
  return data[at] >> 4 === 5 && data[at + 1] === 0x2a && data[at + 2] === 0x4d && data[at + 3] === 0x18;
}
