import { wordsOf } from "../../bytes.ts";
import { getBit } from "../../columns/bitmap.ts";
import type { Column, Values } from "../../columns/types.ts";

/** Only the two that every reader knows. fastparquet misreads wide deltas, and older Spark refuses delta lengths. */
export type ValueEncoding = "plain" | "dictionary";

/** The sample is this many runs of neighbouring values. */
const SAMPLE_RUNS = 32;
const RUN = 32;
/** A dictionary of numbers takes the library about twice as long as plain numbers, so it must save at least this. */
const MAX_DICTIONARY_SHARE = 0.2;

/** Picks an encoding from a sample of a leaf column. `present` marks the rows that a file holds a value for. */
export function chooseEncoding(column: Column, present: Uint8Array | null): ValueEncoding {
  const { values, offsets, type } = column;
  if (values === null || type.kind === "bool") return "plain";
  const { rows, count } = sampleRows(column.length, present);
  // Too few values to pay for a dictionary page.
  if (rows.length < RUN) return "plain";
  const distinct = estimateDistinct(hashRows(values, offsets, rows), count);
  if (offsets) return distinct < count / 3 ? "dictionary" : "plain";
  const plainBits = 8 * values.BYTES_PER_ELEMENT;
  const dictionaryBits = Math.log2(distinct) + (distinct * plainBits) / count;
  return dictionaryBits < MAX_DICTIONARY_SHARE * plainBits ? "dictionary" : "plain";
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
function estimateDistinct(sample: Int32Array, count: number): number {
  const sorted = sample.sort();
  const seenTimes = [0, 0, 0, 0];
  for (let start = 0, end = 1; start < sorted.length; start = end++) {
    while (end < sorted.length && sorted[end] === sorted[start]) end++;
    seenTimes[Math.min(end - start, 3)]++;
  }
  const [, once, twice, often] = seenTimes;
  const missed = Math.min((once * (once - 1)) / (2 * (twice + 1)), once * (count / sample.length - 1));
  return once + twice + often + missed;
}

function hashRows(values: Values, offsets: Int32Array | null, rows: readonly number[]): Int32Array {
  const hashes = new Int32Array(rows.length);
  const words = offsets ? hashes : wordsOf(values);
  const isWide = values.BYTES_PER_ELEMENT === 8;
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at];
    if (offsets) hashes[at] = hashBytes(values as Uint8Array, offsets[row], offsets[row + 1]);
    else hashes[at] = isWide ? words[2 * row] ^ Math.imul(words[2 * row + 1], 0x01000193) : words[row];
  }
  return hashes;
}

/** FNV-1a over the length and at most 128 of the bytes, evenly spread. */
function hashBytes(bytes: Uint8Array, start: number, end: number): number {
  const step = Math.max(1, Math.ceil((end - start) / 128));
  let hash = 0x811c9dc5 ^ (end - start);
  for (let at = start; at < end; at += step) hash = Math.imul(hash ^ bytes[at], 0x01000193);
  return hash;
}
