import { WireType } from "../wire/cursor.ts";

const { VARINT, FIXED64, DELIMITED, START_GROUP, END_GROUP, FIXED32 } = WireType;

/** In place of a position: the bytes so far are sound, but there are too few. */
export const INCOMPLETE = -1;
/** In place of a position: no bytes that follow could make these sound. */
export const MALFORMED = -2;

/** Reads the tag and length of a field whose payload may not have arrived, which a `FieldCursor` takes for an error. */
export class FieldHeader {
  id = 0;
  wireType = 0;
  /** Where the payload starts. */
  start = 0;
  /** The last varint that was read; exact below 2^53. */
  value = 0;

  /** Returns where the field ends, perhaps past `end`. Each tag of a group counts as a field of its own. */
  read(data: Uint8Array, from: number, end: number): number {
    const at = this.varint(data, from, end);
    if (at < 0) return at;
    const tag = this.value;
    if (tag < 8 || tag > 0xffffffff) return MALFORMED;
    this.id = tag >>> 3;
    this.wireType = tag & 7;
    this.start = at;
    switch (this.wireType) {
      case VARINT:
        return this.varint(data, at, end);
      case DELIMITED:
        this.start = this.varint(data, at, end);
        if (this.start < 0) return this.start;
        return this.value > Number.MAX_SAFE_INTEGER ? MALFORMED : this.start + this.value;
      case FIXED64:
        return at + 8;
      case FIXED32:
        return at + 4;
      case START_GROUP:
      case END_GROUP:
        return at;
      default:
        return MALFORMED;
    }
  }

  /** Reads a varint into `value` and returns the position after it. */
  varint(data: Uint8Array, from: number, end: number): number {
    let value = 0;
    let at = from;
    for (let shift = 0; shift < 28 && at < end; shift += 7) {
      const byte = data[at++];
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) {
        this.value = value;
        return at;
      }
    }
    return this.#longVarint(data, at, end, value);
  }

  #longVarint(data: Uint8Array, fifth: number, end: number, low: number): number {
    let value = low;
    for (let at = fifth, scale = 2 ** 28; at < fifth + 6; scale *= 128) {
      if (at >= end) return INCOMPLETE;
      const byte = data[at++];
      value += (byte & 0x7f) * scale;
      if (byte < 0x80) {
        this.value = value;
        return at;
      }
    }
    return MALFORMED;
  }
}

const field = new FieldHeader();

/** Whether `start` to `end` can be a run of fields, going by the bytes before `available` and the first `maxFields`. */
export function walksAsFields(
  data: Uint8Array,
  start: number,
  end: number,
  available: number,
  maxFields: number = 2 ** 30,
): boolean {
  const stop = Math.min(end, available);
  let at = start;
  let depth = 0;
  for (let left = maxFields; at < stop; left--) {
    if (left === 0) return true;
    at = field.read(data, at, stop);
    if (at < 0) return at === INCOMPLETE && stop < end;
    if (field.wireType === START_GROUP) depth++;
    else if (field.wireType === END_GROUP && --depth < 0) return false;
  }
  return at < end || (at === end && (depth === 0 || stop < end));
}
