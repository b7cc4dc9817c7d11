import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { fromBinary, type JsonValue, toBinary, toJson } from "@bufbuild/protobuf";
import { FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";
import { type MessageModel, modelOf } from "../../src/schema/model.ts";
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

/** A descriptor set with only these of its files. */
export function onlyFiles(set: Uint8Array, ...names: string[]): Uint8Array {
  const parsed = fromBinary(FileDescriptorSetSchema, set);
  parsed.file = parsed.file.filter(({ name }) => names.includes(name));
  return toBinary(FileDescriptorSetSchema, parsed);
}

/** How a message and all the types that it holds are read, with or without their extensions. */
export function shapeOf(schema: Schema, name: string, withExtensions = true): string {
  const types = new Set<MessageModel>([modelOf(withExtensions ? schema : null, schema.message(`.${name}`))]);
  const shapes = [];
  for (const { typeName, fields } of types) {
    for (const { message } of fields) if (message) types.add(message);
    const facts = fields.map((field) => ({
      ...field,
      desc: undefined,
      oneof: field.oneof?.name,
      message: field.message?.typeName,
    }));
    shapes.push([typeName, facts]);
  }
  return JSON.stringify(shapes);
}

export function namesOf(schema: Schema): string[] {
  return schema
    .messages()
    .map(({ typeName }) => typeName)
    .sort();
}
