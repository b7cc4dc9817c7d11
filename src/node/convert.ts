import { checkCallOptions } from "../pipeline/option-table.ts";
import type { ConvertOptions } from "../pipeline/options.ts";
import { hasFilter } from "../pipeline/rules.ts";
import { shardOf } from "../pipeline/shard.ts";
import { openJob } from "./file-job.ts";
import type { Summary } from "./output/summary.ts";

/** Converts records to Parquet, Arrow, JSONL or CSV. A file takes its name only when it is complete. */
export function convert(options: ConvertOptions): Promise<Summary> {
  return convertWith(() => {}, options);
}

/** @internal `convert` that calls `onLoaded` once the library is loaded, by when its first workers have started. */
export async function convertWith(onLoaded: () => void, options: ConvertOptions): Promise<Summary> {
  const started = performance.now();
  checkCallOptions("convert", options);
  const job = await openJob(
    options.inputs ?? [],
    options.rejects === undefined ? options : { ...options, onError: "skip" },
  );
  try {
    // Workers take as long to start as the library takes to load, so the two are made to overlap.
    const bytes = job.files.reduce((sum, { size }) => sum + (size ?? 0), 0);
    const mayReadLittle = options.limit !== undefined && !hasFilter(options);
    if (!options.schemaOnly && !options.explain && !mayReadLittle) job.pool.growFor(bytes / shardOf(options).count);
    const { writeOutput } = await import("./output/write.ts");
    onLoaded();
    const written = await writeOutput(job);
    const seconds = (performance.now() - started) / 1000;
    const reachedLimit = written.rows === options.limit;
    return { ...written, reachedLimit, inputFiles: job.files.length, threads: job.pool.threads.length + 1, seconds };
  } catch (error) {
    options.signal?.throwIfAborted();
    throw error;
  } finally {
    job.close();
  }
}
