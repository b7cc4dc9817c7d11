/** What the conversions between a table's own types and our columns share. */
import { getBit } from "../../columns/bitmap.ts";
import { VALID_STRING } from "../../columns/text.ts";
import { type Column, type DataType, NO_CHILDREN, type Values } from "../../columns/types.ts";

/** Which rows of a column have a value. */
export type Rows = Pick<Column, "length" | "nullCount" | "validity">;

export function allRows(length: number): Rows {
  return { length, nullCount: 0, validity: null };
}

export function isNull({ nullCount, validity }: Rows, row: number): boolean {
  return nullCount > 0 && !getBit(validity as Uint8Array, row);
}

export function leafColumn(type: DataType, rows: Rows, values: Values, offsets: Int32Array | null = null): Column {
  const { length, nullCount, validity } = rows;
  return { type, length, nullCount, validity, offsets, values, children: NO_CHILDREN };
}

export function parentColumn(
  type: DataType,
  { length, nullCount, validity }: Rows,
  children: readonly Column[],
  offsets: Int32Array | null = null,
): Column {
  return { type, length, nullCount, validity, offsets, values: null, children };
}

/** The offsets of rows that each have `size` bytes or elements, except the null ones. */
export function evenOffsets(rows: Rows, size: number): Int32Array {
  const offsets = new Int32Array(rows.length + 1);
  for (let row = 0; row < rows.length; row++) offsets[row + 1] = offsets[row] + (isNull(rows, row) ? 0 : size);
  return offsets;
}

/** A string column in which each value has `size` bytes, which `write` puts at `at`. */
export function evenText(rows: Rows, size: number, write: (row: number, text: Uint8Array, at: number) => void): Column {
  const offsets = evenOffsets(rows, size);
  const text = new Uint8Array(offsets[rows.length]);
  for (let row = 0; row < rows.length; row++) if (!isNull(rows, row)) write(row, text, offsets[row]);
  return leafColumn(VALID_STRING, rows, text, offsets);
}

interface ArrayClass<Numbers> {
  new (buffer: ArrayBufferLike, byteOffset: number, length: number): Numbers;
  readonly BYTES_PER_ELEMENT: number;
}

/** Little-endian bytes as numbers: in the same memory if that is aligned. */
export function numbersOf<Numbers>(Type: ArrayClass<Numbers>, bytes: Uint8Array): Numbers {
  const aligned = bytes.byteOffset % Type.BYTES_PER_ELEMENT === 0 ? bytes : new Uint8Array(bytes);
  return new Type(aligned.buffer, aligned.byteOffset, Math.floor(bytes.length / Type.BYTES_PER_ELEMENT));
}

/** Row `row` of 64-bit integers that are given as words. It is exact up to 2^53. */
export function int64At(words: Int32Array, row: number): number {
  return words[2 * row + 1] * 2 ** 32 + (words[2 * row] >>> 0);
}

export function setInt64(words: Int32Array, row: number, value: number): void {
  words[2 * row] = value;
  words[2 * row + 1] = Math.floor(value / 2 ** 32);
}
