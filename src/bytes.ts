export function totalLength(chunks: readonly Uint8Array[]): number {
  return chunks.reduce((sum, chunk) => sum + chunk.length, 0);
}

/** The chunks as one: in the start of `space` if they fit there, else in new memory. */
export function concatBytes(chunks: readonly Uint8Array[], space?: Uint8Array): Uint8Array {
  const length = totalLength(chunks);
  const joined = space && length <= space.length ? space.subarray(0, length) : new Uint8Array(length);
  let at = 0;
  for (const chunk of chunks) {
    joined.set(chunk, at);
    at += chunk.length;
  }
  return joined;
}
