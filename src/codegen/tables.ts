/** Constant data that the runtime and the generated code read. */
import type { Expr, I32 } from "../wasm/code.ts";
import { i32 } from "../wasm/numeric.ts";
import { v128 } from "../wasm/simd.ts";
import { TABLES_ADDRESS } from "./memory-map.ts";

const contents: number[] = [];

function table(bytes: readonly number[]): number {
  return TABLES_ADDRESS + contents.push(...bytes) - bytes.length;
}

function repeat(pattern: readonly number[]): number {
  return table(Array.from({ length: 16 }, (_, lane) => pattern[lane % pattern.length]));
}

function range(first: number, last: number): number[] {
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}

const PREFIX_MASKS = table(range(0, 31).map((index) => (index < 16 ? 0xff : 0)));

/** The address of 16 bytes of which the first `length` (0 to 16) are all ones and the rest zero. */
export function prefixMask(length: I32): Expr<"i32"> {
  return i32.sub(PREFIX_MASKS + 16, length);
}

const ANY = range(0, 15);
const CONTINUATION = range(8, 11);

/**
 * The pairs of bytes that UTF-8 forbids, by the first's high nibble, its low nibble and the second's high nibble. Each
 * gets one bit in three tables, so three lookups and two ANDs test them all (Keiser and Lemire, 2021).
 */
const FORBIDDEN_PAIRS: readonly (readonly number[])[][] = [
  [range(12, 15), ANY, [...range(0, 7), ...range(12, 15)]], // a lead byte with nothing after it
  [range(0, 7), ANY, CONTINUATION], // a continuation after ASCII
  [[12], [0, 1], CONTINUATION], // two bytes where one would do
  [[14], [0], [8, 9]], // three bytes where two would do
  [[14], [13], [10, 11]], // a surrogate
  [[15], range(4, 15), [9, 10, 11]], // past U+10FFFF
  [[15], [0, ...range(5, 15)], [8]], // four bytes where three would do, or past U+10FFFF
  [CONTINUATION, ANY, CONTINUATION], // two continuations: right only as a third or fourth byte, so this must be bit 7
];

function nibbleTable(part: number): number {
  return table(
    ANY.map((nibble) => FORBIDDEN_PAIRS.reduce((bits, pair, bit) => bits | (+pair[part].includes(nibble) << bit), 0)),
  );
}

const VECTORS = {
  firstHigh: nibbleTable(0),
  firstLow: nibbleTable(1),
  secondHigh: nibbleTable(2),
  lowNibbles: repeat([0x0f]),
  highBits: repeat([0x80]),
  /** Subtracted with saturation, these leave the high bit only on leads of at least three and four bytes. */
  threeByteLeads: repeat([0xe0 - 0x80]),
  fourByteLeads: repeat([0xf0 - 0x80]),
  evenGroups: repeat([0x7f, 0]),
  oddGroups: repeat([0x80, 0x3f]),
  /** The 16-bit factors 1 and 2 ** 14. */
  groupWeights: repeat([1, 0, 0, 0x40]),
  ones: repeat([1, 0, 0, 0]),
};

export function vector(name: keyof typeof VECTORS): Expr<"v128"> {
  return v128.load(0, VECTORS[name]);
}

/** For each set of starts among eight bytes, two shuffles that give each start's four bytes a 32-bit lane. */
export const VARINT_GATHERS = TABLES_ADDRESS + contents.length;

export function writeTables(memory: Uint8Array): void {
  memory.set(contents, TABLES_ADDRESS);
  const lanes = new Uint32Array(memory.buffer, VARINT_GATHERS, 256 * 8);
  for (let starts = 1; starts < 256; starts++) {
    // A set is its lowest start followed by the rest, which is a smaller set.
    const rest = (starts & (starts - 1)) * 8;
    lanes[starts * 8] = 0x03020100 + 0x01010101 * (31 - Math.clz32(starts & -starts));
    lanes.copyWithin(starts * 8 + 1, rest, rest + 7);
  }
}
