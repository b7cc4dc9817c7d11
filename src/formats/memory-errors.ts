import { explainOutOfMemory } from "../out-of-memory.ts";
import type { BatchEncoder } from "./types.ts";

/** The same encoder, with a `limit` error where the system refuses it memory. */
export function withMemoryErrors(encode: BatchEncoder): BatchEncoder {
  return function* (batch) {
    try {
      yield* encode(batch);
    } catch (error) {
      throw explainOutOfMemory(error);
    }
  };
}
