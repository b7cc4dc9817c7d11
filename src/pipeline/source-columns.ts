/** The columns that tell where a row came from. */
import { countNulls, fullBitmap, newBitmap, setBit } from "../columns/bitmap.ts";
import type { Column, Field, Values } from "../columns/types.ts";
import { variantOf } from "../decoder/run.ts";
import type { Decoder } from "../decoder/types.ts";
import { WirecolError } from "../errors.ts";
import type { Block } from "../framing/types.ts";
import { MAX_BATCH_BYTES } from "../limits.ts";
import type { BlockRecords } from "./block-records.ts";
import type { RecordOptions } from "./options.ts";

const SCHEMA_ID: Field = { name: "_schema_id", type: { kind: "int32" }, nullable: false };
/** Null for an input with no name. */
const FILE: Field = { name: "_file", type: { kind: "string", validated: true }, nullable: true };
const RECORD: Field = { name: "_record", type: { kind: "int64" }, nullable: false };
const OFFSET: Field = { name: "_offset", type: { kind: "int64" }, nullable: false };

/** The fields of a stream's batches: the decoder's, then those that the options add. */
export function streamFields(decoder: Decoder, { confluent, withSource }: RecordOptions = {}): readonly Field[] {
  const { fields } = decoder;
  const added = [...(confluent ? [schemaIdField(decoder)] : []), ...(withSource ? [FILE, RECORD, OFFSET] : [])];
  const taken = added.find(({ name }) => fields.some((field) => field.name === name));
  if (taken) {
    const advice = [{ purpose: "To rename the schema's", options: { fields: [`${taken.name} as another_name`] } }];
    throw new WirecolError("argument", `Two columns are named "${taken.name}".`, {}, { advice });
  }
  return added.length > 0 ? [...fields, ...added] : fields;
}

/** `indexes` gives each row's place among the block's records. */
export function schemaIdColumn(decoder: Decoder, records: BlockRecords, indexes: Int32Array): Column {
  const { schemaIds } = records;
  const { length } = indexes;
  const column = numbers(
    SCHEMA_ID,
    length,
    indexes.map((index) => schemaIds?.[index] ?? 0),
  );
  if (!schemaIdField(decoder).nullable) return column;
  const validity = newBitmap(length);
  for (let row = 0; row < length; row++) if (!records.isNull(indexes[row])) setBit(validity, row);
  return { ...column, validity, nullCount: countNulls(validity, length) };
}

/** A null record has no header. */
function schemaIdField(decoder: Decoder): Field {
  return variantOf(decoder).carried?.hasNullRecords ? { ...SCHEMA_ID, nullable: true } : SCHEMA_ID;
}

export function sourceColumns({ file, firstRecord, frames }: Block, indexes: Int32Array): Column[] {
  const { length } = indexes;
  const records = new Uint32Array(2 * length);
  const offsets = new Uint32Array(2 * length);
  for (let row = 0; row < length; row++) {
    setInt64(records, row, firstRecord + indexes[row]);
    setInt64(offsets, row, frames[indexes[row]]);
  }
  return [
    fileColumn(file, length),
    numbers(RECORD, length, new BigInt64Array(records.buffer)),
    numbers(OFFSET, length, new BigInt64Array(offsets.buffer)),
  ];
}

/** What those columns take for each row. */
export function sourceBytesPerRow({ file = "" }: Block): number {
  return file.length + 20;
}

/** Spares a bigint for each row. */
function setInt64(words: Uint32Array, row: number, value: number): void {
  words[2 * row] = value;
  words[2 * row + 1] = value / 2 ** 32;
}

function numbers({ type }: Field, length: number, values: Values): Column {
  return { type, length, nullCount: 0, validity: null, offsets: null, values, children: [] };
}

function fileColumn(file: string | undefined, length: number): Column {
  const name = new TextEncoder().encode(file ?? "");
  const size = name.length * length;
  if (size > MAX_BATCH_BYTES) {
    throw new WirecolError("limit", `The _file column would take ${size} bytes; the limit is ${MAX_BATCH_BYTES}.`, {
      file,
    });
  }
  const values = new Uint8Array(size);
  if (length > 0) values.set(name);
  for (let filled = name.length; filled < size; filled *= 2) values.copyWithin(filled, 0, filled);
  const offsets = new Int32Array(length + 1);
  for (let row = 1; row <= length; row++) offsets[row] = row * name.length;
  const validity = file === undefined ? newBitmap(length) : fullBitmap(length);
  return {
    type: FILE.type,
    length,
    nullCount: file === undefined ? length : 0,
    validity,
    offsets,
    values,
    children: [],
  };
}
