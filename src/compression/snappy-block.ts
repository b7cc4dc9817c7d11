/** One Snappy block: the length of its output as a varint, then elements. */
import { WirecolError } from "../errors.ts";
import { Lz77Decoder } from "./lz77.ts";

/** A copy may reach back to the start of its block, so all of a block's output is held. */
const MAX_OUTPUT_BYTES = 256 * 2 ** 20;
export const MAX_LENGTH_BYTES = 5;
/** Three bytes can stand for a copy of 64. */
const MAX_EXPANSION = 64 / 3;

/** The length of a block's output, and where its elements start. It is `undefined` if `block` holds no whole varint. */
export function readLength(block: Uint8Array): { length: number; start: number } | undefined {
  let length = 0;
  for (let at = 0; at < Math.min(block.length, MAX_LENGTH_BYTES); at++) {
    length += (block[at] & 0x7f) * 2 ** (7 * at);
    if (block[at] < 0x80) return { length, start: at + 1 };
  }
  return undefined;
}

/** Makes room for all of a block's output. */
export function openBlock(decoder: Lz77Decoder, length: number): void {
  if (length > MAX_OUTPUT_BYTES) throw new WirecolError("limit", "The Snappy block is over the limit of 256 MiB.");
  decoder.open(length);
}

/** The output of a whole block, which may not be over `most` bytes. */
export function decodeBlock(decoder: Lz77Decoder, block: Uint8Array, most: number): Uint8Array {
  const { length, start } = readLength(block) ?? { length: Infinity, start: 0 };
  if (length > Math.min(most, MAX_EXPANSION * block.length)) throw new Error("a block is invalid");
  openBlock(decoder, length);
  const end = decoder.decode(block.subarray(start), 0, 0, length);
  if (end < length || decoder.pending > 0) throw new Error("a block is invalid");
  return decoder.window(0, length);
}

/** Whether `data` is a sound block, or if it is not `complete`, the start of one that has shrunk its content. */
export function isSnappyBlock(data: Uint8Array, complete: boolean): boolean {
  const header = readLength(data);
  if (!header || header.length === 0) return false;
  const decoder = new Lz77Decoder("snappy");
  try {
    if (complete) return decodeBlock(decoder, data, Infinity).length > 0;
    const limit = Math.min(header.length, Math.ceil(MAX_EXPANSION * data.length));
    decoder.open(limit);
    return decoder.decode(data.subarray(header.start), 0, 0, limit) > data.length;
  } catch {
    return false;
  }
}
