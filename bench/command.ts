import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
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

export function save(name: string, ...parts: (Uint8Array | string)[]): string {
  const path = scratchFile(name);
  writeFileSync(path, Buffer.concat(parts.map((part) => (typeof part === "string" ? Buffer.from(part) : part))));
  return path;
}

export function schemaFlags({ schema, message }: Workload): string[] {
  return ["-s", save("schema.binpb", schema.toDescriptorSet()), "-m", message];
}

/** A delimited file of the workload's records, so many times over. */
export function delimitedFile({ records }: Workload, times: number): string {
  return save("records.bin", ...new Array<Uint8Array>(times).fill(delimited(records)));
}
