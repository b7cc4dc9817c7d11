import * as arrow from "#flechette";
import { type ArrowArray, wrapColumn } from "../arrow/wrap.ts";
import { libraryType } from "./numbers.ts";
import { isRepeated, type SchemaNode } from "./schema-tree.ts";

/** A top-level column with one leaf. */
export interface NestedLeaf {
  readonly array: ArrowArray;
  readonly nullable: boolean;
}

/**
 * Wraps a leaf's values in as few arrays as give it the levels that it has in the file, because the library walks each
 * of them run by run. A struct that cannot be null adds no level. One that can gives its bitmap to a child that has
 * none. A map has the levels of a list.
 */
export function nestLeaf(leaf: SchemaNode): NestedLeaf {
  let [type, column, children, nullable] = [
    leaf.width ? arrow.fixedSizeBinary(leaf.width) : libraryType(leaf.column),
    leaf.column,
    [] as ArrowArray[],
    leaf.field.nullable,
  ];
  for (let node = leaf.parent; node; node = node.parent) {
    const repeated = isRepeated(node.field);
    if (!repeated && !node.field.nullable) continue;
    if (repeated || nullable) {
      const child = arrow.field("", type, nullable);
      children = [wrapColumn(type, column, children)];
      [type, column] = [repeated ? arrow.list(child) : arrow.struct([child]), node.column];
    } else {
      // Spreading the column would make the children of an absent one.
      const { length, offsets, values } = column;
      const { validity, nullCount } = node.column;
      column = { type: column.type, length, nullCount, validity, offsets, values, children: [] };
    }
    nullable = node.field.nullable;
  }
  return { array: wrapColumn(type, column, children), nullable };
}
