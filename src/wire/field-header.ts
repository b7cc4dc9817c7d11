import { WireType } from "./constants.ts";

const { VARINT, FIXED64, DELIMITED, START_GROUP, END_GROUP, FIXED32 } = WireType;

export const MAX_TAG_BYTES = 5;

/** In place of a position: the bytes so far are sound, but there are too few. */
export const INCOMPLETE = -1;
/** In place of a position: no bytes that follow could make these sound. */
export const MALFORMED = -2;

/**
 * Reads one varint, or the tag and the length or number of one field, whether or not its payload has arrived. Each
 * method returns the position after what it read, or INCOMPLETE or MALFORMED.
 */
export class FieldHeader {
  /** The field number. After a failed `read` it is 0, unless the tag had a valid number. */
  id = 0;
  wireType = 0;
  /** Where the payload starts, or a number's bytes. */
  start = 0;
  /** The halves of the last number or length. Both are signed, which engines hold without boxing. */
  low = 0;
  high = 0;

  /** The last number or length, unsigned. Exact below 2^53. */
  get value(): number {
    return this.high === 0 && this.low >= 0 ? this.low : (this.high >>> 0) * 2 ** 32 + (this.low >>> 0);
  }

  /** Returns where the field ends, perhaps past `end`. Each tag of a group counts as a field of its own. */
  read(data: Uint8Array, from: number, end: number): number {
    // Most fields have a tag of one byte, then a varint or a length. Only wire types 0 and 2 pass the mask.
    const tag = from < end ? data[from] : 0;
    if ((tag & 0x85) !== 0 || tag < 8) return this.readAny(data, from, end);
    this.id = tag >> 3;
    this.wireType = tag & 7;
    const next = this.varint(data, from + 1, end);
    const isLength = (tag & 2) !== 0 && next >= 0;
    this.start = isLength ? next : from + 1;
    return isLength ? next + this.value : next;
  }

  /**
   * As `read`, for a whole field with a tag of one byte and a varint or length of one. For any other it gives INCOMPLETE.
   * Its result is always a small integer, which keeps a loop over it out of floating point.
   */
  readShort(data: Uint8Array, from: number, end: number): number {
    if (from + 1 >= end) return INCOMPLETE;
    const tag = data[from];
    const low = data[from + 1];
    if (((tag & 0x85) | (low & 0x80)) !== 0 || tag < 8) return INCOMPLETE;
    const isLength = (tag >> 1) & 1;
    const next = from + 2 + (low & -isLength);
    this.id = tag >> 3;
    this.wireType = tag & 7;
    this.start = from + 1 + isLength;
    this.low = low;
    this.high = 0;
    return next <= end ? next : INCOMPLETE;
  }

  private readAny(data: Uint8Array, from: number, end: number): number {
    let at = from + 1;
    let tag = from < end ? data[from] : 0x80;
    if (tag > 0x7f) {
      this.id = 0;
      at = this.varint(data, from, Math.min(end, from + MAX_TAG_BYTES));
      if (at < 0) return end - from < MAX_TAG_BYTES ? INCOMPLETE : MALFORMED;
      if (this.high !== 0) return MALFORMED;
      tag = this.low;
    }
    this.id = tag >>> 3;
    this.wireType = tag & 7;
    return tag >>> 3 === 0 ? MALFORMED : this.readValue(data, at, end, tag & 7);
  }

  /** Reads what follows a tag of this wire type. Returns where that ends, perhaps past `end`. */
  readValue(data: Uint8Array, from: number, end: number, wireType: number): number {
    this.start = from;
    if (wireType === VARINT || wireType === DELIMITED) {
      const next = this.varint(data, from, end);
      if (wireType === VARINT || next < 0) return next;
      this.start = next;
      return next + this.value;
    }
    if (wireType === FIXED32 || wireType === FIXED64) {
      const next = from + (wireType === FIXED32 ? 4 : 8);
      if (next > end) return next;
      this.low = word(data, from);
      this.high = wireType === FIXED32 ? 0 : word(data, from + 4);
      return next;
    }
    return wireType === START_GROUP || wireType === END_GROUP ? from : MALFORMED;
  }

  /** Bits beyond 64 are dropped. */
  varint(data: Uint8Array, from: number, end: number): number {
    if (from >= end) return INCOMPLETE;
    let low = data[from];
    let at = from + 1;
    // Taking 1 from each next byte cancels the continuation bit before it.
    for (let shift = 7; low >> shift !== 0; shift += 7) {
      if (at >= end) return INCOMPLETE;
      if (shift === 28) return this.longVarint(data, at, end, low & 0xfffffff);
      low += (data[at++] - 1) << shift;
    }
    this.low = low;
    this.high = 0;
    return at;
  }

  private longVarint(data: Uint8Array, fifth: number, end: number, low: number): number {
    let at = fifth;
    let byte = data[at++];
    this.low = low | (byte << 28);
    let high = (byte & 0x70) >> 4;
    for (let shift = 3; byte > 0x7f; shift += 7) {
      if (shift > 31) return MALFORMED;
      if (at >= end) return INCOMPLETE;
      byte = data[at++];
      high |= (byte & 0x7f) << shift;
    }
    this.high = high;
    return at;
  }
}

export function word(bytes: Uint8Array, at: number): number {
  return bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24);
}
