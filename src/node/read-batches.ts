import { Batch } from "../columns/batch.ts";
import { checkReadOptions } from "./check-options.ts";
import type { ReadOptions } from "./options.ts";
import { compileSelection, settleJob } from "./read/job.ts";
import { runPass } from "./read/pass.ts";
import { openSession } from "./read/session.ts";

/** Reads files, folders, globs or `"-"` as batches, in order. Leaving the loop early closes everything. */
export async function* readBatches(
  files: string | readonly string[],
  options: ReadOptions = {},
): AsyncGenerator<Batch> {
  checkReadOptions(files, options);
  const opened = await openSession(files, options);
  try {
    const { session, decoder, findings, shares } = await settleJob(opened, compileSelection(options));
    const pass = { decoder, shares, occurrence: findings.occurrence, goal: { kind: "batches" }, live: true } as const;
    for await (const [, { batch }] of runPass(session, pass)) {
      if (batch && (batch.numRows > 0 || batch.errors?.length)) yield Batch.from(batch);
    }
  } catch (error) {
    options.signal?.throwIfAborted();
    throw error;
  } finally {
    opened.close();
  }
}
