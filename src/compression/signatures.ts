/** The first bytes of each compression. They are kept apart from the codecs, which are loaded only when needed. */

import type { Compression } from "./names.ts";

const SKIPPABLE_HEADER_BYTES = 8;
/** No signature is longer, apart from the skippable frames before one. */
export const MAX_SIGNATURE_BYTES = 10;

export const XZ_MAGIC = "\xfd7zXZ\0";
export const SNAPPY_FRAMING_MAGIC = "\xff\x06\0\0sNaPpY";
export const SNAPPY_JAVA_MAGIC = "\x82SNAPPY\0";
const ZSTD_MAGIC = "\x28\xb5\x2f\xfd";
/** Of a frame, and of a legacy frame. */
const LZ4_MAGICS = ["\x04\x22\x4d\x18", "\x02\x21\x4c\x18"];
/** Of a block, and of the end of a stream. Either follows "BZh" and a digit. */
const BZIP2_MAGICS = ["1AY&SY", "\x17rE8P\x90"];

/** Whether `bytes`, one in each character, stand at `at`. */
export function has(data: Uint8Array, at: number, bytes: string): boolean {
  for (let index = 0; index < bytes.length; index++) if (data[at + index] !== bytes.charCodeAt(index)) return false;
  return true;
}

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
  const at = afterSkippableFrames(data);
  return (at > 0 && at + ZSTD_MAGIC.length > data.length) || has(data, at, ZSTD_MAGIC);
}

export function startsBzip2(data: Uint8Array): boolean {
  return has(data, 0, "BZh") && data[3] > 0x30 && data[3] <= 0x39 && BZIP2_MAGICS.some((magic) => has(data, 4, magic));
}

export function startsXz(data: Uint8Array): boolean {
  return has(data, 0, XZ_MAGIC);
}

/** LZ4 has the same skippable frames as zstd. */
export function startsLz4(data: Uint8Array): boolean {
  const at = afterSkippableFrames(data);
  return has(data, at, LZ4_MAGICS[0]) || has(data, at, LZ4_MAGICS[1]);
}

/** The framing format, or a stream of snappy-java. A bare block has no signature. */
export function startsSnappy(data: Uint8Array): boolean {
  return has(data, 0, SNAPPY_FRAMING_MAGIC) || has(data, 0, SNAPPY_JAVA_MAGIC);
}

/** Whether `data` is too short to show a signature, and could be the start of one. */
export function mayGrowIntoSignature(data: Uint8Array): boolean {
  if (data.length >= MAX_SIGNATURE_BYTES) return false;
  if (data.length === 1 && (data[0] & 0x8f) === 8) return true;
  const start = String.fromCharCode(...data);
  const skippable = `${String.fromCharCode(0x50 | (data[0] & 15))}\x2a\x4d`;
  const bzip2 = BZIP2_MAGICS.map((magic) => `BZh${start[3]}${magic}`);
  const others = ["\x1f\x8b\x08", ZSTD_MAGIC, XZ_MAGIC, SNAPPY_FRAMING_MAGIC, SNAPPY_JAVA_MAGIC, ...LZ4_MAGICS];
  return [skippable, ...bzip2, ...others].some((signature) => signature.startsWith(start));
}

/** It may lie past the end of `data`. */
function afterSkippableFrames(data: Uint8Array): number {
  let at = 0;
  while (isSkippableFrame(data, at)) {
    if (at + SKIPPABLE_HEADER_BYTES > data.length) return Infinity;
    const length = data[at + 4] + data[at + 5] * 2 ** 8 + data[at + 6] * 2 ** 16 + data[at + 7] * 2 ** 24;
    at += SKIPPABLE_HEADER_BYTES + length;
  }
  return at;
}

/** Whether a zstd skippable frame starts at `at`. */
export function isSkippableFrame(data: Uint8Array, at: number): boolean {
  return data[at] >> 4 === 5 && data[at + 1] === 0x2a && data[at + 2] === 0x4d && data[at + 3] === 0x18;
}
