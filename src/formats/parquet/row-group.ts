import * as arrow from "#flechette";
import { hasSetBit } from "../../columns/prune.ts";
import type { Column } from "../../columns/types.ts";
import { type ArrayConverter, type ArrowArray, wrapColumn } from "../arrow/arrays.ts";
import { arrowChildren } from "../arrow/schema.ts";
import { chooseEncoding } from "./encoding.ts";
import { type ColumnChunk, extractChunk } from "./footer.ts";
import { type Library, writeFile } from "./library.ts";
import { plainChunk } from "./plain-page.ts";
import { isRepeated, type Step, stepTo, wayTo } from "./steps.ts";

/** The most of one column that the library is given. It keeps up to nine copies, and traps at 4 GiB. */
export const MAX_LIBRARY_BYTES = 2 ** 28;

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
  maxLibraryBytes: number,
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
    if (sizeInLibrary({ ...leaf, column }) > maxLibraryBytes) return plainChunk({ ...leaf, column });
    const encoding = hasValues ? chooseEncoding(column, presentRows(leaf)) : "plain";
    // Readers skip row groups by the bounds of single values, not by those of lists or blobs.
    const statistics = hasValues && leaf.repetition === 0 && leaf.field.type.typeId !== arrow.Type.Binary;
    const { field, array } = withAncestors(leaf, wrapColumn(leaf.field.type, column, []));
    return extractChunk(writeFile(library, [field], [array], { encoding, statistics }));
  }

  visitChildren(null, null);
  return chunks;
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

/** Levels and indexes cost the library about as much as four bytes of values do. */
function sizeInLibrary(leaf: Step): number {
  let size = leaf.column.values?.byteLength ?? 0;
  for (const step of wayTo(leaf)) {
    if (step === leaf || isRepeated(step.field)) size += (step.column.offsets ? 8 : 4) * step.column.length;
  }
  return size;
}
