import { type ErrorPlace, WirecolError } from "./errors.ts";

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

/** Whether an array has lost its memory, by a transfer or because a WebAssembly memory grew. It then looks empty. */
export function isDetached(array: { readonly length: number; at(index: number): unknown }): boolean {
  if (array.length > 0) return false;
  // Node 20 has no `ArrayBuffer.prototype.detached`, but each method of such an array throws.
  try {
    array.at(0);
    return false;
  } catch {
    return true;
  }
}

export function refuseDetached(array: Parameters<typeof isDetached>[0], what: string, place?: ErrorPlace): void {
  if (!isDetached(array)) return;
  throw new WirecolError("argument", `${what} is detached: its buffer was transferred or resized.`, place);
}

/** The same memory as 32-bit words, the low one first. They carry 64-bit integers without bigints, and NaNs unchanged. */
export function wordsOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Int32Array {
  return new Int32Array(buffer, byteOffset, byteLength / 4);
}

export function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}

export function viewOf({ buffer, byteOffset, byteLength }: ArrayBufferView): DataView {
  return new DataView(buffer, byteOffset, byteLength);
}
