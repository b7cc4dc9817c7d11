// As much of Thrift's compact protocol as it takes to read a footer, and to move its parts, as bytes, into another.
import { utf8Text } from "../../columns/text.ts";
import { WireWriter } from "../../wire/writer.ts";
import { Fault } from "../fault.ts";

export const Thrift = {
  TRUE: 1,
  FALSE: 2,
  BYTE: 3,
  I32: 5,
  I64: 6,
  DOUBLE: 7,
  BINARY: 8,
  LIST: 9,
  SET: 10,
  MAP: 11,
  STRUCT: 12,
} as const;

/** A value with its encoded bytes. */
export class ThriftValue {
  /** An integer's value, exact below 2^52; 1 or 0 for a bool; or the length of a string. */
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

  get text(): string {
    return this.type === Thrift.BINARY ? utf8Text(this.#source.subarray(this.end - this.integer, this.end)) : "";
  }
}

const MAX_DEPTH = 32;
/** parquet.thrift has no greater one. */
const MAX_FIELD_ID = 31;
/** A value takes a hundred times as much memory as its least encoding. */
const MAX_KEPT_VALUES = 2 ** 22;

/** Reads a struct from untrusted bytes. Values that lie more than `levels` deep in it are passed over. */
export function readStruct(bytes: Uint8Array, levels: number = MAX_DEPTH): ThriftValue {
  const passed = new ThriftValue(0, bytes, 0);
  let [at, kept] = [0, 0];

  function check(isSound: boolean): void {
    if (!isSound) throw new Fault("its metadata is malformed");
  }

  function byte(): number {
    check(at < bytes.length);
    return bytes[at++];
  }

  function varint(): number {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const next = byte();
      value += (next & 127) * scale;
      if (next < 128) return value;
      check(scale < 2 ** 63);
    }
  }

  function zigzag(): number {
    const value = varint();
    return value % 2 === 0 ? value / 2 : -(value + 1) / 2;
  }

  /** A bool takes no room as a field, but a byte as an element. */
  function element(type: number, depth: number): ThriftValue {
    return read(type <= Thrift.FALSE ? Thrift.BYTE : type, depth);
  }

  function read(type: number, depth: number): ThriftValue {
    const value = depth > levels ? passed : new ThriftValue(type, bytes, at);
    const parts = depth < levels ? value.parts : undefined;
    check(type >= Thrift.TRUE && type <= Thrift.STRUCT && depth < MAX_DEPTH);
    check(value === passed || ++kept <= MAX_KEPT_VALUES);
    if (type === Thrift.STRUCT) {
      for (let id = 0, header = byte(); header !== 0; header = byte()) {
        id = header >> 4 === 0 ? zigzag() : id + (header >> 4);
        const field = read(header & 15, depth + 1);
        if (parts && id >= 0 && id <= MAX_FIELD_ID) parts[id] = field;
      }
    } else if (type === Thrift.LIST || type === Thrift.SET) {
      const header = byte();
      for (let left = header >> 4 === 15 ? varint() : header >> 4; left > 0; left--) {
        const item = element(header & 15, depth + 1);
        parts?.push(item);
      }
    } else if (type === Thrift.MAP) {
      const count = varint();
      const types = count > 0 ? byte() : 0;
      for (let left = 2 * count; left > 0; left--) element(left % 2 === 0 ? types >> 4 : types & 15, depth + 1);
    } else if (type === Thrift.BINARY) {
      value.integer = varint();
      at += value.integer;
    } else if (type === Thrift.BYTE) value.integer = (byte() << 24) >> 24;
    else if (type === Thrift.DOUBLE) at += 8;
    else value.integer = type > Thrift.FALSE ? zigzag() : Number(type === Thrift.TRUE);
    check(at <= bytes.length);
    value.end = at;
    return value;
  }

  return read(Thrift.STRUCT, 0);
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
