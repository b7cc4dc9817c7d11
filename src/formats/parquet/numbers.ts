// Parquet stores a number as its own 4 or 8 bytes, so the pages of an int32 or int64 serve for every type of that width.
// The library has code of its own for each type, and warming that up takes longer than encoding many megabytes.
import * as arrow from "#flechette";
import type { Column, Values } from "../../columns/types.ts";
import { type ArrowArray, wrapColumn } from "../arrow/arrays.ts";

export function holdsNumbers({ values }: Column): boolean {
  return values !== null && values.BYTES_PER_ELEMENT >= 4;
}

/** The bits of the numbers as 32-bit words: one each, or two with the low one first. */
export function wordsOf({ buffer, byteOffset, byteLength }: Values): Int32Array {
  return new Int32Array(buffer, byteOffset, byteLength / 4);
}

/** The same bits as signed integers. */
export function asIntegers(column: Column): ArrowArray {
  const values = column.values as Values;
  if (values.BYTES_PER_ELEMENT === 4) return wrapColumn(arrow.int32(), { ...column, values: wordsOf(values) }, []);
  const integers = new BigInt64Array(values.buffer, values.byteOffset, values.length);
  return wrapColumn(arrow.int64(), { ...column, values: integers }, []);
}
