/** The leaves that have a table's own types, with their values as Parquet stores them. */
import * as arrow from "#flechette";
import { bytesOf } from "../../bytes.ts";
import type { Column } from "../../columns/types.ts";
import { textToDecimals } from "../original/decimals.ts";
import { leafColumn, numbersOf } from "../original/fixed.ts";
import { narrow } from "../original/narrow.ts";
import type { SchemaNode } from "./schema-tree.ts";

/** Small integers and dates stay as they are: Parquet gives them 32 bits too. */
export function physicalLeaf(leaf: SchemaNode): SchemaNode {
  const { type } = leaf.field;
  const { column } = leaf;
  switch (type.typeId) {
    case arrow.Type.Time:
      return integers(leaf, narrow(type, column) as Uint8Array, type.bitWidth / 8);
    case arrow.Type.Decimal:
      return decimals(leaf, type);
    case arrow.Type.Float:
    case arrow.Type.FixedSizeBinary: {
      const bytes = narrow(type, column);
      return bytes ? fixed(leaf, bytes, bytes.length / column.length) : leaf;
    }
    default:
      return leaf;
  }
}

/** The library writes the schema, and these are the sizes that it declares. */
function decimals(leaf: SchemaNode, { precision, scale }: arrow.DecimalType): SchemaNode {
  if (precision <= 18) {
    const words = precision > 1 && precision <= 9 ? 1 : 2;
    return integers(leaf, bytesOf(textToDecimals(leaf.column, scale, words)), 4 * words);
  }
  const width = Math.ceil((precision * Math.log2(10) + 1) / 8);
  const words = Math.ceil(width / 4);
  const bytes = bytesOf(textToDecimals(leaf.column, scale, words));
  const bigEndian = new Uint8Array(leaf.column.length * width);
  for (let row = 0, to = 0; row < leaf.column.length; row++) {
    for (let at = width - 1; at >= 0; at--) bigEndian[to++] = bytes[4 * words * row + at];
  }
  return fixed(leaf, bigEndian, width);
}

function integers(leaf: SchemaNode, bytes: Uint8Array, width: number): SchemaNode {
  const column: Column =
    width === 4
      ? leafColumn({ kind: "int32" }, leaf.column, numbersOf(Int32Array, bytes))
      : leafColumn({ kind: "int64" }, leaf.column, numbersOf(BigInt64Array, bytes));
  return { ...leaf, column };
}

function fixed(leaf: SchemaNode, bytes: Uint8Array, width: number): SchemaNode {
  return { ...leaf, width, column: leafColumn({ kind: "bytes" }, leaf.column, bytes) };
}
