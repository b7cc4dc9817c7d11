// As much of Thrift's compact protocol as it takes to move the parts of a footer, as bytes, into another footer.
import { WireWriter } from "../../wire/writer.ts";

export const Thrift = {
  TRUE: 1,
  FALSE: 2,
  BYTE: 3,
  I32: 5,
  I64: 6,
  DOUBLE: 7,
  BINARY: 8,
  LIST: 9,
  STRUCT: 12,
} as const;

/** A value with its encoded bytes. */
export class ThriftValue {
  /** An integer's value, exact below 2^52. */
  integer = 0;
  /** A list's elements, or a struct's fields by id. */
  readonly parts: ThriftValue[] = [];
  end = 0;
  readonly type: number;
  readonly #source: Uint8Array;
  readonly #start: number;

  constructor(type: number, source: Uint8Array, start: number) {
    this.type = type;
    this.#source = source;
    this.#start = start;
  }

  /** A view costs more than the rest of a value, and few are asked for. */
  get bytes(): Uint8Array {
    return this.#source.subarray(this.#start, this.end);
  }
}

/** Reads a struct that the library wrote, so the bytes are trusted. Parquet's footers hold no Thrift maps or sets. */
export function readStruct(bytes: Uint8Array): ThriftValue {
  let at = 0;

  function varint(): number {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      value += (bytes[at] & 127) * scale;
      if (bytes[at++] < 128) return value;
    }
  }

  function zigzag(): number {
    const value = varint();
    return value % 2 === 0 ? value / 2 : -(value + 1) / 2;
  }

  function read(type: number): ThriftValue {
    const value = new ThriftValue(type, bytes, at);
    const { parts } = value;
    if (type === Thrift.STRUCT) {
      for (let id = 0, header = bytes[at++]; header !== 0; header = bytes[at++]) {
        id = header >> 4 === 0 ? zigzag() : id + (header >> 4);
        parts[id] = read(header & 15);
      }
    } else if (type === Thrift.LIST) {
      const header = bytes[at++];
      // A bool takes no room as a field, but a byte as an element.
      const element = (header & 15) <= Thrift.FALSE ? Thrift.BYTE : header & 15;
      for (let left = header >> 4 === 15 ? varint() : header >> 4; left > 0; left--) parts.push(read(element));
    } else if (type === Thrift.BINARY) {
      const length = varint();
      at += length;
    } else if (type === Thrift.BYTE) at += 1;
    else if (type === Thrift.DOUBLE) at += 8;
    else if (type > Thrift.FALSE) value.integer = zigzag();
    value.end = at;
    return value;
  }

  return read(Thrift.STRUCT);
}

/** Writes structs. Field ids must rise within each, by at most 15 at a step. */
export class ThriftWriter {
  readonly #out = new WireWriter();
  /** The last field id of each open struct. */
  readonly #ids: number[] = [];

  /** Opens a struct: as a field if it has an id, else as a list's element or the root. */
  struct(id?: number): this {
    if (id !== undefined) this.#header(id, Thrift.STRUCT);
    this.#ids.push(0);
    return this;
  }

  end(): this {
    this.#ids.pop();
    return this.#byte(0);
  }

  /** A whole number that is not negative. */
  integer(id: number, type: typeof Thrift.I32 | typeof Thrift.I64, value: number): this {
    this.#header(id, type).#out.varint((2 * value) >>> 0, Math.floor(value / 2 ** 31));
    return this;
  }

  binary(id: number, bytes: Uint8Array): this {
    this.#header(id, Thrift.BINARY).#out.varint(bytes.length);
    return this.encoded(bytes);
  }

  flag(id: number, value: boolean): this {
    return this.#header(id, value ? Thrift.TRUE : Thrift.FALSE);
  }

  /** Starts a list, whose elements must follow. */
  list(id: number, elementType: number, length: number): this {
    this.#header(id, Thrift.LIST).#byte((Math.min(length, 15) << 4) | elementType);
    if (length >= 15) this.#out.varint(length);
    return this;
  }

  /** A field whose value is already encoded. */
  field(id: number, type: number, bytes: Uint8Array): this {
    return this.#header(id, type).encoded(bytes);
  }

  encoded(bytes: Uint8Array): this {
    this.#out.raw(bytes);
    return this;
  }

  /** The bytes written since the last call. */
  take(): Uint8Array {
    const bytes = this.#out.finish().slice();
    this.#out.length = 0;
    return bytes;
  }

  #header(id: number, type: number): this {
    const last = this.#ids.length - 1;
    const step = id - this.#ids[last];
    this.#ids[last] = id;
    return this.#byte((step << 4) | type);
  }

  #byte(value: number): this {
    // The writer has no call for one byte, so the three high bytes of a word are taken back.
    this.#out.fixed32(value).length -= 3;
    return this;
  }
}
