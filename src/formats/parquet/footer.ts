// Takes the library's one-column files apart, and joins their footers.

import type { Advice } from "../../advice.ts";
import { totalLength } from "../../bytes.ts";
import { WirecolError } from "../../errors.ts";
import { UUID_BYTES } from "../original/uuids.ts";
import { Chunk, Element, File, Group, Logical, MAGIC, Meta } from "./ids.ts";
import { readStruct, Thrift, type ThriftValue, ThriftWriter } from "./thrift.ts";

const CONVERTED_JSON = 19;
/** Readers take the footer's length for a signed 32-bit number. */
const MAX_FOOTER_BYTES = 2 ** 31 - 1;

/** What a footer says of a column chunk, apart from its column and its place in the file. */
export interface ChunkInfo {
  readonly codec: number;
  readonly numValues: number;
  readonly uncompressedSize: number;
  readonly compressedSize: number;
  /** The length of the dictionary page that comes first, or 0. */
  readonly dictionarySize: number;
  /** These two are kept as encoded Thrift, to be copied into the footer. */
  readonly encodings: Uint8Array;
  readonly statistics: Uint8Array | undefined;
}

export interface ColumnChunk {
  readonly pages: readonly Uint8Array[];
  readonly info: ChunkInfo;
}

export interface RowGroupInfo {
  readonly numRows: number;
  readonly chunks: readonly ChunkInfo[];
}

/** The only column chunk of a file. Pages hold no file offsets, so they can be moved to another file. */
export function extractChunk(file: Uint8Array): ColumnChunk {
  const [group] = readFooter(file).parts[File.ROW_GROUPS].parts;
  const meta = group.parts[Group.COLUMNS].parts[0].parts[Chunk.META_DATA].parts;
  const compressedSize = meta[Meta.COMPRESSED_SIZE].integer;
  const info = {
    codec: meta[Meta.CODEC].integer,
    numValues: meta[Meta.NUM_VALUES].integer,
    uncompressedSize: meta[Meta.UNCOMPRESSED_SIZE].integer,
    compressedSize,
    dictionarySize: meta[Meta.DATA_PAGE_OFFSET].integer - MAGIC.length,
    encodings: meta[Meta.ENCODINGS].bytes.slice(),
    statistics: meta[Meta.STATISTICS]?.bytes.slice(),
  };
  return { pages: [file.subarray(MAGIC.length, MAGIC.length + compressedSize)], info };
}

/** The footer of a file with no rows, to which row groups are added in the order of their pages. */
export class Footer {
  readonly #template: readonly ThriftValue[];
  readonly #leaves: readonly Leaf[];
  readonly #extensions: readonly (string | undefined)[];
  readonly #writer = new ThriftWriter();
  readonly #groups: Uint8Array[] = [];
  #size: number;
  #numRows = 0;
  #offset = MAGIC.length;

  /** `extensions` has, for each leaf, the name of its Arrow extension type. */
  constructor(emptyFile: Uint8Array, extensions: readonly (string | undefined)[] = []) {
    this.#extensions = extensions;
    this.#template = readFooter(emptyFile).parts;
    this.#leaves = leavesOf(this.#template[File.SCHEMA].parts);
    this.#size = emptyFile.length;
  }

  add({ numRows, chunks }: RowGroupInfo): void {
    const out = this.#writer.struct().list(Group.COLUMNS, Thrift.STRUCT, chunks.length);
    const start = this.#offset;
    let uncompressedSize = 0;
    chunks.forEach((chunk, index) => {
      writeChunk(out, this.#leaves[index], chunk, this.#offset);
      this.#offset += chunk.compressedSize;
      uncompressedSize += chunk.uncompressedSize;
    });
    out.integer(Group.TOTAL_BYTE_SIZE, Thrift.I64, uncompressedSize).integer(Group.NUM_ROWS, Thrift.I64, numRows);
    out.integer(Group.FILE_OFFSET, Thrift.I64, start);
    const group = out
      .integer(Group.TOTAL_COMPRESSED_SIZE, Thrift.I64, this.#offset - start)
      .end()
      .take();
    this.#groups.push(group);
    this.#numRows += numRows;
    this.#size += group.length;
    if (this.#size <= MAX_FOOTER_BYTES) return;
    const reason = `The Parquet footer for ${chunks.length} columns would pass 2 GiB. A folder of parts has no such limit.`;
    const advice: Advice[] = [
      { purpose: "To write fewer columns", options: { fields: null } },
      { purpose: "To write fewer columns", options: { prune: true } },
    ];
    throw new WirecolError("limit", reason, {}, { advice });
  }

  /** The end of the file. */
  finish(): Uint8Array[] {
    const out = new ThriftWriter().struct();
    let head: Uint8Array = new Uint8Array(0);
    this.#template.forEach(({ type, bytes, parts }, id) => {
      if (id === File.NUM_ROWS) out.integer(id, Thrift.I64, this.#numRows);
      else if (id === File.SCHEMA) writeSchema(out, parts, this.#extensions);
      else if (id === File.ROW_GROUPS) head = out.list(id, Thrift.STRUCT, this.#groups.length).take();
      else out.field(id, type, bytes);
    });
    const footer = [head, ...this.#groups, out.end().take()];
    return [...footer, new Uint8Array(Uint32Array.of(totalLength(footer)).buffer), magic()];
  }
}

export function magic(): Uint8Array {
  return new TextEncoder().encode(MAGIC);
}

function readFooter(file: Uint8Array): ThriftValue {
  const end = file.length - 4 - MAGIC.length;
  return readStruct(file.subarray(end - new DataView(file.buffer, file.byteOffset).getUint32(end, true), end));
}

/** A leaf column's physical type, and the names of its path as encoded Thrift. */
interface Leaf {
  readonly type: number;
  readonly path: readonly Uint8Array[];
}

/** The schema is a tree, listed depth first from its root. */
function leavesOf(schema: readonly ThriftValue[]): Leaf[] {
  let next = 0;
  function visit(parent: readonly Uint8Array[] | null): Leaf[] {
    const { parts } = schema[next++];
    const path = parent ? [...parent, parts[Element.NAME].bytes] : [];
    if (parts[Element.TYPE]) return [{ type: parts[Element.TYPE].integer, path }];
    return Array.from({ length: parts[Element.NUM_CHILDREN]?.integer ?? 0 }, () => visit(path)).flat();
  }
  return visit(null);
}

/** The library leaves out the logical types of UUIDs and JSON, by which readers that are not built on Arrow know them. */
function writeSchema(
  out: ThriftWriter,
  schema: readonly ThriftValue[],
  extensions: readonly (string | undefined)[],
): void {
  out.list(File.SCHEMA, Thrift.STRUCT, schema.length);
  let leaf = 0;
  for (const { parts, bytes } of schema) {
    const extension = parts[Element.TYPE] && extensions[leaf++];
    const isUuid = extension === "arrow.uuid" && parts[Element.TYPE_LENGTH]?.integer === UUID_BYTES;
    const isJson = extension === "arrow.json" && parts[Element.LOGICAL_TYPE]?.parts[Logical.STRING];
    if (!isUuid && !isJson) {
      out.encoded(bytes);
      continue;
    }
    out.struct();
    parts.slice(0, Element.CONVERTED_TYPE).forEach((part, id) => void out.field(id, part.type, part.bytes));
    if (isJson) out.integer(Element.CONVERTED_TYPE, Thrift.I32, CONVERTED_JSON);
    out
      .struct(Element.LOGICAL_TYPE)
      .struct(isJson ? Logical.JSON : Logical.UUID)
      .end()
      .end()
      .end();
  }
}

function writeChunk(out: ThriftWriter, { type, path }: Leaf, chunk: ChunkInfo, offset: number): void {
  out.struct().integer(Chunk.FILE_OFFSET, Thrift.I64, 0).struct(Chunk.META_DATA);
  out.integer(Meta.TYPE, Thrift.I32, type).field(Meta.ENCODINGS, Thrift.LIST, chunk.encodings);
  out.list(Meta.PATH, Thrift.BINARY, path.length);
  for (const name of path) out.encoded(name);
  out.integer(Meta.CODEC, Thrift.I32, chunk.codec).integer(Meta.NUM_VALUES, Thrift.I64, chunk.numValues);
  out.integer(Meta.UNCOMPRESSED_SIZE, Thrift.I64, chunk.uncompressedSize);
  out.integer(Meta.COMPRESSED_SIZE, Thrift.I64, chunk.compressedSize);
  out.integer(Meta.DATA_PAGE_OFFSET, Thrift.I64, offset + chunk.dictionarySize);
  if (chunk.dictionarySize > 0) out.integer(Meta.DICTIONARY_PAGE_OFFSET, Thrift.I64, offset);
  if (chunk.statistics) out.field(Meta.STATISTICS, Thrift.STRUCT, chunk.statistics);
  out.end().end();
}
