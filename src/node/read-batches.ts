import type { Batch } from "../columns/batch.ts";
import { batchOf, emptyBatch } from "../pipeline/batches.ts";
import { checkCallOptions } from "../pipeline/option-table.ts";
import type { ReadOptions } from "../pipeline/options.ts";
import { hasFilter } from "../pipeline/rules.ts";
import { readRows } from "../pipeline/table.ts";
import { openJob } from "./file-job.ts";
import { settleFileTable } from "./first-pass-file.ts";
import { compileSelection } from "./selection.ts";

/** Reads files, folders, globs or `"-"` as batches, in order. Leaving the loop early closes everything. */
export async function* readBatches(
  files: string | readonly string[],
  options: ReadOptions = {},
): AsyncGenerator<Batch> {
  checkCallOptions("convert", { inputs: files });
  checkCallOptions("readBatches", options);
  const job = await openJob(files ?? [], options);
  try {
    const table = await settleFileTable(job, await compileSelection(job));
    let isEmpty = true;
    for await (const step of readRows(table, { product: "batches", live: true })) {
      const batch = batchOf(step);
      if (!batch) continue;
      isEmpty = false;
      yield batch;
    }
    if (isEmpty && (hasFilter(options) || options.limit === 0)) yield emptyBatch(table.fields);
  } catch (error) {
    options.signal?.throwIfAborted();
    throw error;
  } finally {
    job.close();
  }
}
