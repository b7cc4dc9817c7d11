import { WireType } from "./cursor.ts";

/** How many bytes an unsigned 32-bit number takes as a varint. */
export function varintSize(value: number): number {
  return ((38 - Math.clz32(value | 1)) / 7) | 0;
}

/** Appends values in the wire format to a buffer that grows. */
export class WireWriter {
  /** The number of bytes written. */
  length = 0;
  #bytes: Uint8Array;
  #view: DataView;

  constructor(capacity: number = 256) {
    this.#bytes = new Uint8Array(capacity);
    this.#view = new DataView(this.#bytes.buffer);
  }

  /** The buffer, of which the first `length` bytes are written. Growing replaces it. */
  get bytes(): Uint8Array {
    return this.#bytes;
  }

  tag(id: number, wireType: WireType): this {
    return this.varint((id << 3) | wireType);
  }

  /** A varint from its 32-bit halves, each signed or not. A negative int32 needs `high` to be -1. */
  varint(low: number, high: number = 0): this {
    this.#reserve(10);
    this.length = this.#putVarint(this.length, low, high);
    return this;
  }

  varint64(value: bigint): this {
    return this.varint(Number(BigInt.asIntN(32, value)), Number(BigInt.asIntN(32, value >> 32n)));
  }

  fixed32(value: number): this {
    const at = this.#advance(4);
    this.#view.setInt32(at, value, true);
    return this;
  }

  fixed64(value: bigint): this {
    const at = this.#advance(8);
    this.#view.setBigInt64(at, value, true);
    return this;
  }

  float(value: number): this {
    const at = this.#advance(4);
    this.#view.setFloat32(at, value, true);
    return this;
  }

  double(value: number): this {
    const at = this.#advance(8);
    this.#view.setFloat64(at, value, true);
    return this;
  }

  /** Bytes as they are, with no length. */
  raw(source: Uint8Array, start: number = 0, end: number = source.length): this {
    let at = this.#advance(end - start);
    const bytes = this.#bytes;
    // A view costs more than a short loop.
    if (end - start > 48) bytes.set(source.subarray(start, end), at);
    else for (let from = start; from < end; from++) bytes[at++] = source[from];
    return this;
  }

  /** A whole length-delimited field. */
  delimited(id: number, source: Uint8Array, start: number = 0, end: number = source.length): this {
    return this.tag(id, WireType.DELIMITED)
      .varint(end - start)
      .raw(source, start, end);
  }

  /** Starts a length-delimited field whose length is not known yet. Pass the result to {@link close}. */
  open(id: number): number {
    return this.tag(id, WireType.DELIMITED).varint(0).length;
  }

  /** Fills in the length, in its shortest form. */
  close(start: number): this {
    const size = this.length - start;
    const extra = varintSize(size) - 1;
    if (extra > 0) {
      this.#advance(extra);
      this.#bytes.copyWithin(start + extra, start, start + size);
    }
    this.#putVarint(start - 1, size, 0);
    return this;
  }

  /** A view of what was written. */
  finish(): Uint8Array {
    return this.#bytes.subarray(0, this.length);
  }

  #putVarint(start: number, lowHalf: number, highHalf: number): number {
    const bytes = this.#bytes;
    let at = start;
    let low = lowHalf | 0;
    let high = highHalf | 0;
    while (high !== 0 || low >>> 7 !== 0) {
      bytes[at++] = low | 0x80;
      low = (low >>> 7) | (high << 25);
      high >>>= 7;
    }
    bytes[at] = low;
    return at + 1;
  }

  #advance(size: number): number {
    this.#reserve(size);
    this.length += size;
    return this.length - size;
  }

  #reserve(size: number): void {
    if (this.length + size <= this.#bytes.length) return;
    const grown = new Uint8Array(Math.max(this.length + size, 2 * this.#bytes.length));
    grown.set(this.finish());
    this.#bytes = grown;
    this.#view = new DataView(grown.buffer);
  }
}
