/** Compares a column of numbers with constants, which is most of what filters do. Each case is a test for a range. */
import { wordsOf } from "../../bytes.ts";
import type { Column, Values } from "../../columns/types.ts";
import { type Floats, isFloat } from "./floats.ts";
import { isUnsigned, isWide } from "./integers.ts";

/** The widest range of a set that gets a byte for each number. */
const MAX_LOOKUP_SPAN = 2 ** 16;

/** Sets the bits of the rows that are `less` than the constant or `equal` to it. `bits` comes from `allocateBits`. */
export function markRange(
  bits: Uint8Array,
  column: Column,
  constant: number | bigint,
  less: boolean,
  equal: boolean,
): void {
  const { length } = column;
  const target = new Int32Array(bits.buffer);
  if (isFloat(column)) {
    const value = constant as number;
    markFloats(target, column.values as Floats, length, less ? -Infinity : value, equal ? value : previousFloat(value));
    return;
  }
  const [words, wide] = [wordsOf(column.values as Values), isWide(column)];
  const count = wide ? 2n ** 64n : 2n ** 32n;
  const least = isUnsigned(column) ? 0n : -count / 2n;
  const value = BigInt(constant);
  const start = less || value < least ? least : value;
  const wanted = equal ? value : value - 1n;
  const span = (wanted < least + count ? wanted : least + count - 1n) - start;
  if (span < 0n) return;
  if (wide) markWide(target, words, length, wordOf(start), wordOf(start >> 32n), wordOf(span), wordOf(span >> 32n));
  else markNarrow(target, words, length, wordOf(start), wordOf(span));
}

/** For a set of 32-bit integers that lie close together, as those of an enum do, a quicker `setMarker`. */
export function lookupMarker(set: Column): ((bits: Uint8Array, column: Column) => void) | null {
  if (set.length === 0 || !(set.values instanceof Int32Array || set.values instanceof Uint32Array)) return null;
  const members = wordsOf(set.values).slice(0, set.length).sort();
  const span = members[set.length - 1] - members[0];
  if (span > MAX_LOOKUP_SPAN) return null;
  const table = new Uint8Array(span + 1);
  for (const member of members) table[member - members[0]] = 1;
  return (bits, { values, length }) =>
    markLookedUp(new Int32Array(bits.buffer), wordsOf(values as Values), length, members[0], table);
}

function markLookedUp(target: Int32Array, words: Int32Array, length: number, start: number, table: Uint8Array): void {
  for (let row = 0, at = 0; row < length; at++) {
    let word = 0;
    for (const end = Math.min(row + 32, length); row < end; row++) {
      const index = (words[row] - start) | 0;
      const isWithin = +(index >>> 0 < table.length);
      word |= (table[index & (0 - isWithin)] & isWithin) << row;
    }
    target[at] = word;
  }
}

function wordOf(value: bigint): number {
  return Number(BigInt.asIntN(32, value));
}

/** The greatest float64 below a value, or NaN if there is none. */
function previousFloat(value: number): number {
  if (value === 0) return -Number.MIN_VALUE;
  const float = Float64Array.of(value);
  new BigInt64Array(float.buffer)[0] += value > 0 ? -1n : 1n;
  return float[0];
}

function markFloats(target: Int32Array, values: Floats, length: number, least: number, most: number): void {
  for (let row = 0, at = 0; row < length; at++) {
    let word = 0;
    for (const end = Math.min(row + 32, length); row < end; row++) {
      const value = values[row];
      word |= (+(value >= least) & +(value <= most)) << row;
    }
    target[at] = word;
  }
}

/** A value is in the range if its distance from the start, wrapped and unsigned, is at most the span. */
function markNarrow(target: Int32Array, words: Int32Array, length: number, start: number, span: number): void {
  for (let row = 0, at = 0; row < length; at++) {
    let word = 0;
    for (const end = Math.min(row + 32, length); row < end; row++) {
      word |= +((words[row] - (start | 0)) >>> 0 <= span >>> 0) << row;
    }
    target[at] = word;
  }
}

function markWide(
  target: Int32Array,
  words: Int32Array,
  length: number,
  startLow: number,
  startHigh: number,
  spanLow: number,
  spanHigh: number,
): void {
  for (let row = 0, at = 0; row < length; at++) {
    let word = 0;
    for (const end = Math.min(row + 32, length); row < end; row++) {
      const low = words[2 * row];
      const high = (words[2 * row + 1] - (startHigh | 0) - +(low >>> 0 < startLow >>> 0)) | 0;
      const isLowWithin = +((low - (startLow | 0)) >>> 0 <= spanLow >>> 0);
      word |= (+(high >>> 0 < spanHigh >>> 0) | (+(high === (spanHigh | 0)) & isLowWithin)) << row;
    }
    target[at] = word;
  }
}
