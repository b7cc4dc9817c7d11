import { getBit } from "../../columns/bitmap.ts";
import type { Column } from "../../columns/types.ts";

/**
 * A dictionary takes the library about four times as long as deltas, and deltas four times as long as plain numbers,
 * so each must earn its time. `"lengths"` keeps lengths apart from text, which is both smaller and quicker to compress.
 */
export type ValueEncoding = "plain" | "delta" | "lengths" | "dictionary";

/** Parquet packs deltas in blocks of at least this many. */
const RUN = 32;
const SAMPLE_RUNS = 32;

/** Picks an encoding from a sample of a leaf column. `present` marks the rows that a file holds a value for. */
export function chooseEncoding(column: Column, present: Uint8Array | null): ValueEncoding {
  const { values, offsets, type } = column;
  if (values === null || type.kind === "bool") return "plain";
  const { rows, count } = sampleRows(column.length, present);
  // Too few values to pay for a dictionary page or a block header.
  if (rows.length < RUN) return "plain";
  if (offsets) {
    const hashes = rows.map((row) => hashBytes(values as Uint8Array, offsets[row], offsets[row + 1]));
    return estimateDistinct(hashes, count) < count / 3 ? "dictionary" : "lengths";
  }
  const numbers = rows.map((row) => Number(values[row]));
  const plainBits = 8 * values.BYTES_PER_ELEMENT;
  const deltaBits = type.kind === "float32" || type.kind === "float64" ? plainBits : estimateDeltaBits(numbers);
  const distinct = estimateDistinct(numbers, count);
  const dictionaryBits = Math.log2(distinct) + (distinct * plainBits) / count;
  if (dictionaryBits < 0.6 * Math.min(deltaBits, plainBits)) return "dictionary";
  return deltaBits < 0.75 * plainBits ? "delta" : "plain";
}

/** Runs of present rows from all over the column, and an estimate of how many rows are present in all. */
function sampleRows(length: number, present: Uint8Array | null): { rows: number[]; count: number } {
  const rows: number[] = [];
  const stride = Math.max(RUN, Math.ceil(length / SAMPLE_RUNS));
  let passed = 0;
  for (let row = 0; row < length; ) {
    const start = row;
    for (const end = rows.length + RUN; row < length && rows.length < end; row++) {
      if (present === null || getBit(present, row)) rows.push(row);
    }
    passed += row - start;
    row = Math.max(row, start + stride);
  }
  return { rows, count: (rows.length / passed) * length };
}

/** Chao's estimate of the distinct values among `count`: the more are seen just once, the more were missed. */
function estimateDistinct(sample: readonly number[], count: number): number {
  const sorted = Float64Array.from(sample).sort();
  const seenTimes = [0, 0, 0, 0];
  for (let start = 0, end = 1; start < sorted.length; start = end++) {
    while (end < sorted.length && Object.is(sorted[end], sorted[start])) end++;
    seenTimes[Math.min(end - start, 3)]++;
  }
  const [, once, twice, often] = seenTimes;
  const missed = Math.min((once * (once - 1)) / (2 * (twice + 1)), once * (count / sample.length - 1));
  return once + twice + often + missed;
}

/** The mean width of a delta: that of the range of the deltas in its run. */
function estimateDeltaBits(sample: readonly number[]): number {
  const runs = Math.floor(sample.length / RUN);
  let bits = 0;
  for (let run = 0; run < runs; run++) {
    let least = Number.POSITIVE_INFINITY;
    let most = Number.NEGATIVE_INFINITY;
    for (let at = run * RUN + 1; at < (run + 1) * RUN; at++) {
      least = Math.min(least, sample[at] - sample[at - 1]);
      most = Math.max(most, sample[at] - sample[at - 1]);
    }
    bits += Math.ceil(Math.log2(most - least + 1));
  }
  return bits / runs;
}

/** FNV-1a over the length and at most 128 of the bytes, evenly spread. */
function hashBytes(bytes: Uint8Array, start: number, end: number): number {
  const step = Math.max(1, Math.ceil((end - start) / 128));
  let hash = 0x811c9dc5 ^ (end - start);
  for (let at = start; at < end; at += step) hash = Math.imul(hash ^ bytes[at], 0x01000193);
  return hash;
}
