// Looks at a leaf's values before they are encoded. The loops are WebAssembly, since V8 would take longer to optimize
// them as JavaScript, in each thread, than it takes to run them.
import { concatBytes, totalLength } from "../../../bytes.ts";
import type { Column, Values } from "../../../columns/types.ts";
import { compileModule, growMemory, instantiate, newMemory } from "../../../wasm/host.ts";
import type { ColumnBuffers } from "../../arrow/wrap.ts";
import { LEAF_AT, MAX_AT, MAX_RUNS, MIN_AT, RUN, SPARE_BYTES, TALLY_AT, TALLY_WORDS, TallyWord } from "./memory-map.ts";
import { scannerProgram } from "./program.ts";

/** The sample is this share of the values, but at least `MIN_RUNS` and at most `MAX_RUNS`. */
const SAMPLE_SHARE = 1 / 24;
const MIN_RUNS = 8;

/** What decides the size of a dictionary and its indexes, as estimated from a sample. */
export interface Repeats {
  readonly distinct: number;
  /** The mean size of a distinct value, as it is written plain. */
  readonly entryBytes: number;
  /** The share of the indexes that are bit-packed. The others are in runs, which take next to nothing. */
  readonly packedShare: number;
}

/** The least and the greatest value, as a file holds them. */
export type Bounds = readonly [min: Uint8Array, max: Uint8Array];

/** The rows of a leaf that a file holds no value for. */
export type NullRows = Pick<Column, "validity" | "nullCount">;

/** A leaf with at least one value. It can be asked about only until the next is scanned. */
export interface Scan {
  readonly count: number;
  /** The size of the values as they are written plain. */
  readonly plainBytes: number;
  bounds(): Bounds;
  /** Gives `undefined` if the values are too few for a sample. */
  repeats(): Repeats | undefined;
}

export interface NumberScan extends Scan {
  /** Those that are present. */
  readonly numbers: Values;
  /** The mean width of the deltas, if each is a signed number of at most `maxBits`. There must be enough for a sample. */
  deltaBits(maxBits: number): number | undefined;
}

export interface StringScan extends Scan {
  /** Gives `undefined` past `maxBytes` of distinct strings, or of their indexes. */
  intern(maxBytes: number): Interned | undefined;
}

/** Views of the scanner's memory. */
export interface Interned {
  /** For each present row, the index of its string in `entries`. */
  readonly indexes: Int32Array;
  /** The distinct strings, in the order of their first use. */
  readonly entries: ColumnBuffers;
  bounds(): Bounds;
}

interface Exports {
  listRows(validity: number, rows: number, count: number): void;
  gather(rows: number, count: number, width: number): void;
  boundNumbers(size: number, width: number, isFloat: boolean, isUnsigned: boolean): void;
  boundStrings(count: number, offsets: number, bytes: number, rows: number): void;
  deltasFit(size: number, width: number, bits: number): number;
  sampleNumbers(runs: number, stride: number, width: number): void;
  sampleStrings(runs: number, stride: number, offsets: number, bytes: number, rows: number): void;
  intern(...addresses: number[]): number;
  tally(size: number): void;
  deltaBits(runs: number, stride: number, width: number): number;
}

interface Scanner {
  readonly memory: WebAssembly.Memory;
  readonly exports: Exports;
}

interface FilledScanner extends Scanner {
  /** The address of the list of present rows, or 0 if all are. */
  readonly rows: number;
  /** The address from which the memory is free. */
  readonly end: number;
}

let loaded: Scanner | undefined;

export function holdsFloats(numbers: Values): boolean {
  return numbers instanceof Float32Array || numbers instanceof Float64Array;
}

export function holdsUnsigned(numbers: Values): boolean {
  return numbers instanceof Uint32Array || numbers instanceof BigUint64Array;
}

export function scanNumbers({ length, values }: Column, nulls: NullRows): NumberScan {
  const all = (values as Values).subarray(0, length);
  const [count, width] = [length - nulls.nullCount, all.BYTES_PER_ELEMENT];
  const byteLength = count * width;
  const { memory, exports, rows } = scannerWith([all], nulls, count);
  if (rows !== 0) exports.gather(rows, count, width);
  const Numbers = all.constructor as new (buffer: ArrayBuffer, start: number, length: number) => Values;
  const numbers = new Numbers(memory.buffer, LEAF_AT, count);
  const { runs, stride } = runsOf(count);
  const boundAt = (address: number): Uint8Array => new Uint8Array(memory.buffer, address + 8 - width, width).slice();
  return {
    numbers,
    count,
    plainBytes: byteLength,
    bounds(): Bounds {
      exports.boundNumbers(byteLength, width, holdsFloats(numbers), holdsUnsigned(numbers));
      return [boundAt(MIN_AT), boundAt(MAX_AT)];
    },
    repeats: () => estimateRepeats(count, () => exports.sampleNumbers(runs, stride, width)),
    deltaBits: (maxBits) =>
      exports.deltasFit(byteLength, width, maxBits) ? exports.deltaBits(runs, stride, width) / runs : undefined,
  };
}

/** Scans strings or bytes. */
export function scanStrings({ length, offsets, values }: Column, nulls: NullRows): StringScan {
  const ends = (offsets as Int32Array).subarray(0, length + 1);
  const bytes = (values as Uint8Array).subarray(0, ends[length]);
  const count = length - nulls.nullCount;
  const { memory, exports, rows, end } = scannerWith([ends, bytes], nulls, count);
  const addresses = [LEAF_AT, LEAF_AT + ends.byteLength, rows] as const;
  const { runs, stride } = runsOf(count);
  return {
    count,
    plainBytes: bytes.length + 4 * count,
    bounds: () => stringBounds(count, ...addresses),
    repeats: () => estimateRepeats(count, () => exports.sampleStrings(runs, stride, ...addresses)),
    intern(maxBytes: number): Interned | undefined {
      // The table has at least two slots for each entry, and fewer than four.
      const slotBits = 32 - Math.clz32(2 * Math.min(count, maxBytes / 8) - 1);
      const maxTextBytes = Math.min(bytes.length, maxBytes);
      const indexesAt = 4 * Math.ceil(end / 4);
      const tableAt = indexesAt + 4 * length;
      const endsAt = tableAt + (4 << slotBits);
      const textAt = endsAt + (2 << slotBits) + 4;
      growMemory(memory, textAt + maxTextBytes + SPARE_BYTES);
      const distinct = exports.intern(count, ...addresses, indexesAt, tableAt, slotBits, endsAt, textAt, maxTextBytes);
      if (distinct === 0) return undefined;
      const buffers = { offsets: new Int32Array(memory.buffer, endsAt), values: new Uint8Array(memory.buffer, textAt) };
      const entries = { length: distinct, nullCount: 0, validity: null, ...buffers };
      return {
        indexes: new Int32Array(memory.buffer, indexesAt, length),
        entries,
        bounds: () => stringBounds(distinct, endsAt, textAt, 0),
      };
    },
  };
}

function stringBounds(count: number, offsets: number, bytes: number, rows: number): Bounds {
  const { memory, exports } = loaded as Scanner;
  exports.boundStrings(count, offsets, bytes, rows);
  const boundAt = (address: number): Uint8Array => {
    const [row] = new Int32Array(memory.buffer, address, 1);
    const [start, end] = new Int32Array(memory.buffer, offsets + 4 * row, 2);
    return new Uint8Array(memory.buffer, bytes + start, end - start);
  };
  return [boundAt(MIN_AT), boundAt(MAX_AT)];
}

/** Copies the arrays in, one after another, and lists the `count` present rows. */
function scannerWith(arrays: Values[], { validity, nullCount }: NullRows, count: number): FilledScanner {
  loaded ??= load();
  const { memory, exports } = loaded;
  const parts = arrays.map(({ buffer, byteOffset, byteLength }) => new Uint8Array(buffer, byteOffset, byteLength));
  const bitmapAt = LEAF_AT + totalLength(parts);
  const bitmap = nullCount > 0 ? validity?.subarray(0, (count + nullCount + 7) >>> 3) : undefined;
  const rows = bitmap ? bitmapAt + bitmap.length : 0;
  const end = bitmap ? rows + 4 * count : bitmapAt;
  growMemory(memory, end + SPARE_BYTES);
  concatBytes(bitmap ? [...parts, bitmap] : parts, new Uint8Array(memory.buffer, LEAF_AT));
  if (bitmap) exports.listRows(bitmapAt, rows, count);
  return { memory, exports, rows, end };
}

function load(): Scanner {
  const memory = newMemory(LEAF_AT);
  return { memory, exports: instantiate<Exports>(compileModule(scannerProgram()), { memory }) };
}

function runsOf(count: number): { runs: number; stride: number } {
  const wanted = Math.min(Math.max(MIN_RUNS, (count * SAMPLE_SHARE) / RUN), MAX_RUNS);
  const runs = Math.floor(Math.min(wanted, count / RUN));
  return { runs, stride: Math.floor(count / runs) };
}

function estimateRepeats(count: number, takeSample: () => void): Repeats | undefined {
  const size = runsOf(count).runs * RUN;
  if (size === 0) return undefined;
  const { memory, exports } = loaded as Scanner;
  takeSample();
  exports.tally(size);
  const tally = new Int32Array(memory.buffer, TALLY_AT, TALLY_WORDS);
  const [, once, twice, often] = tally.subarray(TallyWord.BY_RUNS);
  const seen = once + twice + often;
  // The more values are seen in just one run, the more were missed. Chao's estimate of those is right where all are
  // equally common, and else too low. Heaps' law errs the other way.
  const missed = once ** 2 / (2 * twice + 1);
  const chao = once === 0 ? seen : seen + missed * (1 - Math.exp((-once * (count / size - 1)) / missed));
  const heaps = seen * (count / size) ** (once / seen);
  return {
    distinct: Math.sqrt(chao * heaps),
    entryBytes: tally[TallyWord.BYTES] / seen,
    packedShare: tally[TallyWord.PACKED] / size,
  };
}
