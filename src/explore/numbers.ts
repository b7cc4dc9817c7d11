import { uint32LE } from "../framing/bytes.ts";
import { type FieldCursor, type PackedType, WireType } from "../wire/index.ts";
import type { Distribution } from "./distribution.ts";

/** How the bits of a number are read. */
const [INT32, UINT32, SINT32, INT64, UINT64, SINT64, BOOL, FLOAT, DOUBLE] = [0, 1, 2, 3, 4, 5, 6, 7, 8];

export const READINGS: Readonly<Record<PackedType, number>> = {
  int32: INT32,
  sfixed32: INT32,
  enum: INT32,
  uint32: UINT32,
  fixed32: UINT32,
  sint32: SINT32,
  int64: INT64,
  sfixed64: INT64,
  uint64: UINT64,
  fixed64: UINT64,
  sint64: SINT64,
  bool: BOOL,
  float: FLOAT,
  double: DOUBLE,
};

const bits = new DataView(new ArrayBuffer(8));

/** Counts a number given as its two signed halves, making no bigint. */
export function addNumber(reading: number, low: number, high: number, sink: Distribution): void {
  if (reading === INT64) sink.addHalves(high, low >>> 0);
  else if (reading === UINT64) sink.addHalves(high >>> 0, low >>> 0);
  else if (reading === INT32) sink.add(low);
  else if (reading === UINT32) sink.add(low >>> 0);
  else if (reading === BOOL) sink.add(low | high ? 1 : 0);
  else if (reading === SINT32) sink.add((low >>> 1) ^ -(low & 1));
  else if (reading === SINT64) {
    const sign = -(low & 1);
    sink.addHalves((high >>> 1) ^ sign, (((low >>> 1) | (high << 31)) ^ sign) >>> 0);
  } else {
    bits.setInt32(0, high);
    bits.setInt32(4, low);
    sink.add(reading === FLOAT ? bits.getFloat32(4) : bits.getFloat64(0));
  }
}

/**
 * Counts the packed run under the cursor, and returns how many numbers it held or -1 if it is cut short. Most runs are
 * so short that the array from `cursor.packed` would cost more than all the rest.
 */
export function addPacked(cursor: FieldCursor, element: WireType, reading: number, sink: Distribution): number {
  const { bytes, start, length } = cursor;
  const end = start + length;
  if (element !== WireType.VARINT) {
    const width = element === WireType.FIXED32 ? 4 : 8;
    if (length % width !== 0) return -1;
    for (let at = start; at < end; at += width) {
      addNumber(reading, uint32LE(bytes, at) | 0, width === 8 ? uint32LE(bytes, at + 4) | 0 : 0, sink);
    }
    return length / width;
  }
  let count = 0;
  for (let at = start; at < end; count++) {
    let low = 0;
    let high = 0;
    for (let shift = 0, byte = 0x80; byte > 0x7f; shift += 7) {
      if (at >= end || shift > 63) return -1;
      byte = bytes[at++];
      if (shift < 32) low |= (byte & 0x7f) << shift;
      if (shift >= 28) high |= shift === 28 ? (byte & 0x7f) >> 4 : (byte & 0x7f) << (shift - 32);
    }
    addNumber(reading, low, high, sink);
  }
  return count;
}
