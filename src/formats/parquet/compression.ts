import { concatBytes } from "../../bytes.ts";
import type { Column, Values } from "../../columns/types.ts";
import { encodeChunk, type Library } from "./library.ts";
import { asIntegers, holdsNumbers } from "./numbers.ts";

/** The sample is this many runs, which together fill at most the 64 KiB in which Snappy looks for repeats. */
const SAMPLE_RUNS = 4;
const MAX_RUN_BYTES = 2 ** 14;
/** A chunk is at least this many times its sample. */
const SAMPLE_RATIO = 32;
/** Below this size, compressing the sample would cost too much of the time that it can save. */
const MIN_SAMPLED_BYTES = 2 ** 17;
/** Snappy is slowest on many short repeats, which save little. It then takes three times as long as the encoding. */
const MIN_SAVING = 1 / 3;

/** Whether a leaf's plain values shrink enough to repay compressing them. Only numbers can be slow enough not to. */
export function repaysCompression(library: Library, column: Column): boolean {
  if (!holdsNumbers(column)) return true;
  const { buffer, byteOffset, BYTES_PER_ELEMENT: width } = column.values as Values;
  if (column.length * width < MIN_SAMPLED_BYTES) return true;
  const runBytes = Math.min(MAX_RUN_BYTES, width * Math.floor(column.length / (SAMPLE_RATIO * SAMPLE_RUNS)));
  const runs = Array.from({ length: SAMPLE_RUNS }, (_, run) => {
    const row = Math.floor((run * column.length) / SAMPLE_RUNS);
    return new Uint8Array(buffer, byteOffset + row * width, runBytes);
  });
  const values = new Int32Array(concatBytes(runs).buffer);
  const sample = asIntegers({ ...column, length: values.length, nullCount: 0, validity: null, values });
  const { info } = encodeChunk(library, sample, false, { encoding: "plain", statistics: false, codec: "snappy" });
  return info.compressedSize <= (1 - MIN_SAVING) * info.uncompressedSize;
}
