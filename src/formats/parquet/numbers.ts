// Parquet stores a number as its own 4 or 8 bytes, so the pages of an int32 or int64 serve for every type of that width.
// The library has code of its own for each type, and warming that up takes longer than encoding many megabytes.
import * as arrow from "#flechette";
import { type Column, NO_CHILDREN } from "../../columns/types.ts";

export function holdsNumbers({ values }: Column): boolean {
  return values !== null && values.BYTES_PER_ELEMENT >= 4;
}

/** The type that the library is told a leaf has. Strings go as bytes, so that it does not validate them again. */
export function libraryType(column: Column): arrow.DataType {
  if (!holdsNumbers(column)) return column.offsets ? arrow.binary() : arrow.bool();
  return column.values?.BYTES_PER_ELEMENT === 4 ? arrow.int32() : arrow.int64();
}

export function int32Column(values: Int32Array, type: Column["type"] = { kind: "int32" }): Column {
  return { type, length: values.length, nullCount: 0, validity: null, offsets: null, values, children: NO_CHILDREN };
}
