import { execFileSync, spawnSync } from "node:child_process";
import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tableDigest } from "./digest.ts";
import { type Contender, scratchFile } from "./measure.ts";
import { delimited, type Workload } from "./workloads/workload.ts";

const BIN = (JSON.parse(readFileSync("package.json", "utf8")) as { bin: { wirecol: string } }).bin.wirecol;

/** Node reads extra certificates as it starts, which would pad the empty script that start-up is held against. */
const { NODE_EXTRA_CA_CERTS: _, ...env } = process.env;

export function node(args: readonly string[]): string {
  return execFileSync(process.execPath, args, { env, encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 30 });
}

export function command(...args: string[]): string {
  return node([BIN, ...args]);
}

export function save(name: string, content: Uint8Array | string = ""): string {
  const path = scratchFile(name);
  writeFileSync(path, content);
  return path;
}

export function schemaFlags({ name, schema, message }: Workload): string[] {
  return ["-s", save(`${name}.binpb`, schema.toDescriptorSet()), "-m", message];
}

/** Node 20 cannot write zstd, so its rows need the `zstd` command. */
export const hasZstd = spawnSync("zstd", ["--version"]).status === 0;

export function zstd(input: Uint8Array): Uint8Array {
  return execFileSync("zstd", { input, maxBuffer: 2 ** 30 });
}

/** A large input repeats this many bytes of records, which is far beyond the reach of a compressor's window. */
export const DISTINCT_BYTES = 43_000_000;

export function repeatedFile(name: string, content: Uint8Array, times: number): string {
  const path = save(name);
  for (let copy = 0; copy < times; copy++) appendFileSync(path, content);
  return path;
}

/** A delimited file of the workload's records, repeated to about `bytes` if that is given. */
export function delimitedFile({ records }: Workload, bytes?: number): string {
  const content = delimited(records());
  return repeatedFile("records.bin", content, bytes ? Math.round(bytes / content.length) : 1);
}

/** Runs `wirecol convert` into a new file, and gives the seconds that the whole process took. */
function timeConvert(args: readonly string[], output: string): number {
  rmSync(output, { force: true });
  const start = performance.now();
  command("convert", ...args, "-o", output);
  return (performance.now() - start) / 1000;
}

/** `wirecol convert` as a contender. It runs once now, and leaves its output. */
export function converting(
  name: string,
  args: readonly string[],
  output: string,
  digest: (output: string) => number,
): Contender {
  const seconds = (): number => timeConvert(args, output);
  const checkedSeconds = seconds();
  return { name, digest: digest(output), checkedSeconds, seconds };
}

/** For an input that repeats `sample`. The digest is of the sample's output, since the whole would take long to read back. */
export function convertingLikeSample(
  name: string,
  sample: string,
  input: string,
  flags: readonly string[],
  output: string,
): Contender {
  const { digest } = converting(name, [sample, ...flags], output, tableDigest);
  return { name, digest, seconds: () => timeConvert([input, ...flags], output) };
}

export function sizeRatio(ours: number, theirs: number): Record<string, string> {
  return { "Ratio of file sizes": (ours / theirs).toFixed(2) };
}
