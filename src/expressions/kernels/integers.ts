/** 64-bit integers as pairs of 32-bit words, the low one first, since a bigint for each row would be too slow. */
import { wordsOf } from "../../bytes.ts";
import type { Column, Values } from "../../columns/types.ts";

export function isWide({ type }: Column): boolean {
  return type.kind === "int64" || type.kind === "uint64";
}

export function isUnsigned({ type }: Column): boolean {
  return type.kind === "uint32" || type.kind === "uint64";
}

/** Two words for each row of a column of integers of any kind. */
export function pairsOf(column: Column): Int32Array {
  const words = wordsOf(column.values as Values);
  if (isWide(column)) return words;
  const pairs = new Int32Array(2 * column.length);
  const signMask = isUnsigned(column) ? 0 : -1;
  for (let row = 0; row < column.length; row++) {
    pairs[2 * row] = words[row];
    pairs[2 * row + 1] = (words[row] >> 31) & signMask;
  }
  return pairs;
}

/** The high word of the pair that starts at `at`, as an exact number. */
export function highAt(pairs: Int32Array, at: number, unsigned: boolean): number {
  return unsigned ? pairs[at + 1] >>> 0 : pairs[at + 1];
}

/** The float64 nearest to the pair that starts at `at`. */
export function roundedAt(pairs: Int32Array, at: number, unsigned: boolean): number {
  return highAt(pairs, at, unsigned) * 2 ** 32 + (pairs[at] >>> 0);
}

/**
 * The high word of an integer, from its low word and an estimate that is off by less than 2^30. So a result can be
 * worked out twice, in wrapping 32-bit arithmetic and in floats, and be put together exactly.
 */
export function highWord(estimate: number, low: number): number {
  return Math.floor((estimate - (low >>> 0)) * 2 ** -32 + 0.5);
}

export function boolsToInt32({ length, values }: Column): Int32Array {
  const numbers = new Int32Array(length);
  for (let row = 0; row < length; row++) numbers[row] = ((values as Uint8Array)[row >>> 3] >>> (row & 7)) & 1;
  return numbers;
}
