/** One tensor, made ready for writing as one field. */
import { WirecolError } from "../errors.ts";
import { isNumberType, NUMBER_FORMATS } from "../plan/field-types.ts";
import type { FieldLayout } from "../reflect/layout.ts";
import { WireType } from "../wire/cursor.ts";
import type { InputTensor } from "./encode.ts";
import { bytesOf, viewOf, wordsOf } from "./tensor.ts";

/** How a value is written. Integers are read as 32-bit words, which spares bigints. */
export const Form = {
  INT32: 0,
  UINT32: 1,
  ZIGZAG32: 2,
  INT64: 3,
  ZIGZAG64: 4,
  BOOL: 5,
  FIXED32: 6,
  FIXED64: 7,
  BYTES: 8,
  GROUP: 9,
} as const;
export type Form = (typeof Form)[keyof typeof Form];

export class FieldEncoder {
  readonly field: FieldLayout;
  /** The field's place in a row of `sizes`. */
  readonly index: number;
  readonly width: number;
  readonly form: Form;
  readonly tag: number;
  /** The values, as wide as the field; for strings, the offsets. */
  readonly words: Int32Array;
  readonly bytes: Uint8Array;
  readonly view: DataView;

  constructor(field: FieldLayout, tensor: InputTensor, index: number, sizeOf: (record: number) => number) {
    this.field = field;
    this.index = index;
    this.width = tensor.shape[tensor.shape.length - 1];
    this.form = formOf(field);
    this.tag = (field.number << 3) | (field.packed ? WireType.DELIMITED : field.wireType);
    const isWide = tensor.dtype.endsWith("64") && isNumberType(field.type) && NUMBER_FORMATS[field.type].width === 4;
    const data = isWide ? this.#narrow(tensor, sizeOf) : tensor.data;
    this.words =
      this.form === Form.BOOL ? NO_WORDS : tensor.dtype === "string" ? (tensor.offsets as Int32Array) : wordsOf(data);
    this.bytes = bytesOf(data);
    this.view = viewOf(data);
  }

  /** Padding need not fit. */
  #narrow({ dtype, data }: InputTensor, sizeOf: (record: number) => number): ArrayBufferView {
    if (data instanceof Float64Array) return new Float32Array(data);
    const { width } = this;
    const words = wordsOf(data);
    const narrow = new Int32Array(data.length);
    const signed = dtype === "int64" ? -1 : 0;
    for (let record = 0, start = 0; start < narrow.length; record++, start += width) {
      for (let index = start, end = start + sizeOf(record); index < end; index++) {
        narrow[index] = words[2 * index];
        if (words[2 * index + 1] === ((narrow[index] >> 31) & signed)) continue;
        const reason = `${(data as BigInt64Array)[index]} is out of range for ${this.field.type}.`;
        throw new WirecolError("data", reason, { record, path: this.field.name });
      }
    }
    return narrow;
  }
}

const NO_WORDS = new Int32Array(0);

function formOf({ type }: FieldLayout): Form {
  if (!isNumberType(type)) return type === "group" ? Form.GROUP : Form.BYTES;
  const { wireType, width, zigzag, column } = NUMBER_FORMATS[type];
  if (wireType !== WireType.VARINT) return width === 4 ? Form.FIXED32 : Form.FIXED64;
  if (width === 8) return zigzag ? Form.ZIGZAG64 : Form.INT64;
  if (zigzag) return Form.ZIGZAG32;
  if (column === "bool") return Form.BOOL;
  return column === "int32" ? Form.INT32 : Form.UINT32;
}
