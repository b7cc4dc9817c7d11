/** A tally counts the fields of messages, so a row that is a scalar is given to it as a message with one field. */
import { wordsOf } from "../bytes.ts";
import { getBit } from "../columns/bitmap.ts";
import type { Column } from "../columns/types.ts";
import { isNumberType, NUMBER_FORMATS, type NumberFormat } from "../schema/field-types.ts";
import { type FieldModel, fieldModel, MessageModel } from "../schema/model.ts";
import { WireType } from "../wire/constants.ts";
import { WireWriter } from "../wire/writer.ts";

/** Messages laid end to end, as in a column of bytes. */
export interface Messages {
  readonly values: Uint8Array;
  readonly offsets: Int32Array;
}

/** The type of such a message, for rows that are the values of `field`. */
export function scalarModel(field: FieldModel): MessageModel {
  return new MessageModel(field.name, () => [fieldModel({ ...field, name: "value", repeated: false, oneof: null })]);
}

export function scalarMessages({ length, values, offsets: ends }: Column, field: FieldModel): Messages {
  const { type, number, wireType } = field;
  const writer = new WireWriter();
  const offsets = new Int32Array(length + 1);
  const format = isNumberType(type) ? NUMBER_FORMATS[type] : undefined;
  const words = format && type !== "bool" ? wordsOf(values as ArrayBufferView) : undefined;
  for (let row = 0; row < length; row++) {
    if (ends) writer.delimited(number, values as Uint8Array, ends[row], ends[row + 1]);
    else if (format && words) writeNumber(writer.tag(number, wireType), format, words, row);
    else writer.tag(number, wireType).varint(Number(getBit(values as Uint8Array, row)));
    offsets[row + 1] = writer.length;
  }
  return { values: writer.finish(), offsets };
}

function writeNumber(writer: WireWriter, format: NumberFormat, words: Int32Array, row: number): void {
  const isWide = format.width === 8;
  const low = words[isWide ? 2 * row : row];
  const high = isWide ? words[2 * row + 1] : format.column === "int32" ? low >> 31 : 0;
  const sign = high >> 31;
  if (format.wireType === WireType.FIXED32) writer.fixed32(low);
  else if (format.wireType === WireType.FIXED64) writer.fixed32(low).fixed32(high);
  else if (format.zigzag) writer.varint((low << 1) ^ sign, ((high << 1) | (low >>> 31)) ^ sign);
  else writer.varint(low, high);
}
