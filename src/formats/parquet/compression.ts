import * as arrow from "#flechette";
import { concatBytes } from "../../bytes.ts";
import type { Values } from "../../columns/types.ts";
import { wrapColumn } from "../arrow/wrap.ts";
import type { CodecChoice } from "../choices.ts";
import { encodeChunk, type Library } from "./library.ts";
import { int32Column } from "./numbers.ts";

/** The sample is this many runs, which together fill at most the 64 KiB in which Snappy looks for repeats. */
const SAMPLE_RUNS = 4;
const MAX_RUN_BYTES = 2 ** 14;
/** A chunk is at least this many times its sample. */
const SAMPLE_RATIO = 32;
/** Below this size, compressing the sample would cost too much of the time that it can save. */
const MIN_SAMPLED_BYTES = 2 ** 17;

/** The share of their size that compression leaves of plain numbers, if they are enough to take a sample. */
export function compressedShare(library: Library, numbers: Values, codec: CodecChoice): number | undefined {
  const { buffer, byteOffset, byteLength, length, BYTES_PER_ELEMENT: width } = numbers;
  if (byteLength < MIN_SAMPLED_BYTES) return undefined;
  const runBytes = Math.min(MAX_RUN_BYTES, width * Math.floor(length / (SAMPLE_RATIO * SAMPLE_RUNS)));
  const runs = Array.from({ length: SAMPLE_RUNS }, (_, run) => {
    const index = Math.floor((run * length) / SAMPLE_RUNS);
    return new Uint8Array(buffer, byteOffset + index * width, runBytes);
  });
  const sample = wrapColumn(arrow.int32(), int32Column(new Int32Array(concatBytes(runs).buffer)), []);
  const { info } = encodeChunk(library, sample, false, { encoding: "plain", codec });
  return info.compressedSize / info.uncompressedSize;
}
