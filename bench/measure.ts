import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export interface Contender {
  readonly name: string;
  /** What it made of the input; see digest.ts. */
  readonly digest: number;
  /** The time of the run that gave the digest, where that was the whole job. It counts as the first round. */
  readonly checkedSeconds?: number;
  /** Does the whole job once. */
  seconds(): number | Promise<number>;
}

export interface Result {
  readonly bytes: number;
  /** Each contender's best time, in the order of the table's columns. */
  readonly seconds: ReadonlyMap<string, number>;
  /** Further cells of the row, by their column's heading. */
  readonly notes?: Readonly<Record<string, string>>;
}

const SECONDS_EACH = Number(process.env.WIRECOL_BENCH_SECONDS ?? 0.6);
/** For jobs that are whole processes, and take a second or more. */
export const PROCESS_ROUNDS = 3;

export function timed(name: string, digest: number, job: () => unknown): Contender {
  const seconds = async (): Promise<number> => {
    const start = performance.now();
    await job();
    return (performance.now() - start) / 1000;
  };
  return { name, digest, seconds };
}

/** Checks that the contenders agree, then lets them take turns, so that a change in the machine's mood hits all alike. */
export async function measure(bytes: number, contenders: readonly Contender[], rounds = 5): Promise<Result> {
  if (new Set(contenders.map(({ digest }) => digest >>> 0)).size > 1) {
    throw new Error(`The results differ: ${contenders.map((c) => `${c.name} ${c.digest >>> 0}`).join(", ")}`);
  }
  const seconds = new Map<string, number>();
  for (let round = 0; round < rounds; round++) {
    for (const contender of contenders) {
      if (round === 0 && contender.checkedSeconds) {
        seconds.set(contender.name, contender.checkedSeconds);
        continue;
      }
      for (let spent = 0; spent < SECONDS_EACH / rounds; ) {
        const time = await contender.seconds();
        seconds.set(contender.name, Math.min(time, seconds.get(contender.name) ?? time));
        spent += time;
      }
    }
  }
  return { bytes, seconds };
}

let folder: string | undefined;

/** A path in a folder that is removed when the run ends. */
export function scratchFile(name: string): string {
  if (!folder) {
    const made = mkdtempSync(join(tmpdir(), "wirecol-bench-"));
    process.on("exit", () => rmSync(made, { recursive: true }));
    folder = made;
  }
  return join(folder, name);
}
