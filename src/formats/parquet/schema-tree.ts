import * as arrow from "#flechette";
import type { Column } from "../../columns/types.ts";
import { childPath } from "../arrow/schema.ts";

/** Parquet's greatest definition and repetition levels at a node. */
export interface Levels {
  readonly definition: number;
  readonly repetition: number;
}

export const NO_LEVELS: Levels = { definition: 0, repetition: 0 };

/** A node of the file's schema tree, with its column in one row group. */
export interface SchemaNode extends Levels {
  readonly parent: SchemaNode | null;
  readonly field: arrow.Field;
  readonly column: Column;
  readonly path: string;
  /** For a leaf of bytes that have a fixed size. Its column then has no offsets. */
  readonly width?: number;
}

export function childNode(parent: SchemaNode | null, field: arrow.Field, column: Column): SchemaNode {
  const path = parent ? childPath(parent.path, parent.column.type, field) : field.name;
  return { parent, field, column, path, ...levelsOf(field, parent ?? NO_LEVELS) };
}

export function levelsOf(field: arrow.Field, parent: Levels): Levels {
  const repeated = isRepeated(field) ? 1 : 0;
  const definition = parent.definition + (field.nullable ? 1 : 0) + repeated;
  return { definition, repetition: parent.repetition + repeated };
}

export function isRepeated({ type }: arrow.Field): boolean {
  return "children" in type && type.typeId !== arrow.Type.Struct;
}

/** The nodes from the top-level column down to this one. */
export function lineage(node: SchemaNode): SchemaNode[] {
  return node.parent ? [...lineage(node.parent), node] : [node];
}

/**
 * The column whose nulls are the rows of a leaf that a file holds no value for. It is the nearest that can be null,
 * since all that can be is null within a null. A null list is empty, so the search ends at a list.
 */
export function presenceOf({ field, column, parent }: SchemaNode): Column {
  return field.nullable || !parent || isRepeated(parent.field) ? column : presenceOf(parent);
}
