import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { fromBinary, type JsonValue, toJson } from "@bufbuild/protobuf";
import { FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";
import type { Schema } from "../../src/schema/schema.ts";
import { folderOf } from "../support/folders.ts";

const here = dirname(fileURLToPath(import.meta.url));
export const PROTOC_PACKAGE = join(here, "../../node_modules/protoc");

// Starting the program itself saves a Node process for each of many calls.
const assets = JSON.parse(readFileSync(join(PROTOC_PACKAGE, "assets.json"), "utf8"));
const { executable } = assets.find((asset) => asset.arch === process.arch && asset.platform === process.platform);
const BINARY = join(PROTOC_PACKAGE, "bin", executable);

/** The .proto files in a folder and below it, by their import names. */
export function protosIn(folder: string): Record<string, string> {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".proto"));
  return Object.fromEntries(
    names.sort().map((name) => [name.replaceAll("\\", "/"), readFileSync(join(folder, name), "utf8")]),
  );
}

export const HARD_FILES = protosIn(join(here, "protos"));

/** protoc's descriptor set for these files; undefined if it refuses them. */
export function protoc(files: Record<string, string>, ...flags: string[]): Uint8Array | undefined {
  const cwd = folderOf(files);
  const { status, error } = spawnSync(
    BINARY,
    ["-I.", `-I${join(PROTOC_PACKAGE, "include")}`, "-oout", ...flags, ...Object.keys(files)],
    { cwd },
  );
  if (error) throw error;
  return status === 0 ? readFileSync(join(cwd, "out")) : undefined;
}

/** A set's files by name as JSON, with custom options decoded and the digits of float defaults made alike. */
export function filesOf(set: Uint8Array, schema: Schema): Record<string, JsonValue> {
  const json = toJson(FileDescriptorSetSchema, fromBinary(FileDescriptorSetSchema, set), { registry: schema.registry });
  const { file } = JSON.parse(JSON.stringify(json), (_, value) => {
    if (!/^TYPE_(FLOAT|DOUBLE)$/.test(value?.type) || !value.defaultValue) return value;
    const number = Number(value.defaultValue.replace("inf", "Infinity"));
    return { ...value, defaultValue: value.type === "TYPE_FLOAT" ? Math.fround(number) : number };
  });
  // protoc leaves the syntax out for proto2.
  return Object.fromEntries(file.map((proto) => [proto.name, { syntax: "proto2", ...proto }]));
}

export function namesOf(schema: Schema): string[] {
  return schema
    .messages()
    .map(({ typeName }) => typeName)
    .sort();
}
