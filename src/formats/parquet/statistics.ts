// The statistics of a column chunk, as encoded Thrift. Field ids are those of parquet.thrift.

import { utf8Text } from "../../columns/text.ts";
import type { Values } from "../../columns/types.ts";
import { type Bounds, holdsFloats, holdsUnsigned, type NumberScan } from "./scan/scanner.ts";
import { Thrift, ThriftWriter } from "./thrift.ts";

const Statistics = { OLD_MAX: 1, OLD_MIN: 2, NULL_COUNT: 3, MAX: 5, MIN: 6, MAX_EXACT: 7, MIN_EXACT: 8 } as const;

const MAX_BOUND_BYTES = 64;
const LAST_BEFORE_SURROGATES = 0xd7ff;
/** The greatest code point of each length in UTF-8, and the one that has no neighbour above it. */
const UNRAISABLE = new Set([0x7f, 0x7ff, 0xffff, 0x10ffff, LAST_BEFORE_SURROGATES]);

/**
 * Bounds must leave NaN out, so a reader that sorts it above every number, as DuckDB does, would skip rows that match.
 * A chunk with a NaN therefore gets no statistics.
 */
export function numberStatistics(scan: NumberScan, nullCount: number): Uint8Array | undefined {
  const bounds = scan.bounds();
  if (holdsFloats(scan.numbers)) {
    const Floats = scan.numbers.constructor as new (buffer: ArrayBufferLike) => Values;
    const [min, max] = bounds.map(({ buffer }) => new Floats(buffer));
    if (Number.isNaN(min[0]) || Number.isNaN(max[0])) return undefined;
    // The specification wants bounds that include both zeros.
    if (min[0] === 0) min[0] = -0;
    if (max[0] === 0) max[0] = 0;
  }
  return encodeStatistics(bounds, bounds, nullCount, !holdsUnsigned(scan.numbers));
}

/** The strings must be valid UTF-8. */
export function stringStatistics([min, max]: Bounds, nullCount: number): Uint8Array {
  const short = [shortened(min), max.length > MAX_BOUND_BYTES ? (raised(shortened(max)) ?? max) : max] as const;
  return encodeStatistics(short, [min, max], nullCount, false);
}

/** `exact` has the same arrays as `bounds` where those are values of the chunk. */
function encodeStatistics(bounds: Bounds, exact: Bounds, nullCount: number, isSigned: boolean): Uint8Array {
  const [min, max] = bounds;
  const out = new ThriftWriter().struct();
  // Old readers know only these two fields, and compare them as signed.
  if (isSigned) out.binary(Statistics.OLD_MAX, max).binary(Statistics.OLD_MIN, min);
  out.integer(Statistics.NULL_COUNT, Thrift.I64, nullCount).binary(Statistics.MAX, max).binary(Statistics.MIN, min);
  out.flag(Statistics.MAX_EXACT, max === exact[1]).flag(Statistics.MIN_EXACT, min === exact[0]);
  return out.end().take();
}

/** The text itself if it is short, and else as many of its first characters as fit. */
function shortened(text: Uint8Array): Uint8Array {
  if (text.length <= MAX_BOUND_BYTES) return text;
  let end = MAX_BOUND_BYTES;
  while (text[end] >> 6 === 0b10) end--;
  return text.subarray(0, end);
}

/** A text that is no longer than this one and above all that start with it, if there is one. */
function raised(text: Uint8Array): Uint8Array | undefined {
  const points = Array.from(utf8Text(text), (character) => character.codePointAt(0) as number);
  const last = points.findLastIndex((point) => !UNRAISABLE.has(point));
  if (last < 0) return undefined;
  return new TextEncoder().encode(String.fromCodePoint(...points.slice(0, last), points[last] + 1));
}
