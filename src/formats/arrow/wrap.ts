import * as arrow from "#flechette";
import { wordsOf } from "../../bytes.ts";
import type { Column } from "../../columns/types.ts";

/** One column of one record batch: an array in the Arrow specification, and a `Batch` in Flechette. */
export type ArrowArray = arrow.Batch<unknown>;

export const VIEW_BYTES = 16;
const NO_BYTES = new Uint8Array(0);
/** Makes the Flechette table give bigints and `Map`s, as `toRows` does, so that no value is rounded. */
const EXACT: arrow.ExtractionOptions = { useBigInt: true, useBigIntTimestamp: true, useMap: true };

/** What an array takes from a column. */
export type ColumnBuffers = Omit<Column, "type" | "children">;

/** The bytes of each value of a type, or 0 if they vary or are bits. */
export function arrowWidth(type: arrow.DataType): number {
  if (type.typeId === arrow.Type.FixedSizeBinary) return type.stride;
  if (isView(type)) return VIEW_BYTES;
  if ("bitWidth" in type) return type.bitWidth / 8;
  return "values" in type ? (type.values?.BYTES_PER_ELEMENT ?? 0) : 0;
}

export function isView({ typeId }: { readonly typeId: number }): boolean {
  return typeId === arrow.Type.BinaryView || typeId === arrow.Type.Utf8View;
}

/** An Arrow array over the column's own buffers, cut to their used length. `data` is what views point into. */
export function wrapColumn(
  type: arrow.DataType,
  column: ColumnBuffers,
  children: ArrowArray[],
  data: Uint8Array[] = [],
): ArrowArray {
  const { length, nullCount, validity, offsets, values } = column;
  const bitmapBytes = (length + 7) >>> 3;
  const size = type.typeId === arrow.Type.Bool ? bitmapBytes : (offsets?.[length] ?? length * arrowWidth(type));
  const Values = (("values" in type && type.values) || Uint8Array) as Uint8ArrayConstructor;
  const isLarge = "offsets" in type && type.offsets === BigInt64Array;
  return new (arrow.batchType(type, EXACT))({
    type,
    length,
    nullCount,
    validity: nullCount > 0 ? validity?.subarray(0, bitmapBytes) : NO_BYTES,
    offsets: offsets && isLarge ? largeOffsets(offsets, length) : offsets?.subarray(0, length + 1),
    values: values ? new Values(values.buffer, values.byteOffset, size / Values.BYTES_PER_ELEMENT) : undefined,
    children,
    data,
  } as ConstructorParameters<typeof arrow.Batch>[0]);
}

function largeOffsets(offsets: Int32Array, length: number): BigInt64Array {
  const large = new BigInt64Array(length + 1);
  const words = wordsOf(large);
  for (let row = 0; row <= length; row++) words[2 * row] = offsets[row];
  return large;
}
