/** Writes records from tensors in one pass, straight into the buffers that the caller gets. */
import { countInvalidBytes } from "../columns/text.ts";
import { WirecolError } from "../errors.ts";
import { MAX_RECORD_BYTES } from "../limits.ts";
import { putLength, putVarint, VARINT_ROOM, varintSize } from "../wire/writer.ts";
import { type FieldEncoder, Form } from "./field-encoder.ts";

const FIRST_CHUNK_BYTES = 1024;
const CHUNK_BYTES = 1 << 20;
/** Two tags and a length, or a tag and a number, with what a write may overrun. */
const VALUE_ROOM = 10 + VARINT_ROOM;
/** Above this many bytes, making a view for `set` costs less than a loop. */
const LOOP_BYTES = 128;

export class RecordWriter {
  readonly #fields: readonly FieldEncoder[];
  readonly #sizes: Int32Array;
  #bytes = new Uint8Array(0);
  #view = new DataView(this.#bytes.buffer);
  /** Where the current record begins in the chunk. */
  #start = 0;
  #record = 0;

  constructor(fields: readonly FieldEncoder[], sizes: Int32Array) {
    this.#fields = fields;
    this.#sizes = sizes;
  }

  write(count: number): Uint8Array[] {
    const records: Uint8Array[] = new Array(count);
    let buffer = this.#bytes.buffer;
    for (let record = 0, chunk = this.#bytes; record < count; record++) {
      this.#record = record;
      const end = this.#writeRecord(record, this.#start);
      if (chunk !== this.#bytes) {
        chunk = this.#bytes;
        buffer = chunk.buffer;
      }
      this.#checkSize(end - this.#start);
      records[record] = new Uint8Array(buffer, this.#start, end - this.#start);
      this.#start = end;
    }
    return records;
  }

  #writeRecord(record: number, start: number): number {
    const fields = this.#fields;
    const sizes = this.#sizes;
    let at = start;
    for (let index = 0; index < fields.length; index++) {
      const field = fields[index];
      const size = sizes[record * fields.length + field.index];
      const first = record * field.width;
      if (field.form >= Form.BYTES) {
        for (let element = first; element < first + size; element++) at = this.#writeString(field, element, at);
      } else if (field.field.packed) {
        if (size > 0) at = this.#writeRun(field, first, first + size, at);
      } else {
        for (let element = first; element < first + size; element++) {
          at = this.#reserve(at, VALUE_ROOM);
          at = putNumber(this.#view, putTag(this.#view, at, field.tag), field, element);
        }
      }
    }
    return at;
  }

  #writeRun(field: FieldEncoder, first: number, end: number, position: number): number {
    const count = end - first;
    if (field.form >= Form.FIXED32) {
      const width = field.form === Form.FIXED32 ? 4 : 8;
      let at = this.#reserve(position, count * width + VALUE_ROOM);
      at = putVarint(this.#view, putTag(this.#view, at, field.tag), count * width, 0);
      this.#copy(at, field, first * width, end * width);
      return at + count * width;
    }
    const room = Math.min(count * VARINT_ROOM, MAX_RECORD_BYTES - (position - this.#start));
    const tag = this.#reserve(position, room + VALUE_ROOM);
    const view = this.#view;
    const length = putTag(view, tag, field.tag);
    // A guess of two bytes a value; the run is moved if its length needs another size.
    const start = length + varintSize(2 * count);
    let at = start;
    for (let element = first; element < end && at - start <= room; element++) at = putNumber(view, at, field, element);
    this.#checkSize(at - this.#start);
    return putLength(this.#bytes, length, start, at);
  }

  #writeString(field: FieldEncoder, element: number, position: number): number {
    const start = field.words[element];
    const end = field.words[element + 1];
    let at = this.#reserve(position, end - start + VALUE_ROOM);
    at = putTag(this.#view, at, field.tag);
    if (field.form === Form.BYTES) at = putVarint(this.#view, at, end - start, 0);
    const isAscii = this.#copy(at, field, start, end);
    if (!isAscii && field.field.validatesUtf8 && countInvalidBytes(field.bytes, start, end) > 0) {
      throw new WirecolError("data", "The string is not valid UTF-8.", {
        record: this.#record,
        path: field.field.name,
      });
    }
    at += end - start;
    // The end tag's wire type follows the start tag's.
    return field.form === Form.GROUP ? putTag(this.#view, at, field.tag + 1) : at;
  }

  /** May write up to seven bytes too many. Returns true only if it saw that all are ASCII. */
  #copy(to: number, { bytes, view: source }: FieldEncoder, start: number, end: number): boolean {
    if (end - start > LOOP_BYTES || end + 8 > bytes.length) {
      this.#bytes.set(bytes.subarray(start, end), to);
      return false;
    }
    const view = this.#view;
    let seen = 0;
    for (let from = start, at = to; from < end; from += 8, at += 8) {
      const low = source.getInt32(from, true);
      const high = source.getInt32(from + 4, true);
      view.setInt32(at, low, true);
      view.setInt32(at + 4, high, true);
      seen |= low | high;
    }
    return (seen & 0x80808080) === 0;
  }

  /** Returns the position, which changes when the record moves to a new chunk. */
  #reserve(at: number, size: number): number {
    return at + size <= this.#bytes.length ? at : this.#moveOn(at, size);
  }

  #moveOn(at: number, size: number): number {
    const written = this.#bytes.subarray(this.#start, at);
    this.#checkSize(written.length + size - VALUE_ROOM);
    const usual = Math.min(Math.max(4 * this.#bytes.length, FIRST_CHUNK_BYTES), CHUNK_BYTES);
    this.#bytes = new Uint8Array(Math.max(usual, 2 * written.length + size));
    this.#bytes.set(written);
    this.#view = new DataView(this.#bytes.buffer);
    this.#start = 0;
    return written.length;
  }

  #checkSize(size: number): void {
    if (size <= MAX_RECORD_BYTES) return;
    throw new WirecolError("limit", `A record may take at most ${MAX_RECORD_BYTES} bytes.`, { record: this.#record });
  }
}

function putTag(view: DataView, at: number, tag: number): number {
  if (tag >>> 7 !== 0) return putVarint(view, at, tag, 0);
  view.setUint8(at, tag);
  return at + 1;
}

function putNumber(view: DataView, at: number, { form, words, bytes }: FieldEncoder, element: number): number {
  if (form === Form.BOOL) {
    view.setUint8(at, bytes[element] === 0 ? 0 : 1);
    return at + 1;
  }
  const isWide = form === Form.INT64 || form === Form.ZIGZAG64 || form === Form.FIXED64;
  let low = words[isWide ? 2 * element : element];
  let high = isWide ? words[2 * element + 1] : 0;
  if (form >= Form.FIXED32) {
    view.setInt32(at, low, true);
    view.setInt32(at + 4, high, true);
    return at + (isWide ? 8 : 4);
  }
  if (form === Form.INT32) high = low >> 31;
  else if (form === Form.ZIGZAG32) low = (low << 1) ^ (low >> 31);
  else if (form === Form.ZIGZAG64) {
    const sign = high >> 31;
    high = ((high << 1) | (low >>> 31)) ^ sign;
    low = (low << 1) ^ sign;
  }
  return putVarint(view, at, low, high);
}
