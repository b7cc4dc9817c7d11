/** 64-bit integers as pairs of 32-bit words, since a bigint for each row would be too slow. */
import { wordsOf } from "../../bytes.ts";
import type { Column, Values } from "../../columns/types.ts";

export const WORD = 2 ** 32;

/** Reads a column of integers of any kind, or such a constant. A row's value is `high * WORD + (low >>> 0)`. */
export class Integers {
  readonly words: Int32Array;
  readonly isWide: boolean;
  readonly isSigned: boolean;
  readonly #step: number;

  constructor({ type, length, values }: Column) {
    this.words = wordsOf(values as Values);
    this.isWide = type.kind === "int64" || type.kind === "uint64";
    this.isSigned = type.kind !== "uint32" && type.kind !== "uint64";
    this.#step = length === 1 ? 0 : this.isWide ? 2 : 1;
  }

  low(row: number): number {
    return this.words[row * this.#step];
  }

  high(row: number): number {
    if (!this.isWide) return this.isSigned ? this.low(row) >> 31 : 0;
    const high = this.words[row * this.#step + 1];
    return this.isSigned ? high : high >>> 0;
  }

  /** The nearest float64. */
  rounded(row: number): number {
    return this.high(row) * WORD + (this.low(row) >>> 0);
  }
}

/**
 * The high word of an integer, from its low word and an estimate that is off by less than 2^30. So a result can be
 * worked out twice, in wrapping 32-bit arithmetic and in floats, and be put together exactly.
 */
export function highWord(estimate: number, low: number): number {
  return Math.floor((estimate - (low >>> 0)) / WORD + 0.5);
}

export function isFloat({ type }: Column): boolean {
  return type.kind === "float32" || type.kind === "float64";
}

export type Floats = Float32Array | Float64Array;
