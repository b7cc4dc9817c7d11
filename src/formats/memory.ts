import { WirecolError } from "../errors.ts";
import type { BatchEncoder } from "./types.ts";

/** The same encoder, with a `limit` error where the system refuses it memory. */
export function reportingOutOfMemory(format: string, encode: BatchEncoder): BatchEncoder {
  return function* (batch) {
    try {
      yield* encode(batch);
    } catch (cause) {
      if (!isOutOfMemory(cause)) throw cause;
      const rows = batch.numRows === 1 ? "one row" : `${batch.numRows} rows`;
      const reason = `There is not enough memory to write ${rows} as ${format}. Select fewer fields, or allow more memory.`;
      throw new WirecolError("limit", reason, {}, { cause });
    }
  };
}

/** JavaScript throws a `RangeError` when an allocation fails. Rust, in which parquet-wasm is written, aborts. */
function isOutOfMemory(error: unknown): boolean {
  if (error instanceof WebAssembly.RuntimeError) return /unreachable/i.test(error.message);
  return error instanceof RangeError && /alloc|memory/i.test(error.message);
}
