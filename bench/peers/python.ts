import { type ChildProcessWithoutNullStreams, execFileSync, spawn } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { type Contender, scratchFile } from "../measure.ts";
import { delimited, FIELD_1, type Workload } from "../workloads/workload.ts";

const INSTALLED = ".cache/peers/bin/python";
const PYTHON = process.env.WIRECOL_PYTHON ?? (existsSync(INSTALLED) ? INSTALLED : undefined);
/**
 * glibc would hand each batch's memory back to the system, or not, by what ran before. The page faults make upb up to
 * three times as slow.
 */
const KEEP_MEMORY = { MALLOC_TRIM_THRESHOLD_: String(2 ** 30), MALLOC_MMAP_THRESHOLD_: String(2 ** 25) };

let peer: { process: ChildProcessWithoutNullStreams; answers: AsyncIterator<string>; errors: string[] } | undefined;

export const hasPython = PYTHON !== undefined;

/** One process stays up for the whole run, so that its timings alternate with ours. */
async function ask(request: object): Promise<number> {
  if (!peer) {
    const child = spawn(PYTHON as string, ["bench/peers/peer.py"], { env: { ...process.env, ...KEEP_MEMORY } });
    const errors: string[] = [];
    child.stderr.on("data", (text: Buffer) => errors.push(String(text)));
    peer = { process: child, answers: createInterface(child.stdout)[Symbol.asyncIterator](), errors };
  }
  peer.process.stdin.write(`${JSON.stringify(request)}\n`);
  const { done, value } = await peer.answers.next();
  if (done) throw new Error(`The Python peer stopped:\n${peer.errors.join("")}`);
  return Number(value);
}

/** Makes the peer ready for a task, in place of the one before. Gives no contender where there is no Python. */
export async function pythonPeer(
  name: string,
  task: object,
  { schema, message }: Workload,
  batches: readonly (readonly Uint8Array[])[],
): Promise<Contender[]> {
  if (!hasPython) return [];
  const wrappers = batches.map((records) => delimited(records, FIELD_1));
  const files = { schema: scratchFile("schema.binpb"), batches: scratchFile("batches.bin") };
  writeFileSync(files.schema, schema.toDescriptorSet());
  writeFileSync(files.batches, Buffer.concat(wrappers));
  const digest = await ask({ ...task, ...files, message, sizes: wrappers.map(({ length }) => length) });
  return [{ name, digest, seconds: () => ask({ do: "time" }) }];
}

/** A script as a contender, timed as a whole process. It runs once now. There is none where there is no Python. */
export function pythonScript(name: string, args: readonly string[], digest: () => number): Contender[] {
  if (!hasPython) return [];
  const seconds = (): number => {
    const start = performance.now();
    execFileSync(PYTHON as string, args, { env: { ...process.env, ...KEEP_MEMORY } });
    return (performance.now() - start) / 1000;
  };
  const checkedSeconds = seconds();
  return [{ name, digest: digest(), checkedSeconds, seconds }];
}

export function stopPython(): void {
  peer?.process.stdin.end();
}
