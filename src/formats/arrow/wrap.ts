import * as arrow from "#flechette";
import type { Column } from "../../columns/types.ts";

/** One column of one record batch: an array in the Arrow specification, and a `Batch` in Flechette. */
export type ArrowArray = arrow.Batch<unknown>;

const NO_BYTES = new Uint8Array(0);
/** Makes the Flechette table give bigints and `Map`s, as `toRows` does, so that no value is rounded. */
const EXACT: arrow.ExtractionOptions = { useBigInt: true, useBigIntTimestamp: true, useMap: true };

/** What an array takes from a column. */
export type ColumnBuffers = Omit<Column, "type" | "children">;

/** An Arrow array over the column's own buffers, cut to their used length. */
export function wrapColumn(type: arrow.DataType, column: ColumnBuffers, children: ArrowArray[]): ArrowArray {
  const { length, nullCount, validity, offsets, values } = column;
  const bitmapBytes = (length + 7) >>> 3;
  const valueCount = type.typeId === arrow.Type.Bool ? bitmapBytes : (offsets?.[length] ?? length);
  return new (arrow.batchType(type, EXACT))({
    type,
    length,
    nullCount,
    validity: nullCount > 0 ? validity?.subarray(0, bitmapBytes) : NO_BYTES,
    offsets: offsets?.subarray(0, length + 1),
    values: values?.subarray(0, valueCount),
    children,
  });
}
