import type * as arrow from "#flechette";
import { isAbsent, isUniformlyAbsent, Zeros } from "../../columns/absent.ts";
import type { NamedType } from "../../columns/text.ts";
import type { Column } from "../../columns/types.ts";
import type { ArrayConverter } from "../arrow/arrays.ts";
import { arrowChildren } from "../arrow/schema.ts";
import type { LeafRange } from "../arrow/split.ts";
import type { CodecChoice } from "../choices.ts";
import { AbsentChunks } from "./absent-chunks.ts";
import { distinctNames, withEntries } from "./dictionary.ts";
import { type Candidate, chooseCandidates, numberCandidates, stringCandidates } from "./encoding.ts";
import type { ColumnChunk } from "./footer.ts";
import { encodeChunk, type Library, MAX_DICTIONARY_BYTES, type WriteSettings } from "./library.ts";
import { nestLeaf } from "./nesting.ts";
import { holdsNumbers } from "./numbers.ts";
import { physicalLeaf } from "./physical.ts";
import { plainChunk } from "./plain-page.ts";
import { type Bounds, type StringScan, scanNumbers, scanStrings } from "./scan/scanner.ts";
import { childNode, isRepeated, lineage, presenceOf, type SchemaNode } from "./schema-tree.ts";
import { numberStatistics, stringStatistics } from "./statistics.ts";

/** The most of one column that the library is given. It keeps up to nine copies, and its memory never shrinks. */
export const MAX_LIBRARY_BYTES = 48 * 2 ** 20;

/** A batch is split to keep a leaf under this many values. However small they are, each takes the library 28 bytes. */
const MAX_LEAF_VALUES = 2 ** 21;

/** Swapping a dictionary takes a second call to the library, which costs about as much as hashing this many texts. */
const MIN_ROWS_TO_SWAP = 2048;

/** The library hashes shorter strings about as quickly as numbers. */
const MIN_INTERNED_LENGTH = 8;

/** The levels and indexes of a value cost the library about as much memory as this many bytes of values do. */
const LEVEL_BYTES = 4;

/** A leaf that has been scanned, and waits for the choice of its encoding. */
interface ScannedLeaf {
  readonly leaf: SchemaNode;
  readonly candidates: readonly Candidate[];
  /** Only for numbers. Those of strings are found later, among the distinct ones if there is a dictionary. */
  readonly statistics?: Uint8Array;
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
  const zeros = new Zeros();
  /** By the index of their chunks. */
  const waiting = new Map<number, ScannedLeaf>();

  function visitChildren(parent: SchemaNode | null, children: readonly Column[]): void {
    const absent = new AbsentChunks(parent, children[0]?.length, zeros, writeLevels);
    (parent ? arrowChildren(parent.field.type) : fields).forEach((field, index) => {
      const column = children[index];
      if (isUniformlyAbsent(column)) absent.addTo(chunks, field);
      else visit(childNode(parent, field, column));
    });
  }

  function visit(node: SchemaNode): void {
    const [child] = arrowChildren(node.field.type);
    if (!child) visitLeaf(node);
    // These are lists that are empty but not all null, which their levels must tell.
    else if (isAbsent(node.column)) new AbsentChunks(node, 0, zeros, writeLevels).addTo(chunks, child);
    else visitChildren(node, node.column.children);
  }

  function visitLeaf(node: SchemaNode): void {
    const isNamed = converter.isNamed(node.column);
    const swapped = isNamed && node.column.length >= MIN_ROWS_TO_SWAP && fitsLibrary(node) && swapNames(node);
    chunks.push(
      swapped ||
        writeOrWait(
          physicalLeaf({ ...node, column: converter.leaf(node.field.type, node.column, node.path) }),
          isNamed,
        ),
    );
  }

  function writeOrWait(leaf: SchemaNode, isNamed: boolean): ColumnChunk | undefined {
    if (leaf.column.type.kind === "bool" || leaf.width || !fitsLibrary(leaf)) {
      return write(leaf, { encoding: "plain", codec, statistics: wantsBounds(leaf) });
    }
    const scanned = scanLeaf(library, leaf, codec);
    // Names can be far larger than their batch, so only those of one leaf are held at a time.
    if (isNamed) return writeScanned([scanned])[0];
    waiting.set(chunks.length, scanned);
    return undefined;
  }

  function swapNames(leaf: SchemaNode): ColumnChunk | undefined {
    const presence = presenceOf(leaf);
    const numbers = scanNumbers(leaf.column, presence).numbers as Int32Array;
    const names = distinctNames(leaf.column.type as NamedType, numbers);
    if (!names) return undefined;
    const chunk = withEntries(library, write(leaf, { encoding: "dictionary", codec }), names, codec);
    return withTextBounds(chunk, leaf, () => scanStrings(names, names).bounds());
  }

  function writeScanned(leaves: readonly ScannedLeaf[]): ColumnChunk[] {
    const chosen = chooseCandidates(leaves.map(({ candidates }) => candidates));
    return leaves.map(({ leaf, statistics }, index) =>
      leaf.column.offsets ? writeStrings(leaf, chosen[index]) : withStatistics(write(leaf, chosen[index]), statistics),
    );
  }

  function writeStrings(leaf: SchemaNode, settings: WriteSettings): ColumnChunk {
    const { column } = leaf;
    const scan = (): StringScan => scanStrings(column, presenceOf(leaf));
    const interned = settings.encoding === "dictionary" && repaysInterning(leaf) && scan().intern(MAX_DICTIONARY_BYTES);
    if (!interned) return withTextBounds(write(leaf, settings), leaf, () => scan().bounds());
    const indexes = write({ ...leaf, column: { ...column, offsets: null, values: interned.indexes } }, settings);
    return withTextBounds(withEntries(library, indexes, interned.entries, codec), leaf, interned.bounds);
  }

  function writeLevels(leaf: SchemaNode): ColumnChunk {
    return write(leaf, { encoding: "plain", codec });
  }

  function write(leaf: SchemaNode, settings: WriteSettings): ColumnChunk {
    if (!fitsLibrary(leaf)) return plainChunk(leaf);
    const { array, nullable } = nestLeaf(leaf);
    return encodeChunk(library, array, nullable, settings);
  }

  function fitsLibrary(leaf: SchemaNode): boolean {
    return sizeInLibrary(leaf) <= maxLibraryBytes;
  }

  visitChildren(null, columns);
  const written = writeScanned([...waiting.values()]);
  for (const [at, index] of [...waiting.keys()].entries()) chunks[index] = written[at];
  return chunks as ColumnChunk[];
}

function scanLeaf(library: Library, leaf: SchemaNode, codec: CodecChoice): ScannedLeaf {
  const { column } = leaf;
  const presence = presenceOf(leaf);
  if (!holdsNumbers(column)) return { leaf, candidates: stringCandidates(scanStrings(column, presence), codec) };
  const scan = scanNumbers(column, presence);
  const statistics = wantsBounds(leaf) ? numberStatistics(scan, presence.nullCount) : undefined;
  return { leaf, candidates: numberCandidates(library, scan, codec), statistics };
}

function repaysInterning(leaf: SchemaNode): boolean {
  const { length, offsets } = leaf.column;
  const count = length - presenceOf(leaf).nullCount;
  return count >= MIN_ROWS_TO_SWAP && (offsets as Int32Array)[length] >= MIN_INTERNED_LENGTH * count;
}

/** Readers skip row groups by the bounds of single values, not by those of lists or blobs. */
function wantsBounds({ repetition, column: { type } }: SchemaNode): boolean {
  return repetition === 0 && type.kind !== "bytes" && type.kind !== "message";
}

function withTextBounds(chunk: ColumnChunk, leaf: SchemaNode, bounds: () => Bounds): ColumnChunk {
  return wantsBounds(leaf) ? withStatistics(chunk, stringStatistics(bounds(), presenceOf(leaf).nullCount)) : chunk;
}

function withStatistics({ pages, info }: ColumnChunk, statistics: Uint8Array | undefined): ColumnChunk {
  return { pages, info: { ...info, statistics } };
}

/** The share of what the library may be given that some values of a leaf would take, for deciding where to split a batch. */
export function libraryLoad({ column: { offsets, values }, start, end }: LeafRange): number {
  const width = offsets ? 4 : (values?.BYTES_PER_ELEMENT ?? 0);
  const text = offsets ? offsets[end] - offsets[start] : 0;
  // A quarter is left for the offsets and levels of the lists above the leaf.
  const bytesLoad = (text + (width + LEVEL_BYTES) * (end - start)) / (0.75 * MAX_LIBRARY_BYTES);
  return Math.max(bytesLoad, (end - start) / MAX_LEAF_VALUES);
}

function sizeInLibrary(leaf: SchemaNode): number {
  let size = leaf.column.values?.byteLength ?? 0;
  for (const node of lineage(leaf)) {
    if (node === leaf || isRepeated(node.field))
      size += (LEVEL_BYTES + (node.column.offsets ? 4 : 0)) * node.column.length;
  }
  return size;
}
