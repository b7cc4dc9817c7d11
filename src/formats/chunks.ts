import { concatBytes } from "../bytes.ts";

/** Below this size, copying a chunk costs less than passing it to another thread and to the system on its own. */
const SMALL_CHUNK_BYTES = 4096;

/** The same bytes, with each run of small chunks copied into one. Large chunks stay as they are. */
export function joinSmallChunks(chunks: readonly Uint8Array[]): Uint8Array[] {
  const small = concatBytes(chunks.filter((chunk) => chunk.length < SMALL_CHUNK_BYTES));
  const joined: Uint8Array[] = [];
  let start = 0;
  let end = 0;
  for (const chunk of chunks) {
    if (chunk.length < SMALL_CHUNK_BYTES) {
      end += chunk.length;
      continue;
    }
    if (start < end) joined.push(small.subarray(start, end));
    joined.push(chunk);
    start = end;
  }
  if (start < end) joined.push(small.subarray(start, end));
  return joined;
}
