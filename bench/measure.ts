import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export interface Contender {
  readonly name: string;
  /** What it made of the input; see digest.ts. */
  readonly digest: number;
  /** Does the whole job once. */
  seconds(): number | Promise<number>;
}

/** One job done by several contenders. wirecol's come first. */
export interface Race {
  readonly name: string;
  readonly bytes: number;
  /** Each contender's best time. */
  readonly seconds: ReadonlyMap<string, number>;
}

const SECONDS_EACH = Number(process.env.WIRECOL_BENCH_SECONDS ?? 1);

export function timed(name: string, digest: number, job: () => unknown): Contender {
  const seconds = async (): Promise<number> => {
    const start = performance.now();
    await job();
    return (performance.now() - start) / 1000;
  };
  return { name, digest, seconds };
}

/** Checks that the contenders agree, then lets them take turns, so that a change in the machine's mood hits all alike. */
export async function race(name: string, bytes: number, contenders: readonly Contender[], rounds = 5): Promise<Race> {
  if (new Set(contenders.map(({ digest }) => digest >>> 0)).size > 1) {
    throw new Error(`${name}: the results differ: ${contenders.map((c) => `${c.name} ${c.digest >>> 0}`).join(", ")}`);
  }
  const seconds = new Map<string, number>();
  for (let round = 0; round < rounds; round++) {
    for (const contender of contenders) {
      for (let spent = 0; spent < SECONDS_EACH / rounds; ) {
        const time = await contender.seconds();
        seconds.set(contender.name, Math.min(time, seconds.get(contender.name) ?? time));
        spent += time;
      }
    }
  }
  return { name, bytes, seconds };
}

/** Two races as one row of a table. */
export function joined(first: Race, second: Race): Race {
  return { ...first, seconds: new Map([...first.seconds, ...second.seconds]) };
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
