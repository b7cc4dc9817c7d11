/** Tests of a packed run that need none of its values. */
import { WireType } from "./constants.ts";

/** Whether it holds only whole values of this wire type, with no varint longer than ten bytes. */
export function isWholeRun(bytes: Uint8Array, start: number, end: number, wireType: WireType): boolean {
  if (wireType !== WireType.VARINT) return (end - start) % (wireType === WireType.FIXED32 ? 4 : 8) === 0;
  if (start < end && bytes[end - 1] > 0x7f) return false;
  // A varint is too long if ten bytes in a row continue. So check every tenth byte, and look back only if it continues.
  for (let from = start; from + 10 < end; ) {
    let at = from + 9;
    while (at >= from && bytes[at] > 0x7f) at--;
    if (at < from) return false;
    from = at + 1;
  }
  return true;
}

/** Whether it holds only whole varints in their shortest form, so that writing the numbers gives the same bytes. */
export function isShortestRun(bytes: Uint8Array, start: number, end: number): boolean {
  let pending = 0;
  for (let at = start; at < end; at++) {
    const byte = bytes[at];
    if (byte > 0x7f) pending++;
    else if (pending > 0) {
      if (byte === 0 || pending > 9 || (pending === 9 && byte > 1)) return false;
      pending = 0;
    }
  }
  return pending === 0;
}

/** Whether it holds only whole, unpadded varints of up to four bytes, which every integer type keeps as they are. */
export function isPlainRun(bytes: Uint8Array, start: number, end: number): boolean {
  // The continuation bits of the last four bytes. The loop has no branch, since the sizes are hard to predict.
  let continued = 0;
  let failed = 0;
  for (let at = start; at < end; at++) {
    const byte = bytes[at];
    failed |= continued & ((byte - 1) >>> 31);
    continued = ((continued << 1) | (byte >> 7)) & 15;
    failed |= (continued + 1) >> 4;
  }
  return (failed | (continued & 1)) === 0;
}
