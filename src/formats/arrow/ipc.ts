// Flechette writes whole files. These functions take single messages from it, so that each can be made on its own.
import * as arrow from "#flechette";
import { viewOf } from "../../bytes.ts";
import { type ArrowArray, wrapColumn } from "./wrap.ts";

/** Where a record batch is in an IPC file. */
export interface FileBlock {
  readonly offset: number;
  readonly metadataLength: number;
  readonly bodyLength: number;
}

const BLOCK_BYTES = 24;
/** Field numbers in Arrow's Message.fbs and File.fbs. */
const FieldId = { MESSAGE_HEADER: 2, BATCH_NODES: 1, FOOTER_BATCHES: 3 } as const;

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

export function endOfStream(): Uint8Array {
  return Uint8Array.of(0xff, 0xff, 0xff, 0xff, 0, 0, 0, 0);
}

/** What follows the stream in a file: the footer, its length and the magic. */
export function fileEnding(fields: arrow.Field[], blocks: readonly FileBlock[]): Uint8Array[] {
  // Flechette writes the footer for the same number of empty batches, and the real positions are patched in.
  const standIn = new arrow.Column(
    blocks.map(() => nullArray(0)),
    arrow.nullType(),
  );
  const [marked, length, magic] = write({ fields }, [standIn], "file").slice(-3);
  const footer = marked.subarray(endOfStream().length);
  const view = viewOf(footer);
  const first = follow(view, view.getUint32(0, true), FieldId.FOOTER_BATCHES) + 4;
  blocks.forEach(({ offset, metadataLength, bodyLength }, index) => {
    const at = first + index * BLOCK_BYTES;
    view.setBigInt64(at, BigInt(offset), true);
    view.setInt32(at + 8, metadataLength, true);
    view.setBigInt64(at + 16, BigInt(bodyLength), true);
  });
  return [footer, length, magic.slice()];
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
  const vtable = table - view.getInt32(table, true);
  const field = table + view.getUint16(vtable + 4 + 2 * slot, true);
  return field + view.getUint32(field, true);
}
