import * as arrow from "#flechette";
import { getBit, newBitmap, setBit } from "../../columns/bitmap.ts";
import type { Column } from "../../columns/types.ts";
import { childPath } from "../arrow/schema.ts";

/** A node of the file's schema tree, with its column in one row group. */
export interface SchemaNode {
  readonly parent: SchemaNode | null;
  readonly field: arrow.Field;
  readonly column: Column;
  readonly path: string;
  /** Parquet's greatest definition and repetition levels here. */
  readonly definition: number;
  readonly repetition: number;
}

export function childNode(parent: SchemaNode | null, field: arrow.Field, column: Column): SchemaNode {
  const repeated = isRepeated(field) ? 1 : 0;
  return {
    parent,
    field,
    column,
    path: parent ? childPath(parent.path, parent.column.type, field) : field.name,
    definition: (parent?.definition ?? 0) + (field.nullable ? 1 : 0) + repeated,
    repetition: (parent?.repetition ?? 0) + repeated,
  };
}

export function isRepeated({ type }: arrow.Field): boolean {
  return type.typeId === arrow.Type.List || type.typeId === arrow.Type.Map;
}

/** The nodes from the top-level column down to this one. */
export function lineage(node: SchemaNode): SchemaNode[] {
  return node.parent ? [...lineage(node.parent), node] : [node];
}

/** Marks the rows that a file holds a value for: those that are not null, nor within a null. `null` stands for all. */
export function presentRows({ field, column, parent }: SchemaNode): Uint8Array | null {
  const own = field.nullable ? column.validity : null;
  const parents = parent && presentRows(parent);
  const offsets = parent?.column.offsets;
  const inherited = parents && offsets ? presentElements(parents, offsets, parent.column.length) : parents;
  return own && inherited ? own.map((byte, at) => byte & inherited[at]) : (own ?? inherited);
}

function presentElements(lists: Uint8Array, offsets: Int32Array, length: number): Uint8Array | null {
  let row = 0;
  while (row < length && (offsets[row] === offsets[row + 1] || getBit(lists, row))) row++;
  if (row === length) return null;
  const elements = newBitmap(offsets[length]);
  for (row = 0; row < length; row++) {
    if (getBit(lists, row)) for (let at = offsets[row]; at < offsets[row + 1]; at++) setBit(elements, at);
  }
  return elements;
}
