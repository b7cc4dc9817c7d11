/** Compares a column of numbers with a constant, which is most of what filters do. Each case is a test for a range. */
import type { Column } from "../../columns/types.ts";
import { type Floats, Integers, isFloat } from "./integers.ts";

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
  const { words, isWide, isSigned } = new Integers(column);
  const count = isWide ? 2n ** 64n : 2n ** 32n;
  const least = isSigned ? -count / 2n : 0n;
  const value = BigInt(constant);
  const start = less || value < least ? least : value;
  const wanted = equal ? value : value - 1n;
  const span = (wanted < least + count ? wanted : least + count - 1n) - start;
  if (span < 0n) return;
  if (isWide) markWide(target, words, length, wordOf(start), wordOf(start >> 32n), wordOf(span), wordOf(span >> 32n));
  else markNarrow(target, words, length, wordOf(start), wordOf(span));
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
      word |= (+(values[row] >= least) & +(values[row] <= most)) << row;
    }
    target[at] = word;
  }
}

/** A value is in the range if its distance from the start, wrapped and unsigned, is at most the span. */
function markNarrow(target: Int32Array, words: Int32Array, length: number, start: number, span: number): void {
  for (let row = 0, at = 0; row < length; at++) {
    let word = 0;
    for (const end = Math.min(row + 32, length); row < end; row++) {
      word |= +((words[row] - start) >>> 0 <= span >>> 0) << row;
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
      const high = (words[2 * row + 1] - startHigh - +(low >>> 0 < startLow >>> 0)) | 0;
      const isLowWithin = +((low - startLow) >>> 0 <= spanLow >>> 0);
      word |= (+(high >>> 0 < spanHigh >>> 0) | (+(high === spanHigh) & isLowWithin)) << row;
    }
    target[at] = word;
  }
}
