export const NO_BYTES: Uint8Array = new Uint8Array(0);
export const LF = 0x0a;

export function uint16LE(data: Uint8Array, at: number): number {
  return data[at] | (data[at + 1] << 8);
}

export function uint32LE(data: Uint8Array, at: number): number {
  return (data[at] | (data[at + 1] << 8) | (data[at + 2] << 16) | (data[at + 3] << 24)) >>> 0;
}

/** Inexact from 2^53, where no length or offset is sound. */
export function uint64LE(data: Uint8Array, at: number): number {
  return uint32LE(data, at) + uint32LE(data, at + 4) * 2 ** 32;
}

export function uint32BE(data: Uint8Array, at: number): number {
  return ((data[at] << 24) | (data[at + 1] << 16) | (data[at + 2] << 8) | data[at + 3]) >>> 0;
}

/** Unlike `slice`, this copies a Node `Buffer` too. */
export function copyOf(data: Uint8Array, start: number = 0, end: number = data.length): Uint8Array {
  return new Uint8Array(data.subarray(start, end));
}

/** Bytes that are gathered piece by piece. */
export class ByteList {
  #data = NO_BYTES;
  length = 0;

  append(piece: Uint8Array): void {
    const length = this.length + piece.length;
    if (length > this.#data.length) {
      const grown = new Uint8Array(Math.max(length, 2 * this.#data.length));
      grown.set(this.view());
      this.#data = grown;
    }
    this.#data.set(piece, this.length);
    this.length = length;
  }

  view(): Uint8Array {
    return this.#data.subarray(0, this.length);
  }

  /** Hands the bytes over and starts afresh. */
  take(): Uint8Array {
    const bytes = this.length > 0 ? this.view() : new Uint8Array(0);
    this.#data = NO_BYTES;
    this.length = 0;
    return bytes;
  }
}

const CACHE_LINE_BYTES = 64;
/** Takes what `prefetch` reads, so that the reads are not optimized away. */
const fetched = new Uint8Array(1);

/** Brings some bytes into the processor's cache. */
export function prefetch(data: Uint8Array, from: number, to: number): void {
  let bits = 0;
  for (let at = from; at < to; at += CACHE_LINE_BYTES) bits |= data[at];
  fetched[0] = bits;
}
