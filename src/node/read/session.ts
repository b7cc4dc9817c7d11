import { type InputFile, listInputs } from "../list-inputs.ts";
import type { ReadOptions } from "../options.ts";
import { Pool } from "../threads/pool.ts";

/** What all passes over one list of inputs have in common. */
export interface Session {
  readonly inputs: readonly InputFile[];
  readonly options: ReadOptions;
  readonly pool: Pool;
  /** Aborted when the work ends, for any reason. */
  readonly signal: AbortSignal;
  /** Stops the workers, closes the inputs and removes their temporary copies. */
  close(): void;
}

export async function openSession(files: string | readonly string[], options: ReadOptions): Promise<Session> {
  const inputs = await listInputs(files);
  options.signal?.throwIfAborted();
  const pool = new Pool(options.threads);
  const controller = new AbortController();
  const close = (): void => {
    options.signal?.removeEventListener("abort", close);
    controller.abort(options.signal?.reason);
    pool.close();
  };
  options.signal?.addEventListener("abort", close);
  return { inputs, options, pool, signal: controller.signal, close };
}
