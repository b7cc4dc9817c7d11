/** A descriptor set in ProtoJSON, as `buf build -o image.json` writes it. */
import { type DescMessage, fromJson, type JsonValue } from "@bufbuild/protobuf";
import { type FileDescriptorProto, FileDescriptorSetSchema, SourceCodeInfoSchema } from "@bufbuild/protobuf/wkt";
import { WirecolError } from "../errors.ts";
import { MAX_DEPTH, MAX_SCHEMA_DECLARATIONS } from "../limits.ts";
import { wellKnownOptions } from "./well-known.ts";

/** Parsing allocates each object and list before it can be counted. Comments take three for each place in the source. */
const MAX_CONTAINERS = 4 * MAX_SCHEMA_DECLARATIONS;
const [OPEN_BRACE, OPEN_BRACKET] = [0x7b, 0x5b];

export function startsJsonObject(bytes: Uint8Array): boolean {
  return /^\s*\{\s*["}]/.test(new TextDecoder().decode(bytes.subarray(0, 1024)));
}

/** `count` is called for each value that is kept in a list. */
export function readJsonFiles(bytes: Uint8Array, count: () => void, path: string | undefined): FileDescriptorProto[] {
  let containers = 0;
  for (let at = 0; at < bytes.length; at++) if (bytes[at] === OPEN_BRACE || bytes[at] === OPEN_BRACKET) containers++;
  if (containers > MAX_CONTAINERS) {
    const reason = `The schema's JSON has more than the limit of ${MAX_CONTAINERS} objects and lists.`;
    throw new WirecolError("limit", reason, { file: path });
  }
  const registry = wellKnownOptions();

  // protobuf-es can ignore unknown keys itself, but then also a type or an edition that it does not know.
  function keepKnown(json: JsonValue, type: DescMessage, depth: number): void {
    if (json === null || typeof json !== "object" || Array.isArray(json)) return;
    if (depth > MAX_DEPTH) throw new Error("it nests too deeply");
    for (const [key, value] of Object.entries(json)) {
      const field = key.startsWith("[")
        ? registry.getExtension(key.slice(1, -1))
        : type.fields.find(({ name, jsonName }) => key === jsonName || key === name);
      if (!field || field.message === SourceCodeInfoSchema) {
        delete json[key];
        continue;
      }
      for (const item of [value].flat()) {
        if (item !== value) count();
        if (field.message) keepKnown(item as JsonValue, field.message, depth + 1);
      }
    }
  }

  const json: JsonValue = JSON.parse(new TextDecoder().decode(bytes));
  keepKnown(json, FileDescriptorSetSchema, 0);
  return fromJson(FileDescriptorSetSchema, json, { registry }).file;
}
