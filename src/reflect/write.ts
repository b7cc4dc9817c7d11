/** A parsed message in the form that protobuf's own serializers give it. */

import { isNumberType } from "../schema/field-types.ts";
import { type FieldModel, ITEM_MESSAGE, ITEM_TYPE_ID, MESSAGE_SET_ITEM, type MessageModel } from "../schema/model.ts";
import { FieldCursor, Status, WireType } from "../wire/cursor.ts";
import { isPlainRun } from "../wire/runs.ts";
import type { WireWriter } from "../wire/writer.ts";
import { type MessageTree, NONE, type ParsedMessage } from "./message.ts";

/** A tree, and a cursor over the bytes that its spans index. */
interface Source {
  readonly tree: MessageTree;
  readonly cursor: FieldCursor;
}

/** Fields in the order of their numbers, unknown ones last, varints at their shortest. */
export function writeMessage(out: WireWriter, model: MessageModel, { tree, message, bytes }: ParsedMessage): void {
  writeFields(out, model, message, { tree, cursor: new FieldCursor(bytes) });
}

function writeFields(out: WireWriter, model: MessageModel, message: number, source: Source): void {
  const { tree, cursor } = source;
  if (model.isMapEntry) {
    // An entry always spells out its key and its value, and nothing else.
    for (const field of model.fields) {
      const value = tree.find(message, field.number);
      if (value === NONE) writeZero(out, field);
      else writeValues(out, field, value, source);
    }
    return;
  }
  for (let first = tree.firstField(message); first !== NONE; first = tree.nextField(first)) {
    const field = model.field(tree.number(first)) as FieldModel;
    if (model.isMessageSet) writeItem(out, field, first, source);
    else if (!field.implicit || !isZero(field, spanOf(first, source))) writeValues(out, field, first, source);
  }
  for (let value = tree.firstUnknown(message); value !== NONE; value = tree.nextValue(value)) {
    spanOf(value, source);
    if (tree.number(value) === 0) {
      writeUnknown(out, cursor);
    } else {
      cursor.parseValue(WireType.VARINT);
      out.tag(tree.number(value), WireType.VARINT).varint(cursor.int32, cursor.int32 >> 31);
    }
  }
}

function spanOf(value: number, { tree, cursor }: Source): FieldCursor {
  return cursor.reset(cursor.bytes, tree.start(value), tree.end(value));
}

function writeItem(out: WireWriter, extension: FieldModel, message: number, source: Source): void {
  out
    .tag(MESSAGE_SET_ITEM.number, WireType.START_GROUP)
    .tag(ITEM_TYPE_ID.number, WireType.VARINT)
    .varint(extension.number);
  writeMessages(out, ITEM_MESSAGE, extension.message as MessageModel, message, source);
  out.tag(MESSAGE_SET_ITEM.number, WireType.END_GROUP);
}

function writeUnknown(out: WireWriter, fields: FieldCursor): void {
  while (fields.parseField() === Status.OK) {
    const { id, wireType, bytes, start, length } = fields;
    out.tag(id, wireType);
    if (wireType === WireType.VARINT) {
      out.varint(fields.integer32, fields.high32);
    } else if (wireType === WireType.START_GROUP) {
      writeUnknown(out, fields.nested());
      out.tag(id, WireType.END_GROUP);
    } else {
      if (wireType === WireType.DELIMITED) out.varint(length);
      out.raw(bytes, start, start + length);
    }
  }
}

function writeValues(out: WireWriter, field: FieldModel, first: number, source: Source): void {
  if (field.message) writeMessages(out, field, field.message, first, source);
  else writeScalars(out, field, first, source);
}

function writeMessages(out: WireWriter, field: FieldModel, model: MessageModel, first: number, source: Source): void {
  for (let message = first; message !== NONE; message = source.tree.nextValue(message)) {
    if (field.type === "group") {
      writeFields(out.tag(field.number, WireType.START_GROUP), model, message, source);
      out.tag(field.number, WireType.END_GROUP);
    } else {
      const start = out.open(field.number);
      writeFields(out, model, message, source);
      out.close(start);
    }
  }
}

function writeScalars(out: WireWriter, field: FieldModel, first: number, source: Source): void {
  const { number, wireType, packed } = field;
  const run = packed ? out.open(number) : 0;
  for (let value = first; value !== NONE; value = source.tree.nextValue(value)) {
    const span = spanOf(value, source);
    const { bytes, position: start, end } = span;
    if (!isNumberType(field.type)) out.delimited(number, bytes, start, end);
    else if (packed && isVerbatim(field, bytes, start, end)) out.raw(bytes, start, end);
    else
      while (span.parseValue(wireType) === Status.OK)
        writeNumber(packed ? out : out.tag(number, wireType), field, span);
  }
  if (packed) out.close(run);
}

function isVerbatim({ wireType, type }: FieldModel, bytes: Uint8Array, start: number, end: number): boolean {
  return wireType !== WireType.VARINT || (type !== "bool" && isPlainRun(bytes, start, end));
}

function writeNumber(out: WireWriter, field: FieldModel, value: FieldCursor): void {
  if (field.wireType === WireType.VARINT) out.varint(lowHalf(field, value), highHalf(field, value));
  else out.raw(value.bytes, value.start, value.position);
}

function lowHalf({ type }: FieldModel, value: FieldCursor): number {
  return type === "bool" ? Number(value.bool) : value.int32;
}

/** Bits beyond the field's width are dropped. */
function highHalf({ type }: FieldModel, value: FieldCursor): number {
  if (type === "int32" || type === "enum") return value.int32 >> 31;
  return type === "uint32" || type === "sint32" || type === "bool" ? 0 : value.high32 | 0;
}

function isZero(field: FieldModel, span: FieldCursor): boolean {
  if (!isNumberType(field.type)) return span.position === span.end;
  span.parseValue(field.wireType);
  return lowHalf(field, span) === 0 && highHalf(field, span) === 0;
}

function writeZero(out: WireWriter, { number, wireType, enum: named }: FieldModel): void {
  const zero = named?.first ?? 0;
  out.tag(number, wireType);
  if (wireType === WireType.FIXED32) out.fixed32(0);
  else if (wireType === WireType.FIXED64) out.fixed64(0n);
  else out.varint(zero, zero >> 31);
}
