/** A parsed message in the form that protobuf's own serializers give it. */

import { isNumberType } from "../schema/field-types.ts";
import { type FieldModel, ITEM_MESSAGE, ITEM_TYPE_ID, MESSAGE_SET_ITEM } from "../schema/model.ts";
import { FieldCursor, Status, WireType } from "../wire/cursor.ts";
import { isPlainRun } from "../wire/runs.ts";
import type { WireWriter } from "../wire/writer.ts";
import type { FieldValues, MessageValue } from "./message.ts";

/** Fields in the order of their numbers, unknown ones last, varints at their shortest. Spans index `bytes`. */
export function writeMessage(out: WireWriter, message: MessageValue, bytes: Uint8Array): void {
  writeFields(out, message, new FieldCursor(bytes));
}

function writeFields(out: WireWriter, message: MessageValue, source: FieldCursor): void {
  const { model, present, unknown } = message;
  if (model.isMapEntry) {
    // An entry always spells out its key and its value, and nothing else.
    for (const field of model.fields) {
      const values = message.get(field);
      if (values) writeValues(out, values, source);
      else writeZero(out, field);
    }
    return;
  }
  for (const values of present) {
    if (model.isMessageSet) writeItem(out, values, source);
    else if (!values.field.implicit || !isZero(values, source)) writeValues(out, values, source);
  }
  for (let index = 0; unknown && index < unknown.length; index += 3) {
    source.reset(source.bytes, unknown[index + 1], unknown[index + 2]);
    if (unknown[index] === 0) {
      writeUnknown(out, source);
    } else {
      source.parseValue(WireType.VARINT);
      out.tag(unknown[index], WireType.VARINT).varint(source.int32, source.int32 >> 31);
    }
  }
}

function writeItem(out: WireWriter, extension: FieldValues, source: FieldCursor): void {
  out
    .tag(MESSAGE_SET_ITEM.number, WireType.START_GROUP)
    .tag(ITEM_TYPE_ID.number, WireType.VARINT)
    .varint(extension.field.number);
  writeValues(out, { ...extension, field: ITEM_MESSAGE }, source);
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

function writeValues(out: WireWriter, { field, spans, messages }: FieldValues, source: FieldCursor): void {
  const { number, wireType, packed } = field;
  for (const message of messages) {
    if (field.type === "group") {
      writeFields(out.tag(number, WireType.START_GROUP), message, source);
      out.tag(number, WireType.END_GROUP);
    } else {
      const start = out.open(number);
      writeFields(out, message, source);
      out.close(start);
    }
  }
  const run = packed ? out.open(number) : 0;
  for (let index = 0; index < spans.length; index += 2) {
    const start = spans[index];
    const end = spans[index + 1];
    if (!isNumberType(field.type)) out.delimited(number, source.bytes, start, end);
    else if (packed && isVerbatim(field, source.bytes, start, end)) out.raw(source.bytes, start, end);
    else {
      source.reset(source.bytes, start, end);
      while (source.parseValue(wireType) === Status.OK) {
        writeNumber(packed ? out : out.tag(number, wireType), field, source);
      }
    }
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

function isZero({ field, spans }: FieldValues, source: FieldCursor): boolean {
  if (!isNumberType(field.type)) return spans[0] === spans[1];
  source.reset(source.bytes, spans[0], spans[1]).parseValue(field.wireType);
  return lowHalf(field, source) === 0 && highHalf(field, source) === 0;
}

function writeZero(out: WireWriter, { number, wireType, enum: named }: FieldModel): void {
  const zero = named?.first ?? 0;
  out.tag(number, wireType);
  if (wireType === WireType.FIXED32) out.fixed32(0);
  else if (wireType === WireType.FIXED64) out.fixed64(0n);
  else out.varint(zero, zero >> 31);
}
