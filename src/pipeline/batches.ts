import { Zeros } from "../columns/absent.ts";
import { Batch, type RecordError } from "../columns/batch.ts";
import type { Field } from "../columns/types.ts";
import type { Reject } from "./counts.ts";
import type { PassStep } from "./pass.ts";

/** The batch of a step as callers get it, with the rejects as its errors; `undefined` if there is nothing to tell. */
export function batchOf({ result: { batch }, counts: { unknownBytes }, rejects }: PassStep): Batch | undefined {
  if (!batch || (batch.numRows === 0 && rejects.length === 0 && unknownBytes === 0)) return undefined;
  const isComplete = batch instanceof Batch && batch.unknownBytes === unknownBytes && batch.errors.length === 0;
  if (isComplete && rejects.length === 0) return batch;
  const { numRows, fields, columns } = batch;
  return Batch.from({
    numRows,
    fields,
    columns,
    unknownBytes,
    errors: rejects.map(({ reject }) => toRecordError(reject)),
  });
}

/** Tells the columns of a table that has no rows. */
export function emptyBatch(fields: readonly Field[]): Batch {
  const zeros = new Zeros().rows(0);
  return Batch.from({ numRows: 0, fields, columns: fields.map(({ type, nullable }) => zeros.column(type, nullable)) });
}

function toRecordError({ place: { file, record = 0, offset = 0, path = "" }, reason }: Reject): RecordError {
  return { ...(file === undefined ? {} : { file }), record, offset, path, message: reason };
}
