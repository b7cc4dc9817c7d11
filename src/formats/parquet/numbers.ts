// Parquet stores a number as its own 4 or 8 bytes, so the pages of an int32 or int64 serve for every type of that width.
// The library has code of its own for each type, and warming that up takes longer than encoding many megabytes.
import * as arrow from "#flechette";
import { wordsOf } from "../../bytes.ts";
import type { Column, Values } from "../../columns/types.ts";
import { type ArrowArray, wrapColumn } from "../arrow/arrays.ts";

export function holdsNumbers({ values }: Column): boolean {
  return values !== null && values.BYTES_PER_ELEMENT >= 4;
}

/** The same bits as signed integers. */
export function asIntegers(column: Column): ArrowArray {
  const values = column.values as Values;
  if (values.BYTES_PER_ELEMENT === 4) return wrapColumn(arrow.int32(), { ...column, values: wordsOf(values) }, []);
  const integers = new BigInt64Array(values.buffer, values.byteOffset, values.length);
  return wrapColumn(arrow.int64(), { ...column, values: integers }, []);
}
