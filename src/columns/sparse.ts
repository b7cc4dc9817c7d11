/**
 * A sparse column is a struct that keeps only the rows in which it is not null. It is not Arrow's layout, and never
 * reaches a user: it lets a oneof of hundreds of messages be written as text at the cost of the one that each row has.
 */
import type { Column, DataType } from "./types.ts";

/** Each row has one member of a oneof at most, so with this many, slots for all of them cost more than the values. */
export const MIN_SPARSE_MEMBERS = 16;

/** `rows` lists those that are not null, in rising order, and each child has one row for each of them. */
export function sparseColumn(type: DataType, length: number, rows: Int32Array, children: readonly Column[]): Column {
  return { type, length, nullCount: length - rows.length, validity: null, offsets: null, values: rows, children };
}

/** The `rows` of a sparse column, and `null` for any other. */
export function sparseRows({ type, values }: Column): Int32Array | null {
  return values && type.kind === "struct" ? (values as Int32Array) : null;
}
