/** Below this size, copying a chunk costs less than passing it to another thread and to the system on its own. */
const SMALL_CHUNK_BYTES = 4096;

export function totalLength(chunks: readonly Uint8Array[]): number {
  return chunks.reduce((sum, chunk) => sum + chunk.length, 0);
}

/** The chunks as one: in the start of `space` if they fit there, else in new memory. */
export function concatChunks(chunks: readonly Uint8Array[], space?: Uint8Array): Uint8Array {
  const length = totalLength(chunks);
  const joined = space && length <= space.length ? space.subarray(0, length) : new Uint8Array(length);
  let at = 0;
  for (const chunk of chunks) {
    joined.set(chunk, at);
    at += chunk.length;
  }
  return joined;
}

/** The same bytes, with each run of small chunks copied into one. Large chunks stay as they are. */
export function joinSmallChunks(chunks: readonly Uint8Array[]): Uint8Array[] {
  const small = concatChunks(chunks.filter((chunk) => chunk.length < SMALL_CHUNK_BYTES));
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
