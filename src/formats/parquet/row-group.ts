import * as arrow from "#flechette";
import { hasSetBit } from "../../columns/prune.ts";
import type { Column } from "../../columns/types.ts";
import { type ArrayConverter, type ArrowArray, wrapColumn } from "../arrow/arrays.ts";
import { arrowChildren } from "../arrow/schema.ts";
import type { LeafRange } from "../arrow/split.ts";
import type { CodecChoice } from "../choices.ts";
import { repaysCompression } from "./compression.ts";
import { chooseEncoding } from "./encoding.ts";
import { distinctValues, withNames } from "./enum-chunk.ts";
import type { ColumnChunk } from "./footer.ts";
import { encodeChunk, type Library, type WriteSettings } from "./library.ts";
import { asIntegers, holdsNumbers } from "./numbers.ts";
import { plainChunk } from "./plain-page.ts";
import { childNode, isRepeated, lineage, presentRows, type SchemaNode } from "./schema-tree.ts";
import { numberStatistics, withNullCount } from "./statistics.ts";

/** The most of one column that the library is given. It keeps up to nine copies, and its memory never shrinks. */
export const MAX_LIBRARY_BYTES = 96 * 2 ** 20;

/** Swapping in the names takes a second call to the library, which costs about as much as hashing this many names. */
const MIN_ROWS_TO_SWAP_NAMES = 2048;

/** The levels and indexes of a value cost the library about as much memory as this many bytes of values do. */
const LEVEL_BYTES = 4;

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
  codec: CodecChoice,
  maxLibraryBytes: number,
): ColumnChunk[] {
  const chunks: ColumnChunk[] = [];

  function visitChildren(parent: SchemaNode | null, inherited: EmptyChunks | null): void {
    const empties: EmptyChunks = inherited ?? new Map();
    (parent ? arrowChildren(parent.field.type) : fields).forEach((field, index) => {
      const node = childNode(parent, field, (parent?.column.children ?? columns)[index]);
      const empty = inherited !== null || isEmpty(node);
      if (arrowChildren(field.type).length > 0) visitChildren(node, empty ? empties : null);
      else chunks.push(empty ? emptyChunk(node, empties) : encodeLeaf(node, true));
    });
  }

  // Most leaves of a wide schema have no values, so their pages hold only levels. The nearest ancestor that has rows
  // decides those levels. Its empty leaves therefore share one chunk for each bit width of the levels.
  function emptyChunk(leaf: SchemaNode, empties: EmptyChunks): ColumnChunk {
    const widths = Math.clz32(leaf.definition) * 64 + Math.clz32(leaf.repetition);
    const chunk = empties.get(widths) ?? encodeLeaf(leaf, false);
    empties.set(widths, chunk);
    return chunk;
  }

  function encodeLeaf(leaf: SchemaNode, hasValues: boolean): ColumnChunk {
    const present = hasValues ? presentRows(leaf) : null;
    const statistics = hasValues && wantsBounds(leaf);
    const manyNames = hasValues && converter.isNamed(leaf.column) && leaf.column.length >= MIN_ROWS_TO_SWAP_NAMES;
    const distinct = manyNames && sizeInLibrary(leaf) <= maxLibraryBytes && distinctValues(leaf.column, present);
    if (distinct) {
      const settings = { encoding: "dictionary", statistics: false, codec } as const;
      const chunk = withNames(library, writeLeaf(leaf, asIntegers(leaf.column), settings), distinct, codec);
      const bounds = chunk.info.statistics as Uint8Array;
      return withStatistics(chunk, statistics ? withNullCount(bounds, leaf.column, present) : undefined);
    }
    const column = converter.leaf(leaf.column, leaf.path);
    if (sizeInLibrary({ ...leaf, column }) > maxLibraryBytes) return plainChunk({ ...leaf, column });
    const encoding = hasValues ? chooseEncoding(column, present) : "plain";
    const compress =
      codec !== "snappy" || !hasValues || encoding === "dictionary" || repaysCompression(library, column);
    if (!holdsNumbers(column)) {
      return writeLeaf(leaf, wrapColumn(leaf.field.type, column, []), {
        encoding,
        statistics,
        codec: compress ? codec : "none",
      });
    }
    const chunk = writeLeaf(leaf, asIntegers(column), {
      encoding,
      statistics: false,
      codec: compress ? codec : "none",
    });
    return statistics ? withStatistics(chunk, numberStatistics(column, present)) : chunk;
  }

  function writeLeaf(leaf: SchemaNode, values: ArrowArray, settings: WriteSettings): ColumnChunk {
    return encodeChunk(library, withAncestors(leaf, values), lineage(leaf)[0].field.nullable, settings);
  }

  visitChildren(null, null);
  return chunks;
}

/** Whether no row gets past the definition level of the parent. */
function isEmpty({ field, column }: SchemaNode): boolean {
  if (column.length === 0) return true;
  if (field.nullable) return column.validity !== null && !hasSetBit(column.validity);
  return isRepeated(field) && column.children[0].length === 0;
}

/** Readers skip row groups by the bounds of single values, not by those of lists or blobs. */
function wantsBounds({ repetition, field }: SchemaNode): boolean {
  return repetition === 0 && field.type.typeId !== arrow.Type.Binary;
}

function withStatistics({ pages, info }: ColumnChunk, statistics: Uint8Array | undefined): ColumnChunk {
  return { pages, info: { ...info, statistics } };
}

/** The top-level column with this leaf alone in it. A map has the same levels as a list of its entries. */
function withAncestors(node: SchemaNode, array: ArrowArray): ArrowArray {
  if (node.parent === null) return array;
  const field = arrow.field("", array.type, node.field.nullable);
  const type = isRepeated(node.parent.field) ? arrow.list(field) : arrow.struct([field]);
  return withAncestors(node.parent, wrapColumn(type, node.parent.column, [array]));
}

/** The share of `MAX_LIBRARY_BYTES` that some values of a leaf would take, for deciding where to split a batch. */
export function libraryLoad({ column: { offsets, values }, start, end }: LeafRange): number {
  const width = offsets ? 4 : (values?.BYTES_PER_ELEMENT ?? 0);
  const text = offsets ? offsets[end] - offsets[start] : 0;
  // A quarter is left for the offsets and levels of the lists above the leaf.
  return (text + (width + LEVEL_BYTES) * (end - start)) / (0.75 * MAX_LIBRARY_BYTES);
}

function sizeInLibrary(leaf: SchemaNode): number {
  let size = leaf.column.values?.byteLength ?? 0;
  for (const node of lineage(leaf)) {
    if (node === leaf || isRepeated(node.field))
      size += (LEVEL_BYTES + (node.column.offsets ? 4 : 0)) * node.column.length;
  }
  return size;
}
