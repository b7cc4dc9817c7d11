/** The tensors given to `encodeProto`: checked, and brought to the width of their fields. */
import { refuseDetached, wordsOf } from "../../bytes.ts";
import { isAscii } from "../../columns/text.ts";
import { WirecolError } from "../../errors.ts";
import { isNumberType, NUMBER_FORMATS } from "../../schema/field-types.ts";
import type { DeclaredField } from "../../schema/model.ts";
import { countInvalidBytes } from "../../utf8.ts";
import { WireType } from "../../wire/cursor.ts";
import { checkDtype, DTYPE_ARRAYS, type Dtype } from "../dtypes.ts";
import { argumentError, bytesOf, checkShape, shapeText } from "../tensor.ts";
import { type Form, widthOf } from "./program.ts";

/** A tensor as `encodeProto` reads it. */
export interface InputTensor {
  readonly dtype: Dtype;
  readonly shape: readonly number[];
  readonly data: ArrayBufferView & { readonly length: number };
  /** For strings. */
  readonly offsets?: Int32Array;
}

export interface FieldTensor {
  readonly field: DeclaredField;
  readonly form: Form;
  /** The field's place in a row of `sizes`. */
  readonly index: number;
  readonly width: number;
  /** The numbers, or the offsets of the strings. */
  readonly values: Uint8Array;
  readonly strings: { readonly data: Uint8Array; readonly offsets: Int32Array } | null;
}

/** Only the values that `sizeOf` counts must suit the field; padding need not. */
export function fieldTensorOf(
  field: DeclaredField,
  tensor: InputTensor,
  index: number,
  sizeOf: (record: number) => number,
): FieldTensor {
  const form = formOf(field);
  const width = tensor.shape[tensor.shape.length - 1];
  if (tensor.dtype === "string") {
    const strings = { data: tensor.data as Uint8Array, offsets: tensor.offsets as Int32Array };
    if (field.validatesUtf8) checkText(field, strings.data, strings.offsets, width, sizeOf);
    return { field, form, index, width, values: bytesOf(strings.offsets), strings };
  }
  const isWide = DTYPE_ARRAYS[tensor.dtype].BYTES_PER_ELEMENT > widthOf(form);
  return {
    field,
    form,
    index,
    width,
    values: bytesOf(isWide ? narrow(field, tensor, width, sizeOf) : tensor.data),
    strings: null,
  };
}

function formOf({ type }: DeclaredField): Form {
  if (!isNumberType(type)) return type === "group" ? "group" : "bytes";
  const { wireType, width, zigzag, column } = NUMBER_FORMATS[type];
  if (wireType !== WireType.VARINT) return width === 4 ? "fixed32" : "fixed64";
  if (width === 8) return zigzag ? "sint64" : "int64";
  return zigzag ? "sint32" : (column as Form);
}

function checkText(
  { name }: DeclaredField,
  data: Uint8Array,
  offsets: Int32Array,
  width: number,
  sizeOf: (record: number) => number,
): void {
  if (isAscii(data.subarray(offsets[0], offsets[offsets.length - 1]))) return;
  for (let record = 0, start = 0; start + 1 < offsets.length; record++, start += width) {
    for (let index = start, end = start + sizeOf(record); index < end; index++) {
      if (countInvalidBytes(data, offsets[index], offsets[index + 1]) === 0) continue;
      throw new WirecolError("data", "The string is not valid UTF-8.", { record, path: name });
    }
  }
}

function narrow(
  { name, type }: DeclaredField,
  { dtype, data }: InputTensor,
  width: number,
  sizeOf: (record: number) => number,
): ArrayBufferView {
  if (data instanceof Float64Array) return new Float32Array(data);
  const words = wordsOf(data);
  const low = new Int32Array(data.length);
  const signed = dtype === "int64" ? -1 : 0;
  for (let record = 0, start = 0; start < low.length; record++, start += width) {
    for (let index = start, end = start + sizeOf(record); index < end; index++) {
      low[index] = words[2 * index];
      if (words[2 * index + 1] === ((low[index] >> 31) & signed)) continue;
      throw new WirecolError("data", `${(data as BigInt64Array)[index]} is out of range for ${type}.`, {
        record,
        path: name,
      });
    }
  }
  return low;
}

export function checkTensor(field: DeclaredField, tensor: InputTensor, batchShape: readonly number[]): void {
  checkDtype(field, tensor?.dtype);
  const { dtype, shape, data, offsets } = tensor;
  const count = checkShape(shape, `The shape of ${field.name}`);
  if (shape.length !== batchShape.length + 1 || batchShape.some((size, axis) => size !== shape[axis])) {
    const wanted = `${shapeText(batchShape)}, as in sizes, and one more dimension`;
    throw argumentError(`The shape is ${shapeText(shape)}, but must be ${wanted}.`, field.name);
  }
  const ArrayType = DTYPE_ARRAYS[dtype];
  if (!((data as unknown) instanceof ArrayType))
    throw argumentError(`The data of ${dtype} must be a ${ArrayType.name}.`, field.name);
  refuseDetached(data as Uint8Array, "The data", { path: field.name });
  if (dtype !== "string") {
    if (data.length === count) return;
    throw argumentError(
      `The shape ${shapeText(shape)} does not match the ${data.length} elements of data.`,
      field.name,
    );
  }
  if (!(offsets instanceof Int32Array) || offsets.length !== count + 1 || !ascendsWithin(offsets, data.length)) {
    throw argumentError(`offsets must be an Int32Array of ${count + 1} ascending positions in data.`, field.name);
  }
}

function ascendsWithin(offsets: Int32Array, size: number): boolean {
  for (let index = 1; index < offsets.length; index++) if (offsets[index] < offsets[index - 1]) return false;
  return offsets[0] >= 0 && offsets[offsets.length - 1] <= size;
}
