/**
 * Tells padding from empty records. A zero length is a sound frame, so a file that was allocated in advance, or that a
 * crash left with a hole, would otherwise read as thousands of rows.
 */
import type { FrameKind } from "./frame-reader.ts";
import type { DamageCause } from "./types.ts";
import type { Window } from "./window.ts";

/** Disks and archivers pad and lose data in multiples of this. */
const SECTOR_BYTES = 512;
/** Fewer zeros than this are never taken for padding by their number alone. */
export const MIN_PADDING_BYTES = 16;
/** One more than a number that is zero can take. A record that ends so, before padding, was probably never finished. */
export const TORN_BYTES = 9;

/** The size of an empty frame, for the framings in which that is all zeros. */
export const EMPTY_FRAME_BYTES: Readonly<Partial<Record<FrameKind, number>>> = {
  delimited: 1,
  u32be: 4,
  u32le: 4,
  grpc: 5,
};

export const ZEROS: DamageCause = {
  kind: "data",
  reason: "A run of zeros stands here: padding, or data that was never written.",
};
export const AMBIGUOUS_ZEROS: DamageCause = {
  ...ZEROS,
  advice: [{ purpose: "To read the zeros as empty records", options: { trustLengths: true } }],
};

/** The first position from `from` that holds no zero, or `limit`. */
export function endOfZeros(data: Uint8Array, from: number, limit: number): number {
  let at = from;
  while (at < limit && data[at] === 0) at++;
  return at;
}

/** Whether the zeros that start a frame at `at` are padding; `undefined` until enough bytes have come to tell. */
export function isPadding({ data, end, offset, ended }: Window, at: number): boolean | undefined {
  const stop = endOfZeros(data, at, Math.min(end, at + SECTOR_BYTES));
  if (stop - at === SECTOR_BYTES || stop < end) return stop - at === SECTOR_BYTES;
  return ended ? stop - at >= MIN_PADDING_BYTES && (offset + end) % SECTOR_BYTES === 0 : undefined;
}
