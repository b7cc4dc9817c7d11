import { Zeros } from "../columns/absent.ts";
import { Batch } from "../columns/batch.ts";
import { sequence } from "../columns/positions.ts";
import { take } from "../columns/take.ts";
import type { DecodedRun, RowSlice } from "../decoder/run.ts";

/**
 * Cuts a run down to at most `maxRows` rows, and to the records up to the one that has the last of them, so that its
 * errors and counts are of those alone. `decode` makes the run again from its first `count` records.
 */
export function cutRun(
  run: DecodedRun,
  maxRows: number,
  decode: (count: number) => DecodedRun,
): { readonly run: DecodedRun; readonly rows: number } {
  let rows = 0;
  for (const { batch, recordOfRows } of run.slices()) {
    if (rows + batch.numRows >= maxRows) {
      const count = recordOfRows()[maxRows - rows - 1] + 1;
      if (count < run.next) return cutRun(decode(count), maxRows, decode);
      return { run: { ...run, slices: () => firstRows(run.slices(), maxRows) }, rows: maxRows };
    }
    rows += batch.numRows;
  }
  return { run, rows };
}

function* firstRows(slices: Iterable<RowSlice>, count: number): Generator<RowSlice> {
  let left = count;
  for (const slice of slices) {
    const { numRows } = slice.batch;
    yield numRows <= left ? slice : startOf(slice, left);
    left -= numRows;
    if (left <= 0) return;
  }
}

function startOf({ batch, recordOfRows }: RowSlice, numRows: number): RowSlice {
  const rows = sequence(0, numRows);
  let expandedBytes = 0;
  const charge = (bytes: number): void => {
    expandedBytes += bytes;
  };
  const memory = { zeros: new Zeros(), charge };
  const columns = batch.columns.map((column) => take(column, rows, memory));
  return {
    batch: Batch.from({ numRows, fields: batch.fields, columns }),
    expandedBytes,
    recordOfRows: () => recordOfRows().subarray(0, numRows),
  };
}
