import { execFileSync } from "node:child_process";
import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { scratchFile } from "./measure.ts";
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

export function schemaFlags({ schema, message }: Workload): string[] {
  return ["-s", save("schema.binpb", schema.toDescriptorSet()), "-m", message];
}

/** A delimited file of the workload's records, so many times over. */
export function delimitedFile({ records }: Workload, times: number): string {
  const [path, bytes] = [save("records.bin"), delimited(records)];
  for (let copy = 0; copy < times; copy++) appendFileSync(path, bytes);
  return path;
}

/** Runs `wirecol convert` into a new file, and gives the seconds that the whole process took. */
export function timeConvert(args: readonly string[], output: string): number {
  rmSync(output, { force: true });
  const start = performance.now();
  command("convert", ...args, "-o", output);
  return (performance.now() - start) / 1000;
}
