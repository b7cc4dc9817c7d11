import type { Job } from "../pipeline/job.ts";
import type { JobOptions } from "../pipeline/options.ts";
import { addressBudget } from "./address-space.ts";
import { spool, toInput } from "./file-input.ts";
import { type InputFile, listInputs } from "./list-inputs.ts";
import { allocate, free } from "./memory.ts";
import { DecompressionThread } from "./threads/decompression-thread.ts";
import { Pool, workerScript } from "./threads/pool.ts";
import { runInOrder } from "./threads/schedule.ts";
import { decompressors } from "./zlib.ts";

/** The size of compressed file that pays for starting a thread to decompress it. */
const LARGE_COMPRESSED_BYTES = 8 * 2 ** 20;

/** A job on files and pipes, with worker threads. */
export interface FileJob extends Job {
  /** The inputs as they were listed. */
  readonly files: readonly InputFile[];
  readonly pool: Pool;
  /** Stops the workers, closes the inputs and removes their temporary copies. */
  close(): void;
}

export async function openJob(patterns: string | readonly string[], given: JobOptions): Promise<FileJob> {
  const files = await listInputs(patterns, given.exclude);
  given.signal?.throwIfAborted();
  const pool = new Pool(given.threads, given.onNotice);
  const decompression = decompressionThreadFor(files, pool);
  // Aborted when the work ends, for any reason.
  const controller = new AbortController();
  const { signal } = controller;
  const close = (): void => {
    given.signal?.removeEventListener("abort", close);
    controller.abort(given.signal?.reason);
    pool.close();
    decompression?.close();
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
      decompressors: decompression?.decompressors ?? decompressors,
      spool: (name = "", source) => spool(name, source, signal),
      precompile: (remote) => pool.precompile(remote),
      prepare: (remote) => pool.assign(remote),
      schedule: (tasks, stage, remote) => runInOrder(tasks, stage, remote, pool, signal),
    },
  };
}

/** A limited address space has been shared out among the pool's threads already. */
function decompressionThreadFor(files: readonly InputFile[], pool: Pool): DecompressionThread | undefined {
  const pays = pool.allowsWorkers && files.some(({ size }) => size !== null && size >= LARGE_COMPRESSED_BYTES);
  const script = pays && !addressBudget() ? workerScript("wirecol-decompressor.js") : undefined;
  return script && new DecompressionThread(script);
}
