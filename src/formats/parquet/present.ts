import { takeNumbers } from "../../columns/take.ts";
import type { Column, Values } from "../../columns/types.ts";
import type { SchemaNode } from "./schema-tree.ts";

/** The rows of a leaf that a file holds a value for: those that are not null, nor within a null. `null` stands for all. */
export function presentRows(node: SchemaNode): Int32Array | null {
  // Whatever is nullable is null within a null, and a null list is empty. So the nearest bitmap decides.
  const { column, parent } = node;
  if (!node.field.nullable) return parent && !parent.column.offsets ? presentRows(parent) : null;
  if (column.nullCount === 0) return null;
  const validity = column.validity as Uint8Array;
  const rows = new Int32Array(column.length - column.nullCount);
  for (let at = 0, count = 0; count < rows.length; at++) {
    for (let bits = validity[at]; bits !== 0; bits &= bits - 1) rows[count++] = 8 * at + 31 - Math.clz32(bits & -bits);
  }
  return rows;
}

export function presentNumbers({ values, length }: Column, rows: Int32Array | null): Values {
  return rows ? takeNumbers(values as Values, rows) : (values as Values).subarray(0, length);
}
