/** The one walk of a message by its descriptor, with upb's semantics. */
import { countInvalidBytes } from "../columns/text.ts";
import { WirecolError } from "../errors.ts";
import { MAX_DEPTH } from "../limits.ts";
import { isNumberType } from "../schema/field-types.ts";
import {
  declaredField,
  type FieldModel,
  ITEM_MESSAGE,
  ITEM_TYPE_ID,
  MESSAGE_SET_ITEM,
  type MessageModel,
} from "../schema/model.ts";
import { FieldCursor, Status, WireType } from "../wire/cursor.ts";
import { MessageValue } from "./message.ts";

/** Parses a message in full. The spans of the result index `bytes`. */
export function readMessage(
  model: MessageModel,
  bytes: Uint8Array,
  start: number = 0,
  end: number = bytes.length,
): MessageValue {
  const message = new MessageValue(model);
  new Reader(bytes).readFields(message, start, end);
  return message;
}

class Reader {
  readonly #cursor: FieldCursor;
  /** The fields that lead to the message being read. */
  readonly #path: string[] = [];

  constructor(bytes: Uint8Array) {
    this.#cursor = new FieldCursor(bytes);
  }

  /** `message` is null in an unknown group, which is only checked. */
  readFields(message: MessageValue | null, start: number, end: number): void {
    const cursor = this.#cursor;
    for (let at = start; at < end; ) {
      cursor.position = at;
      cursor.end = end;
      if (cursor.parseField() !== Status.OK || hasLongTag(cursor)) throw this.#error("Malformed or cut field.", at);
      const { position: next, wireType } = cursor;
      const field = declaredField(message?.model ?? null, cursor.id);
      if (!message || !field || !this.#readKnown(message, field)) {
        message?.addUnknown(0, at, next);
        if (wireType === WireType.START_GROUP) this.#descend(null, String(cursor.id));
      }
      at = next;
    }
  }

  /** False where the field counts as unknown after all. */
  #readKnown(message: MessageValue, field: FieldModel): boolean {
    const cursor = this.#cursor;
    const { start, wireType } = cursor;
    const end = start + cursor.length;
    if (wireType !== field.wireType) {
      if (wireType !== WireType.DELIMITED || !field.repeated || !isNumberType(field.type)) return false;
      this.#readRun(message, field, start, end);
    } else if (field === MESSAGE_SET_ITEM) {
      return this.#readItem(message);
    } else if (field.message) {
      // An entry that is dropped must be valid too.
      const isDropped = field.isMap && this.#hasUndeclaredValue(field);
      this.#descend(isDropped ? new MessageValue(field.message) : message.addMessage(field), field.name);
      return !isDropped;
    } else {
      if (isUndeclared(field, cursor)) return false;
      if (field.validatesUtf8 && countInvalidBytes(cursor.bytes, start, end) > 0) {
        throw this.#error("The string is not valid UTF-8.", cursor.fieldStart, field);
      }
      message.addSpan(field, start, end);
    }
    return true;
  }

  /** An item of a MessageSet is unknown unless it holds the number and the message of a known extension. */
  #readItem(set: MessageValue): boolean {
    const [number, payload] = [ITEM_TYPE_ID, ITEM_MESSAGE].map((part) => {
      const found = this.#cursor.nested();
      while (found.findField(part.number) === Status.OK) if (found.wireType === part.wireType) return found;
      return null;
    });
    const extension = set.model.fields.find((field) => field.number === number?.integer32);
    if (!payload || !extension) return false;
    // Unlike the occurrences of a field, items do not merge.
    set.remove(extension);
    this.#descend(set.addMessage(extension), extension.name, payload);
    return true;
  }

  #readRun(message: MessageValue, field: FieldModel, start: number, end: number): void {
    const cursor = this.#cursor;
    let whole = true;
    let kept = start;
    if (field.wireType !== WireType.VARINT) {
      whole = (end - start) % (field.wireType === WireType.FIXED32 ? 4 : 8) === 0;
    } else if (field.enum?.closed || !isPlainRun(cursor.bytes, start, end)) {
      cursor.reset(cursor.bytes, start, end);
      while (cursor.parseValue(WireType.VARINT) === Status.OK) {
        if (!isUndeclared(field, cursor)) continue;
        if (kept < cursor.start) message.addSpan(field, kept, cursor.start);
        kept = cursor.position;
        message.addUnknown(field.number, cursor.start, kept);
      }
      whole = cursor.status === Status.DONE;
    }
    if (!whole) throw this.#error("The packed run holds a malformed or cut value.", cursor.fieldStart, field);
    if (kept < end) message.addSpan(field, kept, end);
  }

  /** An undeclared number of a closed enum makes its whole map entry unknown. */
  #hasUndeclaredValue(map: FieldModel): boolean {
    const value = (map.message as MessageModel).fields[1];
    if (!value.enum?.closed) return false;
    const entry = this.#cursor.nested();
    let undeclared = false;
    while (entry.findField(value.number) === Status.OK) {
      undeclared ||= entry.wireType === WireType.VARINT && isUndeclared(value, entry);
    }
    return undeclared;
  }

  #descend(message: MessageValue | null, name: string, { fieldStart, start, length } = this.#cursor): void {
    if (this.#path.length === MAX_DEPTH) {
      const place = { offset: fieldStart, path: this.#path[0] };
      throw new WirecolError("data", `Messages nest more than ${MAX_DEPTH} deep.`, place);
    }
    this.#path.push(name);
    this.readFields(message, start, start + length);
    this.#path.pop();
  }

  #error(reason: string, offset: number, field?: FieldModel): WirecolError {
    const path = field ? [...this.#path, field.name] : this.#path;
    return new WirecolError("data", reason, { offset, path: path.join(".") });
  }
}

/** Whether a run holds only whole, unpadded varints of up to four bytes, which every integer type keeps as they are. */
export function isPlainRun(bytes: Uint8Array, start: number, end: number): boolean {
  // One bit for each byte, set where it goes on. There is no branch, since sizes are hard to predict.
  let continued = 0;
  let faults = 0;
  for (let at = start; at < end; at++) {
    const byte = bytes[at];
    faults |= continued & ((byte - 1) >>> 31);
    continued = ((continued << 1) | (byte >> 7)) & 15;
    faults |= (continued + 1) >> 4;
  }
  return (faults | (continued & 1)) === 0;
}

function isUndeclared(field: FieldModel, value: FieldCursor): boolean {
  return field.enum?.closed === true && !field.enum.names.has(value.int32);
}

/** The cursor takes a tag padded to ten bytes, and protobuf five. */
function hasLongTag({ bytes, fieldStart: at, start }: FieldCursor): boolean {
  return start - at > 5 && (bytes[at] & bytes[at + 1] & bytes[at + 2] & bytes[at + 3] & bytes[at + 4]) > 0x7f;
}
