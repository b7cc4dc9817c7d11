import * as arrow from "#flechette";
import { isAbsent } from "../../columns/absent.ts";
import type { NamedType } from "../../columns/text.ts";
import type { Column } from "../../columns/types.ts";
import type { ArrayConverter } from "../arrow/arrays.ts";
import { arrowChildren } from "../arrow/schema.ts";
import { isUniformlyAbsent, type LeafRange } from "../arrow/split.ts";
import type { CodecChoice } from "../choices.ts";
import { AbsentChunks } from "./absent-chunks.ts";
import { byteCandidates, type Candidate, chooseCandidates, numberCandidates } from "./encoding.ts";
import { distinctValues, withNames } from "./enum-chunk.ts";
import type { ColumnChunk } from "./footer.ts";
import { encodeChunk, type Library, type WriteSettings } from "./library.ts";
import { nestLeaf } from "./nesting.ts";
import { holdsNumbers, libraryType } from "./numbers.ts";
import { plainChunk } from "./plain-page.ts";
import { presentNumbers, presentRows } from "./present.ts";
import { childNode, isRepeated, lineage, type SchemaNode } from "./schema-tree.ts";
import { numberStatistics, withNullCount } from "./statistics.ts";

/** The most of one column that the library is given. It keeps up to nine copies, and its memory never shrinks. */
export const MAX_LIBRARY_BYTES = 96 * 2 ** 20;

/** Swapping in the names takes a second call to the library, which costs about as much as hashing this many names. */
const MIN_ROWS_TO_SWAP_NAMES = 2048;

/** The levels and indexes of a value cost the library about as much memory as this many bytes of values do. */
const LEVEL_BYTES = 4;

/** A leaf whose encoding is chosen together with those of the others. */
interface OpenLeaf {
  readonly index: number;
  readonly candidates: readonly Candidate[];
  write(chosen: Candidate): ColumnChunk;
}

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
  const chunks: (ColumnChunk | undefined)[] = [];
  const open: OpenLeaf[] = [];

  function visitChildren(parent: SchemaNode | null, children: readonly Column[]): void {
    const absent = new AbsentChunks(parent, children[0]?.length, writeLevels);
    (parent ? arrowChildren(parent.field.type) : fields).forEach((field, index) => {
      const column = children[index];
      if (isUniformlyAbsent(column)) absent.addTo(chunks, field);
      else visit(childNode(parent, field, column));
    });
  }

  function visit(node: SchemaNode): void {
    const [child] = arrowChildren(node.field.type);
    if (!child) chunks.push(converter.isNamed(node.column) ? writeNames(node) : writeOrOpen(converted(node)));
    // These are lists that are empty but not all null, which their levels must tell.
    else if (isAbsent(node.column)) new AbsentChunks(node, 0, writeLevels).addTo(chunks, child);
    else visitChildren(node, node.column.children);
  }

  function converted(leaf: SchemaNode): SchemaNode {
    return { ...leaf, column: converter.leaf(leaf.column, leaf.path) };
  }

  function fitsLibrary(leaf: SchemaNode): boolean {
    return sizeInLibrary(leaf) <= maxLibraryBytes;
  }

  function writeLevels(leaf: SchemaNode): ColumnChunk {
    return write(leaf, { encoding: "plain", statistics: false, codec });
  }

  function writeNames(leaf: SchemaNode): ColumnChunk {
    const { column } = leaf;
    const swaps = column.length >= MIN_ROWS_TO_SWAP_NAMES && fitsLibrary(leaf);
    const numbers = swaps && (presentNumbers(column, presentRows(leaf)) as Int32Array);
    const distinct = numbers && distinctValues(column.type as NamedType, numbers);
    const settings = { encoding: "dictionary", statistics: wantsBounds(leaf), codec } as const;
    if (!distinct) return write(converted(leaf), settings);
    const chunk = withNames(library, write(leaf, { ...settings, statistics: false }), distinct, codec);
    const bounds = chunk.info.statistics as Uint8Array;
    return withStatistics(
      chunk,
      settings.statistics ? withNullCount(bounds, column.length - numbers.length) : undefined,
    );
  }

  function writeOrOpen(leaf: SchemaNode): ColumnChunk | undefined {
    const { column } = leaf;
    const statistics = wantsBounds(leaf);
    if (column.type.kind === "bool" || !fitsLibrary(leaf)) return write(leaf, { encoding: "plain", statistics, codec });
    const [index, rows] = [chunks.length, presentRows(leaf)];
    if (holdsNumbers(column)) {
      const numbers = presentNumbers(column, rows);
      const bounds = statistics ? numberStatistics(numbers, column.length - numbers.length) : undefined;
      const candidates = numberCandidates(library, numbers, codec);
      open.push({
        index,
        candidates,
        write: (chosen) => withStatistics(write(leaf, { ...chosen, statistics: false }), bounds),
      });
    } else {
      const candidates = byteCandidates(column, rows, codec);
      open.push({ index, candidates, write: (chosen) => write(leaf, { ...chosen, statistics }) });
    }
    return undefined;
  }

  function write(leaf: SchemaNode, settings: WriteSettings): ColumnChunk {
    if (!fitsLibrary(leaf)) return plainChunk(leaf);
    const { array, nullable } = nestLeaf(leaf, libraryType(leaf.column, leaf.field.type));
    return encodeChunk(library, array, nullable, settings);
  }

  visitChildren(null, columns);
  const chosen = chooseCandidates(open.map(({ candidates }) => candidates));
  for (const [at, leaf] of open.entries()) chunks[leaf.index] = leaf.write(chosen[at]);
  return chunks as ColumnChunk[];
}

/** Readers skip row groups by the bounds of single values, not by those of lists or blobs. */
function wantsBounds({ repetition, field }: SchemaNode): boolean {
  return repetition === 0 && field.type.typeId !== arrow.Type.Binary;
}

function withStatistics({ pages, info }: ColumnChunk, statistics: Uint8Array | undefined): ColumnChunk {
  return { pages, info: { ...info, statistics } };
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
