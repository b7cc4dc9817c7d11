// The statistics of a column chunk, as encoded Thrift. Field ids are those of parquet.thrift.

import { wordsOf } from "../../bytes.ts";
import type { Values } from "../../columns/types.ts";
import { holdsFloats } from "./numbers.ts";
import { readStruct, Thrift, ThriftWriter } from "./thrift.ts";

const Statistics = { OLD_MAX: 1, OLD_MIN: 2, NULL_COUNT: 3, MAX: 5, MIN: 6, MAX_EXACT: 7, MIN_EXACT: 8 } as const;
const SIGN_BIT = 1 << 31;

/**
 * The bounds and null count of numbers. Bounds must leave NaN out, so a reader that sorts it above every number, as
 * DuckDB does, would skip rows that match. A chunk with a NaN therefore gets no statistics.
 */
export function numberStatistics(values: Values, nullCount: number): Uint8Array | undefined {
  const isFloat = holdsFloats(values);
  const isUnsigned = values instanceof Uint32Array || values instanceof BigUint64Array;
  const rows = extremeRows(wordsOf(values), values.BYTES_PER_ELEMENT / 4, values.length, isFloat, isUnsigned);
  if (rows.some((row) => Number.isNaN(values[row]))) return undefined;
  const [min, max] = rows.map((row, isMax) => {
    const bound = values.slice(row, row + 1);
    // The specification wants bounds that include both zeros.
    if (isFloat && bound[0] === 0) bound[0] = isMax ? 0 : -0;
    return new Uint8Array(bound.buffer);
  });
  const out = new ThriftWriter().struct();
  // Old readers know only these two fields, and compare them as signed.
  if (!isUnsigned) out.binary(Statistics.OLD_MAX, max).binary(Statistics.OLD_MIN, min);
  out.integer(Statistics.NULL_COUNT, Thrift.I64, nullCount);
  out.binary(Statistics.MAX, max).binary(Statistics.MIN, min);
  return out.flag(Statistics.MAX_EXACT).flag(Statistics.MIN_EXACT).end().take();
}

/**
 * The rows of the least and the greatest value. Each value's words are turned into signed
 * integers of the same order, so that one loop serves all types and makes no bigints. A NaN sorts to one of the ends.
 */
function extremeRows(
  words: Int32Array,
  width: number,
  length: number,
  isFloat: boolean,
  isUnsigned: boolean,
): number[] {
  const floatMask = isFloat ? -1 : 0;
  const unsignedMask = isUnsigned ? SIGN_BIT : 0;
  const shift = width - 1;
  let minRow = -1;
  let minHigh = ~SIGN_BIT;
  let minLow = ~SIGN_BIT;
  let maxRow = -1;
  let maxHigh = SIGN_BIT;
  let maxLow = SIGN_BIT;
  for (let row = 0; row < length; row++) {
    const top = words[(row << shift) | shift];
    // The bits of a negative float fall as its value rises.
    const reversed = (top >> 31) & floatMask;
    const high = top ^ (reversed >>> 1) ^ unsignedMask;
    const low = words[row << shift] ^ reversed ^ SIGN_BIT;
    if (high <= minHigh && (high < minHigh || low <= minLow)) {
      minRow = row;
      minHigh = high;
      minLow = low;
    }
    if (high >= maxHigh && (high > maxHigh || low >= maxLow)) {
      maxRow = row;
      maxHigh = high;
      maxLow = low;
    }
  }
  return [minRow, maxRow];
}

/** The statistics `bounds`, with another null count. */
export function withNullCount(bounds: Uint8Array, nullCount: number): Uint8Array {
  const out = new ThriftWriter().struct();
  readStruct(bounds).parts.forEach(({ type, bytes }, id) => {
    if (id === Statistics.NULL_COUNT) out.integer(id, Thrift.I64, nullCount);
    else out.field(id, type, bytes);
  });
  return out.end().take();
}
