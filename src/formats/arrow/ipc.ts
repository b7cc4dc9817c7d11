// Flechette writes whole files. These functions take single messages from it, so that each can be made on its own.
import * as arrow from "#flechette";
import { concatBytes, viewOf } from "../../bytes.ts";
import { type ArrowArray, type ColumnBuffers, wrapColumn } from "./wrap.ts";

/** Where a record batch is in an IPC file. */
export interface FileBlock {
  readonly offset: number;
  readonly metadataLength: number;
  readonly bodyLength: number;
}

export const NO_ENTRIES: ColumnBuffers = {
  length: 0,
  nullCount: 0,
  validity: null,
  offsets: new Int32Array(1),
  values: new Uint8Array(0),
};

const BLOCK_BYTES = 24;
/** Field numbers in Arrow's Message.fbs and File.fbs. */
const FieldId = {
  MESSAGE_HEADER: 2,
  MESSAGE_BODY_LENGTH: 3,
  BATCH_NODES: 1,
  FOOTER_DICTIONARIES: 2,
  FOOTER_BATCHES: 3,
} as const;

/** What a stream starts with. */
export function schemaMessage(fields: arrow.Field[]): Uint8Array[] {
  return write({ fields }, [], "stream").slice(0, -1);
}

/** One record batch. The first chunk holds its length and metadata; the rest are the arrays' buffers and padding. */
export function batchMessage(arrays: readonly ArrowArray[], numRows: number): Uint8Array[] {
  const columns = (arrays.length > 0 ? arrays : [nullArray(numRows)]).map((array) => new arrow.Column([array]));
  const chunks = write(null, columns, "stream").slice(0, -1);
  if (arrays.length === 0) {
    // Flechette takes the row count from the first column, so it was given a dummy one. That has no buffers, so
    // emptying the list of field nodes removes it.
    const view = viewOf(chunks[0].subarray(8));
    view.setUint32(
      follow(view, follow(view, view.getUint32(0, true), FieldId.MESSAGE_HEADER), FieldId.BATCH_NODES),
      0,
      true,
    );
  }
  return chunks;
}

/** The message of each dictionary. `types` must be in the order of their ids, and `entries` in the same. */
export function dictionaryMessages(
  types: readonly arrow.DictionaryType[],
  entries: readonly ColumnBuffers[],
): Uint8Array[] {
  if (types.length === 0) return [];
  const columns = types.map((type, id) => standIn(type, 1, entries[id]));
  const stream = concatBytes(write({ fields: [] }, columns, "stream"));
  let rest = stream.subarray(metadataLength(stream));
  return types.map(() => {
    const view = viewOf(rest.subarray(8));
    const at = slotOf(view, view.getUint32(0, true), FieldId.MESSAGE_BODY_LENGTH);
    const message = rest.subarray(0, metadataLength(rest) + (at > 0 ? Number(view.getBigInt64(at, true)) : 0));
    rest = rest.subarray(message.length);
    return message;
  });
}

/** With the 8 bytes that come before it. */
export function metadataLength(message: Uint8Array): number {
  return 8 + viewOf(message).getInt32(4, true);
}

export function endOfStream(): Uint8Array {
  return Uint8Array.of(0xff, 0xff, 0xff, 0xff, 0, 0, 0, 0);
}

/** What follows the stream in a file: the footer, its length and the magic. */
export function fileEnding(
  fields: arrow.Field[],
  blocks: readonly FileBlock[],
  dictionaries: readonly (FileBlock & { readonly type: arrow.DictionaryType })[],
): Uint8Array[] {
  // Flechette writes the footer for the same number of empty messages, and the real positions are patched in.
  const count = Math.max(blocks.length, Math.min(dictionaries.length, 1));
  const columns = [arrow.nullType(), ...dictionaries.map(({ type }) => type)].map((type) => standIn(type, count));
  const [marked, length, magic] = write({ fields }, columns, "file").slice(-3);
  const footer = marked.subarray(endOfStream().length);
  const view = viewOf(footer);
  function patch(slot: number, listed: readonly FileBlock[]): void {
    const vector = follow(view, view.getUint32(0, true), slot);
    view.setUint32(vector, listed.length, true);
    listed.forEach(({ offset, metadataLength, bodyLength }, index) => {
      const at = vector + 4 + index * BLOCK_BYTES;
      view.setBigInt64(at, BigInt(offset), true);
      view.setInt32(at + 8, metadataLength, true);
      view.setBigInt64(at + 16, BigInt(bodyLength), true);
    });
  }
  if (count > 0) patch(FieldId.FOOTER_BATCHES, blocks);
  if (dictionaries.length > 0) patch(FieldId.FOOTER_DICTIONARIES, dictionaries);
  return [footer, length, magic.slice()];
}

/** A column of so many empty batches, for which Flechette also writes its dictionary. */
function standIn(type: arrow.DataType, count: number, entries: ColumnBuffers = NO_ENTRIES): arrow.Column<unknown> {
  const array = wrapColumn(type, NO_ENTRIES, []);
  if (type.typeId === arrow.Type.Dictionary) {
    Object.assign(array, { dictionary: new arrow.Column([wrapColumn(type.dictionary, entries, [])]) });
  }
  return new arrow.Column(Array(count).fill(array), type);
}

/** With no schema, flechette writes only the record batches. */
function write(
  schema: arrow.Schema | null,
  children: arrow.Column<unknown>[],
  format: "stream" | "file",
): Uint8Array[] {
  const chunks: Uint8Array[] = [];
  const sink = {
    write: (bytes: Uint8Array): void => void chunks.push(bytes),
    pad: (count: number): void => void chunks.push(new Uint8Array(count)),
    finish: (): null => null,
  };
  arrow.tableToIPC({ schema, children } as arrow.Table, { sink, format });
  return chunks;
}

function nullArray(length: number): ArrowArray {
  return wrapColumn(arrow.nullType(), { length, nullCount: 0, validity: null, offsets: null, values: null }, []);
}

/** The position of what a field of a FlatBuffers table points to. */
function follow(view: DataView, table: number, slot: number): number {
  const field = slotOf(view, table, slot);
  return field + view.getUint32(field, true);
}

/** The position of a field, or 0 if it was left out. */
function slotOf(view: DataView, table: number, slot: number): number {
  const vtable = table - view.getInt32(table, true);
  const offset = 4 + 2 * slot < view.getUint16(vtable, true) ? view.getUint16(vtable + 4 + 2 * slot, true) : 0;
  return offset && table + offset;
}
