import { WirecolError } from "../errors.ts";
import { checkConvertOptions } from "./check-options.ts";
import type { ConvertOptions, Summary } from "./options.ts";
import { openSession } from "./read/session.ts";
import { parseShard } from "./read/shard.ts";

/** Converts records to Parquet, Arrow, JSONL or CSV. A file takes its name only when it is complete. */
export async function convert(given: ConvertOptions): Promise<Summary> {
  const started = performance.now();
  checkConvertOptions(given);
  if (given.rejects !== undefined && given.onError === "fail") {
    throw new WirecolError("argument", "--rejects keeps the records that are skipped, so it needs --on-error skip.");
  }
  const options: ConvertOptions = given.rejects === undefined ? given : { ...given, onError: "skip" };
  const session = await openSession(options.inputs ?? [], options);
  try {
    // Workers take as long to start as the library takes to load, so the two are made to overlap.
    const bytes = session.inputs.reduce((sum, { size }) => sum + (size ?? 0), 0);
    if (!options.schemaOnly && !options.explain) session.pool.growFor(bytes / parseShard(options.shard).count);
    const { writeOutputs } = await import("./write/conversion.ts");
    const written = await writeOutputs(session, options);
    const seconds = (performance.now() - started) / 1000;
    return { ...written, inputFiles: session.inputs.length, threads: session.pool.threads.length + 1, seconds };
  } catch (error) {
    options.signal?.throwIfAborted();
    throw error;
  } finally {
    session.close();
  }
}
