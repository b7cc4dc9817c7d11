// Estimates from a sample what a leaf's values would take in each encoding.
import { wordsOf } from "../../bytes.ts";
import type { Column, Values } from "../../columns/types.ts";

/** The sample is made of runs of neighbouring values, each as long as a miniblock of deltas. */
export const RUN = 32;
/** The deltas of a block are stored as their excess over the least of them. */
const RUNS_PER_BLOCK = 4;
/** The sample is this share of the values, within the bounds below. */
const SAMPLE_SHARE = 1 / 24;
const MIN_RUNS = 8;
const MAX_RUNS = 128;
/** Indexes are packed in groups of this many, unless all are equal. */
const INDEX_GROUP = 8;

/** What decides the size of a dictionary and its indexes. */
export interface Repeats {
  readonly distinct: number;
  /** The mean size of a distinct value, as it is written plain. */
  readonly entryBytes: number;
  /** The share of the indexes that are bit-packed. The others are in runs, which take next to nothing. */
  readonly packedShare: number;
}

// The sample's hashes and sizes, and a table of the distinct ones. All leaves use the same, since allocating costs more than filling.
const hashes = new Int32Array(MAX_RUNS * RUN);
const sizes = new Int32Array(hashes.length);
const keys = new Int32Array(2 * hashes.length);
/** For each key, 1 more than the last run that had it, or 0 for a free slot; and the number of runs that had it. */
const lastRuns = new Uint8Array(keys.length);
const runCounts = new Uint8Array(keys.length);

/** There must be at least `RUN` numbers. */
export function numberRepeats(numbers: Values): Repeats {
  const words = wordsOf(numbers);
  const isWide = numbers.BYTES_PER_ELEMENT === 8;
  const { runs, stride } = runsOf(numbers.length);
  for (let at = 0; at < runs * RUN; at++) {
    const index = Math.floor(at / RUN) * stride + (at % RUN);
    hashes[at] = isWide ? words[2 * index] ^ Math.imul(words[2 * index + 1], 0x01000193) : words[index];
  }
  sizes.fill(numbers.BYTES_PER_ELEMENT, 0, runs * RUN);
  return repeatsOfHashes(runs, numbers.length);
}

/** There must be at least `RUN` of `rows`. `null` stands for all. */
export function byteRepeats({ length, offsets, values }: Column, rows: Int32Array | null): Repeats {
  const [bytes, ends] = [values as Uint8Array, offsets as Int32Array];
  const count = rows?.length ?? length;
  const { runs, stride } = runsOf(count);
  for (let at = 0; at < runs * RUN; at++) {
    const index = Math.floor(at / RUN) * stride + (at % RUN);
    const row = rows ? rows[index] : index;
    hashes[at] = hashBytes(bytes, ends[row], ends[row + 1]);
    sizes[at] = 4 + ends[row + 1] - ends[row];
  }
  return repeatsOfHashes(runs, count);
}

/** The mean width of integers as deltas. They must have narrow deltas, which their low words alone then give. */
export function deltaBits(integers: Values): number {
  const words = wordsOf(integers);
  const step = integers.BYTES_PER_ELEMENT / 4;
  const { runs, stride } = runsOf(integers.length);
  let bits = 0;
  for (let first = 0; first < runs; first += RUNS_PER_BLOCK) {
    let least = Infinity;
    const greatest: number[] = [];
    for (let run = first; run < Math.min(first + RUNS_PER_BLOCK, runs); run++) {
      let most = -Infinity;
      for (let at = (run * stride + 1) * step; at < (run * stride + RUN) * step; at += step) {
        const delta = (words[at] - words[at - step]) | 0;
        least = Math.min(least, delta);
        most = Math.max(most, delta);
      }
      greatest.push(most);
    }
    for (const most of greatest) bits += 32 - Math.clz32(most - least);
  }
  return bits / runs;
}

function runsOf(count: number): { runs: number; stride: number } {
  const wanted = Math.min(Math.max(MIN_RUNS, (count * SAMPLE_SHARE) / RUN), MAX_RUNS);
  const runs = Math.floor(Math.min(wanted, count / RUN));
  return { runs, stride: Math.floor(count / runs) };
}

function repeatsOfHashes(runs: number, count: number): Repeats {
  const size = runs * RUN;
  let packed = 0;
  for (let group = 0; group < size; group += INDEX_GROUP) {
    let differences = 0;
    for (let at = group + 1; at < group + INDEX_GROUP; at++) differences |= hashes[at] ^ hashes[group];
    if (differences !== 0) packed += INDEX_GROUP;
  }
  return { ...estimateDistinct(runs, count), packedShare: packed / size };
}

/**
 * The more values are seen in just one run, the more were missed. Repeats within a run say nothing of that, as sorted
 * values show.
 */
function estimateDistinct(runs: number, count: number): Omit<Repeats, "packedShare"> {
  const size = runs * RUN;
  const shift = Math.clz32(2 * size - 1);
  const mask = -1 >>> shift;
  lastRuns.fill(0, 0, mask + 1);
  /** How many values were seen in one run, in two, and in more. */
  const byRuns = [0, 0, 0, 0];
  let bytes = 0;
  for (let at = 0; at < size; at++) {
    const hash = hashes[at];
    const run = Math.floor(at / RUN) + 1;
    let slot = Math.imul(hash, 0x9e3779b1) >>> shift;
    while (lastRuns[slot] !== 0 && keys[slot] !== hash) slot = (slot + 1) & mask;
    if (lastRuns[slot] === run) continue;
    const before = lastRuns[slot] === 0 ? 0 : runCounts[slot];
    keys[slot] = hash;
    lastRuns[slot] = run;
    runCounts[slot] = before + 1;
    if (before === 0) bytes += sizes[at];
    byRuns[Math.min(before, 3)]--;
    byRuns[Math.min(before + 1, 3)]++;
  }
  const [, once, twice, often] = byRuns;
  const seen = once + twice + often;
  if (once === 0) return { distinct: seen, entryBytes: bytes / seen };
  // Chao's estimate is right where values are equally common, and else too low. Heaps' law errs the other way.
  const unseen = once ** 2 / (2 * twice + 1);
  const chao = seen + unseen * (1 - Math.exp((-once * (count / size - 1)) / unseen));
  const heaps = seen * (count / size) ** (once / seen);
  return { distinct: Math.sqrt(chao * heaps), entryBytes: bytes / seen };
}

/** FNV-1a over the length and at most 128 of the bytes, evenly spread. */
function hashBytes(bytes: Uint8Array, start: number, end: number): number {
  const step = Math.max(1, Math.ceil((end - start) / 128));
  let hash = 0x811c9dc5 ^ (end - start);
  for (let at = start; at < end; at += step) hash = Math.imul(hash ^ bytes[at], 0x01000193);
  return hash;
}
