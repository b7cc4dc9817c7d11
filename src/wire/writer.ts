import { WireType } from "./cursor.ts";

/** How many bytes an unsigned 32-bit number takes as a varint. */
export function varintSize(value: number): number {
  return ((38 - Math.clz32(value | 1)) / 7) | 0;
}

/** {@link putVarint} may overwrite this many bytes, whatever the value's size. */
export const VARINT_ROOM = 10;

/** Writes a varint from its 32-bit halves, each signed or not, and returns the position after it. */
export function putVarint(view: DataView, at: number, low: number, high: number): number {
  if ((high | (low >>> 28)) !== 0) return putLongVarint(view, at, low, high);
  return putShortVarint(view, at, low);
}

/** Up to 28 bits, with no branch on the size, which real data makes hard to predict. */
function putShortVarint(view: DataView, at: number, value: number): number {
  const last = ((31 - Math.clz32(value | 1)) * 37) >> 8;
  view.setInt32(at, spread(value) | (0x808080 >> (24 - 8 * last)), true);
  return at + last + 1;
}

function putLongVarint(view: DataView, at: number, low: number, high: number): number {
  const middle = ((low >>> 28) | (high << 4)) & 0xfffffff;
  const top = high >>> 24;
  view.setInt32(at, spread(low) | 0x80808080, true);
  if (top === 0) return putShortVarint(view, at + 4, middle);
  view.setInt32(at + 4, spread(middle) | 0x80808080, true);
  // The top bit of `top` is both the ninth byte's continuation bit and the tenth byte.
  view.setUint16(at + 8, top | 0x100, true);
  return at + 9 + (top >> 7);
}

/** Moves each seven of the low 28 bits into a byte of their own. */
function spread(value: number): number {
  const halves = (value & 0x3fff) | ((value & 0xfffc000) << 2);
  return (halves & 0x7f007f) | ((halves & 0x3f803f80) << 1);
}

/**
 * Writes at `at` the length of the payload from `start` to `end`, which is moved if the gap before it is not the size
 * of the length. Returns the payload's new end.
 */
export function putLength(bytes: Uint8Array, at: number, start: number, end: number): number {
  let rest = end - start;
  const target = at + varintSize(rest);
  if (target !== start) bytes.copyWithin(target, start, end);
  for (let next = at; next < target; next++, rest >>>= 7) bytes[next] = next + 1 < target ? rest | 0x80 : rest;
  return target + end - start;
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
    this.#reserve(VARINT_ROOM);
    this.length = putVarint(this.#view, this.length, low, high);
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
    this.#reserve(VARINT_ROOM);
    this.length = putLength(this.#bytes, start - 1, start, this.length);
    return this;
  }

  /** A view of what was written. */
  finish(): Uint8Array {
    return this.#bytes.subarray(0, this.length);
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
