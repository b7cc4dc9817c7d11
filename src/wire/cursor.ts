import { Status, WireType } from "./constants.ts";
import { FieldHeader } from "./field-header.ts";
import { type PackedArrays, type PackedType, readPacked } from "./packed.ts";

export { Status, WireType };

const { OK, DONE, ERROR } = Status;
const { VARINT, FIXED64, START_GROUP, END_GROUP, FIXED32 } = WireType;

/** `MAX_DEPTH`, restated because this entry point imports nothing. */
const MAX_GROUP_DEPTH = 100;
const FAILED = -1;
/** `STOPPED + DONE` and `STOPPED + ERROR` are invalid tags. Keeping the status in `tag` saves a store for each field. */
const STOPPED = 5;

/** Reads every field that is not of the usual forms, which the cursor decodes in line. */
const header = new FieldHeader();
const bits = new DataView(new ArrayBuffer(8));
const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

/** Walks the fields of a message with no schema. It never throws, and walking allocates nothing. */
export class FieldCursor {
  bytes: Uint8Array;
  /** Where the next field starts. */
  position = 0;
  end = 0;

  /** Where the field's tag begins. */
  fieldStart = 0;
  /** Where the payload begins: that of a length-delimited field, a group's contents, or a number's bytes. */
  start = 0;
  // The hot members use `private`, since V8 reads `#` members more slowly.
  private groupEnd = 0;
  // Both signed, which engines hold without boxing.
  private tag: number = STOPPED + DONE;
  private low = 0;

  constructor(bytes: Uint8Array, start?: number, end?: number) {
    this.bytes = bytes;
    this.reset(bytes, start, end);
  }

  /** Points the cursor at other bytes. The range is clamped to the buffer. */
  reset(bytes: Uint8Array, start: number = 0, end: number = bytes.length): this {
    this.bytes = bytes;
    this.position = Math.max(start, 0);
    this.end = Math.min(end, bytes.length);
    return this;
  }

  /** A cursor over this field's payload: `reuse`, if given, else a new one. */
  nested(reuse?: FieldCursor): FieldCursor {
    const { bytes, start } = this;
    const inner = reuse ?? new FieldCursor(bytes);
    // Not `reset`: this avoids its write barrier, and a payload is already within the buffer.
    if (inner.bytes !== bytes) inner.bytes = bytes;
    inner.end = this.payloadEnd;
    inner.position = start;
    return inner;
  }

  /** Reads the field at `position`. Only OK moves the position. */
  parseField(): Status {
    const { bytes, end, position } = this;
    // Here and in `parseUsual`, constants are spelled as numbers, to keep each small enough for V8 to inline.
    // Both store the field themselves, which is faster than a shared method.
    if (position >= end) {
      this.tag = 6;
      return 1;
    }
    // The shortest field: a byte of tag, then a byte of varint or of length. Only wire types 0 and 2 pass the mask.
    const tag = bytes[position];
    let at = position + 2;
    if (at <= end && (tag & 0x85) === 0 && tag > 7) {
      const low = bytes[position + 1];
      if (low < 0x80) {
        let start = position + 1;
        if (tag & 2) {
          start = at;
          at += low;
        }
        if (at <= end) {
          this.tag = tag;
          this.low = low;
          this.start = start;
          this.fieldStart = position;
          this.position = at;
          return 0;
        }
      }
    }
    return this.parseUsual(tag);
  }

  /** Passes over the field at `position`, accepting exactly what `parseField` accepts. */
  skipField(): Status {
    return this.parseField();
  }

  /** Reads a value that has no tag, such as the next element of a packed run. */
  parseValue(wireType: WireType): Status {
    if (this.position >= this.end) return this.#stop(DONE);
    this.tag = wireType;
    const next = this.#value(this.position, wireType);
    if (next === FAILED) return this.#stop(ERROR);
    this.position = next;
    return this.#stop(OK);
  }

  /** Moves to the next field with this number. */
  findField(id: number): Status {
    while (this.parseField() === OK && this.id !== id);
    return this.status;
  }

  /** Yields the cursor itself at each field. After the loop, `status` tells DONE from ERROR. */
  [Symbol.iterator](): Iterator<this> {
    const step = { done: false, value: this };
    return {
      next: (): IteratorResult<this> => {
        step.done = this.parseField() !== OK;
        return step as IteratorResult<this>;
      },
    };
  }

  /** What the last step returned. The field's members mean something only while it is OK. */
  get status(): Status {
    return (this.tag >>> 1 === 3 ? this.tag - STOPPED : OK) as Status;
  }

  /** The field number. */
  get id(): number {
    return this.tag >>> 3;
  }

  get wireType(): WireType {
    return (this.tag & 7) as WireType;
  }

  /** The size of the payload. */
  get length(): number {
    return this.payloadEnd - this.start;
  }

  private get payloadEnd(): number {
    return (this.tag & 7) === 3 ? this.groupEnd : this.position;
  }

  get integer32(): number {
    return this.low >>> 0;
  }

  /** The upper half of `integer64`, unsigned. `integer32` is the lower half. */
  get high32(): number {
    const { bytes, start, position, wireType } = this;
    if (position - start < 5 || (wireType !== VARINT && wireType !== FIXED64)) return 0;
    // Few callers want it, so it is read only now.
    header.readValue(bytes, start, position, wireType);
    return header.high >>> 0;
  }

  get integer64(): bigint {
    return this.#bits().getBigUint64(0);
  }

  get int32(): number {
    return this.low;
  }

  get int64(): bigint {
    return this.#bits().getBigInt64(0);
  }

  get sint32(): number {
    return (this.low >>> 1) ^ -(this.low & 1);
  }

  get sint64(): bigint {
    return this.low & 1 ? ~(this.integer64 >> 1n) : this.integer64 >> 1n;
  }

  get bool(): boolean {
    return this.low !== 0 || this.high32 !== 0;
  }

  /** Either fixed width as a floating-point number; NaN for other wire types. */
  get double(): number {
    if (this.wireType === FIXED32) return this.#bits().getFloat32(4);
    return this.wireType === FIXED64 ? this.#bits().getFloat64(0) : Number.NaN;
  }

  get float(): number {
    return Math.fround(this.double);
  }

  /** A view of the payload, not a copy. */
  get payload(): Uint8Array {
    return this.bytes.subarray(this.start, this.payloadEnd);
  }

  /** The payload as UTF-8, with U+FFFD for what is invalid. */
  get string(): string {
    return utf8.decode(this.payload);
  }

  /**
   * The values of a packed run, or the one value of an unpacked field; null for a cut run or another wire type.
   * They are written to the front of `reuse` if they fit there, else to a new array.
   */
  packed<T extends PackedType>(type: T, reuse?: PackedArrays[T]): PackedArrays[T] | null {
    return readPacked(this, type, reuse);
  }

  /**
   * A tag of up to two bytes, then a varint, or a length of up to four, which is how Perfetto pads. The bytes are read
   * with no bounds checks, and the result is validated once at the end.
   */
  private parseUsual(firstByte: number): Status {
    const { bytes, end, position } = this;
    if (position + 12 <= bytes.length) {
      let start = position + 1;
      let tag = firstByte;
      // Taking 1 from each next byte cancels the continuation bit before it.
      if (tag > 0x7f) {
        tag += (bytes[start] - 1) << 7;
        start += 1;
      }
      // Bit 14 means a third tag byte; bits 0 and 2 are clear only for VARINT and DELIMITED.
      if ((tag & 0x4005) === 0) {
        let low = bytes[start];
        let at = start + 1;
        if (low > 0x7f) {
          low += (bytes[at] - 1) << 7;
          at += 1;
          if (low > 0x3fff) {
            low += (bytes[at] - 1) << 14;
            at += 1;
            if (low > 0x1fffff) {
              low += (bytes[at] - 1) << 21;
              at += 1;
              if (low > 0xfffffff) {
                low = (low + ((bytes[at] - 1) << 28)) | 0;
                while (bytes[at] > 0x7f && at < start + 9) at += 1;
                if (tag & 2 || bytes[at] > 0x7f) tag = 0;
                at += 1;
              }
            }
          }
        }
        if (tag & 2) {
          start = at;
          at += low;
        }
        if (tag > 7 && at <= end) {
          this.tag = tag;
          this.low = low;
          this.start = start;
          this.fieldStart = position;
          this.position = at;
          return 0;
        }
      }
    }
    return this.#parseAny();
  }

  #parseAny(): Status {
    const next = this.#field(this.position, 0);
    if (next === FAILED || this.wireType === END_GROUP) return this.#stop(ERROR);
    this.fieldStart = this.position;
    this.position = next;
    return this.#stop(OK);
  }

  #stop(status: Status): Status {
    if (status !== OK) this.tag = STOPPED + status;
    return status;
  }

  /** Reads one field, or a bare end-group tag, and returns the position after it. */
  #field(from: number, depth: number): number {
    // Unlike `header.read`, this takes a tag that is padded to more than five bytes, as Perfetto does.
    const at = header.varint(this.bytes, from, this.end);
    const tag = header.low;
    const id = tag >>> 3;
    const wireType = (tag & 7) as WireType;
    if (at < 0 || header.high !== 0 || id === 0) return FAILED;
    this.tag = tag;
    if (wireType === START_GROUP) return this.#group(id, at, depth + 1);
    return wireType === END_GROUP ? at : this.#value(at, wireType);
  }

  #value(from: number, wireType: WireType): number {
    const next = header.readValue(this.bytes, from, this.end, wireType);
    if (next <= from || next > this.end) return FAILED;
    this.start = header.start;
    this.low = header.low;
    return next | 0;
  }

  #group(id: number, start: number, depth: number): number {
    if (depth > MAX_GROUP_DEPTH) return FAILED;
    for (let at = start; at < this.end; ) {
      const next = this.#field(at, depth);
      if (next === FAILED) break;
      if (this.wireType === END_GROUP) {
        if (this.id !== id) break;
        this.tag = (id << 3) | START_GROUP;
        this.start = start;
        this.groupEnd = at;
        return next;
      }
      at = next;
    }
    return FAILED;
  }

  #bits(): DataView {
    bits.setUint32(0, this.high32);
    bits.setInt32(4, this.low);
    return bits;
  }
}
