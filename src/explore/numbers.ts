import type { NumberType } from "../schema/field-types.ts";
import type { FieldModel } from "../schema/model.ts";
import { WireType } from "../wire/constants.ts";
import { FieldHeader } from "../wire/field-header.ts";
import type { Distribution } from "./distribution.ts";

/** How the bits of a number are read. Up to UINT64, they agree on what is below 2^31. */
const [INT32, UINT32, INT64, UINT64, SINT32, SINT64, BOOL, FLOAT, DOUBLE] = [0, 1, 2, 3, 4, 5, 6, 7, 8];

export const READINGS: Readonly<Record<NumberType, number>> = {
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
  if (reading <= UINT64 && high === 0 && low >= 0) sink.addNatural(low);
  else if (reading === INT64) sink.addHalves(high, low);
  else if (reading === UINT64) sink.addHalves(high >>> 0, low);
  else if (reading === INT32) sink.add(low);
  else if (reading === UINT32) sink.add(low >>> 0);
  else if (reading === BOOL) sink.addNatural(low | high ? 1 : 0);
  else if (reading === SINT32) sink.add((low >>> 1) ^ -(low & 1));
  else if (reading === SINT64) {
    const sign = -(low & 1);
    sink.addHalves((high >>> 1) ^ sign, ((low >>> 1) | (high << 31)) ^ sign);
  } else {
    bits.setInt32(0, high);
    bits.setInt32(4, low);
    sink.add(reading === FLOAT ? bits.getFloat32(4) : bits.getFloat64(0));
  }
}

const values = new FieldHeader();

/**
 * Counts the whole values of a packed run, but for those that a closed enum does not declare, and returns how many they
 * were. Most runs are so short that the array from `cursor.packed` would cost more than all the rest.
 */
export function addPacked(
  bytes: Uint8Array,
  start: number,
  end: number,
  field: FieldModel,
  reading: number,
  sink: Distribution,
): number {
  const { wireType } = field;
  const declared = field.enum?.closed ? field.enum.names : null;
  let count = 0;
  for (let at = start; at < end; ) {
    at = wireType === WireType.VARINT ? values.varint(bytes, at, end) : values.readValue(bytes, at, end, wireType);
    if (at < 0 || at > end) break;
    if (declared && !declared.has(values.low)) continue;
    addNumber(reading, values.low, values.high, sink);
    count++;
  }
  return count;
}
