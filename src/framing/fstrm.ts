/**
 * Frame Streams. A data frame has a big-endian length. A length of zero starts a control frame, which has a length of
 * its own, a type and some fields. START and STOP stand around each stream.
 */
import { uint32BE } from "./bytes.ts";
import type { DamageCause } from "./types.ts";

/** The zero, the length and the type. */
export const CONTROL_HEADER_BYTES = 12;
const MAX_CONTROL_BYTES = 512;
export const CONTROL = { start: 2, stop: 3, ready: 4, finish: 5 };
const CONTENT_TYPE_FIELD = 1;

export const NO_STOP: DamageCause = {
  kind: "data",
  reason: "The stream is cut off: it has no STOP frame, so it was not closed or is still being written.",
};

/** The size of the control frame at `at`, after its zero and its length; 0 if there is none. */
export function controlLength(data: Uint8Array, at: number): number {
  const length = uint32BE(data, at + 4);
  const type = controlType(data, at);
  // Types that are yet to be defined must be passed over, but one past a byte is more likely damage.
  return length >= 4 && length <= MAX_CONTROL_BYTES && type > 0 && type < 256 ? length : 0;
}

export function controlType(data: Uint8Array, at: number): number {
  return uint32BE(data, at + 8);
}

/** A file starts with START, and what a socket received with READY. Either may name a content type. */
export function startsAsFstrm(data: Uint8Array): boolean {
  if (data.length < CONTROL_HEADER_BYTES || uint32BE(data, 0) !== 0) return false;
  const [length, type] = [controlLength(data, 0), controlType(data, 0)];
  const hasSoundFields = length === 4 || (length >= 12 && uint32BE(data, CONTROL_HEADER_BYTES) === CONTENT_TYPE_FIELD);
  return (type === CONTROL.start || type === CONTROL.ready) && hasSoundFields;
}
