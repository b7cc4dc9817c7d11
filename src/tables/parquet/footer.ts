/** What the footer of a Parquet file says of its columns and row groups. */
import { base64Decode } from "@bufbuild/protobuf/wire";
import { utf8Text } from "../../columns/text.ts";
import type { Field } from "../../columns/types.ts";
import { Fault } from "../../formats/fault.ts";
import { Chunk, File, Group, MAGIC, Meta } from "../../formats/parquet/ids.ts";
import { readStruct, type ThriftValue } from "../../formats/parquet/thrift.ts";
import { uint32LE } from "../../framing/bytes.ts";
import { CONTINUATION, readMetadata } from "../arrow/messages.ts";
import { readSchema as readArrowSchema } from "../arrow/schema.ts";
import { readAt, type Seekable } from "../byte-cursor.ts";
import { type Leaf, type Node, readSchema } from "./schema.ts";

export interface Footer {
  readonly columns: readonly Node[];
  readonly groups: readonly RowGroup[];
}

export interface RowGroup {
  readonly numRows: number;
  /** Its Thrift, which is read only in its turn: a footer can describe millions of chunks. */
  readonly metadata: Uint8Array;
}

export interface ColumnChunk {
  readonly start: number;
  readonly end: number;
  readonly codec: number;
  readonly numValues: number;
  readonly uncompressedSize: number;
}

const END_BYTES = 4 + MAGIC.length;
const ENCRYPTED_MAGIC = "PARE";

export async function readFooter(file: Seekable): Promise<Footer> {
  const end = await readAt(file, Math.max(0, file.size - END_BYTES), Math.min(file.size, END_BYTES));
  const magic = utf8Text(end.subarray(4));
  if (magic === ENCRYPTED_MAGIC) throw new Fault("the file is encrypted");
  if (magic !== MAGIC)
    throw new Fault(`the file does not end with "${MAGIC}", so it may be cut off or still being written`);
  const length = uint32LE(end, 0);
  if (length > file.size - END_BYTES - MAGIC.length)
    throw new Fault(`it claims ${length} bytes, which the file does not have`);
  const { parts } = readStruct(await readAt(file, file.size - END_BYTES - length, length), 3);
  const elements = required(parts, File.SCHEMA).parts.map(({ bytes }) => readStruct(bytes));
  const groups = required(parts, File.ROW_GROUPS).parts.map((group) => ({
    numRows: countAt(group.parts, Group.NUM_ROWS),
    metadata: group.bytes,
  }));
  const [claimed, total] = [countAt(parts, File.NUM_ROWS), groups.reduce((sum, { numRows }) => sum + numRows, 0)];
  // Some writers leave the total at 0.
  if (claimed !== total && claimed !== 0)
    throw new Fault(`it claims ${claimed} rows, and its row groups have ${total}`);
  return { columns: readSchema(elements, embeddedFields(parts[File.KEY_VALUES])), groups };
}

/** Gives what finds the chunk of a leaf. */
export function chunksOf({ metadata }: RowGroup): (leaf: Leaf) => ColumnChunk {
  const chunks = required(readStruct(metadata, 2).parts, Group.COLUMNS).parts;
  return ({ leaf }) => {
    const { parts } = readStruct(required(chunks, leaf.index).bytes, 2);
    if (parts[Chunk.CRYPTO_METADATA]) throw new Fault("it is encrypted");
    if (parts[Chunk.FILE_PATH]?.text) throw new Fault("its pages are in another file");
    const meta = required(parts, Chunk.META_DATA).parts;
    if (countAt(meta, Meta.TYPE) !== leaf.physical) throw new Fault("its chunk has another type");
    const [data, dictionary] = [countAt(meta, Meta.DATA_PAGE_OFFSET), meta[Meta.DICTIONARY_PAGE_OFFSET]?.integer];
    // Some writers give 0 for a dictionary that is not there.
    const start = dictionary > 0 && dictionary < data ? dictionary : data;
    const [size, codec, numValues, uncompressedSize] = [
      Meta.COMPRESSED_SIZE,
      Meta.CODEC,
      Meta.NUM_VALUES,
      Meta.UNCOMPRESSED_SIZE,
    ].map((id) => countAt(meta, id));
    return { start, end: start + size, codec, numValues, uncompressedSize };
  };
}

export function required(parts: readonly ThriftValue[], id: number): ThriftValue {
  if (!parts[id]) throw new Fault("its metadata lacks a required field");
  return parts[id];
}

export function countAt(parts: readonly ThriftValue[], id: number): number {
  const { integer } = required(parts, id);
  if (integer < 0 || integer >= 2 ** 52) throw new Fault(`its metadata has ${integer} for a count or a size`);
  return integer;
}

/** Without it a duration would pass for an integer, so one that cannot be read is a fault. */
function embeddedFields(pairs: ThriftValue | undefined): Field[] {
  const text = pairs?.parts.find(({ parts }) => parts[1]?.text === "ARROW:schema")?.parts[2]?.text;
  if (!text) return [];
  try {
    const bytes = base64Decode(text);
    const { header } = readMetadata(bytes.subarray(uint32LE(bytes, 0) === CONTINUATION ? 8 : 4));
    return readArrowSchema(header).map(({ field }) => field);
  } catch (error) {
    throw new Fault(`the Arrow schema in it is bad: ${(error as Error).message}`);
  }
}
