import * as arrow from "#flechette";
import { hasSetBit } from "../../columns/prune.ts";
import type { Column } from "../../columns/types.ts";
import { WirecolError } from "../../errors.ts";
import { type ArrayConverter, type ArrowArray, wrapColumn } from "../arrow/arrays.ts";
import { arrowChildren, childPath } from "../arrow/schema.ts";
import { chooseEncoding } from "./encoding.ts";
import { type ColumnChunk, extractChunk } from "./footer.ts";
import { type Library, writeFile } from "./library.ts";

/** The most that one column chunk may hold. The library keeps up to nine copies, and traps at 4 GiB. */
export const MAX_CHUNK_BYTES = 2 ** 28;

/** A column, and the way to it from the row. */
interface Step {
  readonly parent: Step | null;
  readonly field: arrow.Field;
  readonly column: Column;
  readonly path: string;
  /** Parquet's greatest definition and repetition levels here. */
  readonly definition: number;
  readonly repetition: number;
}

/** The chunks of the leaves with no values below one column, by the bit widths of their levels. */
type EmptyChunks = Map<number, ColumnChunk>;

/**
 * Encodes one row group, a leaf at a time. That gives each leaf its own encoding, which the library cannot set on
 * nested columns, and keeps the library's memory to the size of one leaf.
 */
export function encodeRowGroup(
  library: Library,
  converter: ArrayConverter,
  fields: readonly arrow.Field[],
  columns: readonly Column[],
): ColumnChunk[] {
  const chunks: ColumnChunk[] = [];

  function visitChildren(parent: Step | null, inherited: EmptyChunks | null): void {
    const empties: EmptyChunks = inherited ?? new Map();
    (parent ? arrowChildren(parent.field.type) : fields).forEach((field, index) => {
      const step = stepTo(parent, field, (parent?.column.children ?? columns)[index]);
      const empty = inherited !== null || isEmpty(step);
      if (arrowChildren(field.type).length > 0) visitChildren(step, empty ? empties : null);
      else chunks.push(empty ? emptyChunk(step, empties) : encodeLeaf(step, true));
    });
  }

  // Most leaves of a wide schema have no values. Their pages hold only levels, and those are set by the nearest
  // ancestor that has rows, so below one such ancestor all whose levels are equally wide have the same bytes.
  function emptyChunk(leaf: Step, empties: EmptyChunks): ColumnChunk {
    const widths = Math.clz32(leaf.definition) * 64 + Math.clz32(leaf.repetition);
    const chunk = empties.get(widths) ?? encodeLeaf(leaf, false);
    empties.set(widths, chunk);
    return chunk;
  }

  function encodeLeaf(leaf: Step, hasValues: boolean): ColumnChunk {
    const column = converter.leaf(leaf.column, leaf.path);
    checkSize({ ...leaf, column });
    const encoding = hasValues ? chooseEncoding(column, presentRows(leaf)) : "plain";
    // Readers skip row groups by the bounds of single values, not by those of lists or blobs.
    const statistics = hasValues && leaf.repetition === 0 && leaf.field.type.typeId !== arrow.Type.Binary;
    const { field, array } = withAncestors(leaf, wrapColumn(leaf.field.type, column, []));
    return extractChunk(writeFile(library, [field], [array], { encoding, statistics }));
  }

  visitChildren(null, null);
  return chunks;
}

function stepTo(parent: Step | null, field: arrow.Field, column: Column): Step {
  const repeated = isRepeated(field) ? 1 : 0;
  return {
    parent,
    field,
    column,
    path: parent ? childPath(parent.path, parent.field.type, field) : field.name,
    definition: (parent?.definition ?? 0) + (field.nullable ? 1 : 0) + repeated,
    repetition: (parent?.repetition ?? 0) + repeated,
  };
}

function isRepeated({ type }: arrow.Field): boolean {
  return type.typeId === arrow.Type.List || type.typeId === arrow.Type.Map;
}

/** Whether no row gets past the definition level of the parent. */
function isEmpty({ field, column }: Step): boolean {
  if (column.length === 0) return true;
  if (field.nullable) return column.validity !== null && !hasSetBit(column.validity);
  return isRepeated(field) && column.children[0].length === 0;
}

/** A field that is not nullable has a value wherever its message has. */
function presentRows({ column, parent }: Step): Uint8Array | null {
  return column.validity ?? (parent && !isRepeated(parent.field) ? presentRows(parent) : null);
}

/** The top-level column with this leaf alone in it. A map has the same levels as a list of its entries. */
function withAncestors(step: Step, array: ArrowArray): { field: arrow.Field; array: ArrowArray } {
  const field = arrow.field("", array.type, step.field.nullable);
  if (step.parent === null) return { field, array };
  const type = isRepeated(step.parent.field) ? arrow.list(field) : arrow.struct([field]);
  return withAncestors(step.parent, wrapColumn(type, step.parent.column, [array]));
}

function checkSize(leaf: Step): void {
  // Levels and indexes cost the library about as much as four bytes of values do.
  let size = leaf.column.values?.byteLength ?? 0;
  for (let step: Step | null = leaf; step; step = step.parent) {
    if (step === leaf || isRepeated(step.field)) size += (step.column.offsets ? 8 : 4) * step.column.length;
  }
  if (size <= MAX_CHUNK_BYTES) return;
  const reason = `One row takes ${size} bytes in this column, and Parquet output is limited to ${MAX_CHUNK_BYTES}.`;
  throw new WirecolError("limit", `${reason} Write Arrow instead, or make smaller rows with --rows.`, {
    path: leaf.path,
  });
}
