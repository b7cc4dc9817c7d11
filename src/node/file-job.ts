import type { Job } from "../pipeline/job.ts";
import type { JobOptions } from "../pipeline/options.ts";
import { spool, toInput } from "./file-input.ts";
import { type InputFile, listInputs } from "./list-inputs.ts";
import { allocate, free } from "./memory.ts";
import { Pool } from "./threads/pool.ts";
import { runInOrder } from "./threads/schedule.ts";
import { decompressors } from "./zlib.ts";

/** A job on files and pipes, with worker threads. */
export interface FileJob extends Job {
  /** The inputs as they were listed. */
  readonly files: readonly InputFile[];
  readonly pool: Pool;
  /** Stops the workers, closes the inputs and removes their temporary copies. */
  close(): void;
}

export async function openJob(patterns: string | readonly string[], given: JobOptions): Promise<FileJob> {
  const files = await listInputs(patterns);
  given.signal?.throwIfAborted();
  const pool = new Pool(given.threads, given.onNotice);
  // Aborted when the work ends, for any reason.
  const controller = new AbortController();
  const { signal } = controller;
  const close = (): void => {
    given.signal?.removeEventListener("abort", close);
    controller.abort(given.signal?.reason);
    pool.close();
  };
  given.signal?.addEventListener("abort", close);
  return {
    files,
    pool,
    close,
    inputs: files.map((file) => toInput(file, signal)),
    options: { ...given, signal },
    host: {
      allocate,
      release: free,
      decompressors,
      spool: (name = "", source) => spool(name, source, signal),
      prepare: (remote) => pool.assign(remote),
      schedule: (tasks, stage, remote) => runInOrder(tasks, stage, remote, pool, signal),
    },
  };
}
