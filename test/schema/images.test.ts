import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { MAX_SCHEMA_BYTES } from "../../src/limits.ts";
import { loadSchema } from "../../src/node/load-schema.ts";
import { Schema } from "../../src/schema/schema.ts";
import { errorOf } from "../support/errors.ts";
import { folderOf } from "../support/folders.ts";
import { zstdFrame } from "../support/frames.ts";
import { filesOf, HARD_FILES, namesOf, protoc, shapeOf } from "./protoc.ts";

// Both were written by buf 1.66 with --exclude-imports and --exclude-source-info, from the file below with a custom option.
const JSON_IMAGE =
  '{"file":[{"name":"a.proto","package":"shop","dependency":["rules.proto"],"messageType":[{"name":"Order","field":[{"name":"id","number":1,"label":"LABEL_REPEATED","type":"TYPE_INT64","jsonName":"id","options":{"packed":false,"[min]":1}},{"name":"note","number":2,"label":"LABEL_OPTIONAL","type":"TYPE_STRING","oneofIndex":0,"jsonName":"note","proto3Optional":true}],"oneofDecl":[{"name":"_note"}]}],"syntax":"proto3","bufExtension":{"isImport":false,"isSyntaxUnspecified":false}}]}';
const ZSTD_IMAGE = Buffer.from(
  "KLUv/QQAiQMACm8KB2EucHJvdG8SBHNob3AaC3J1bGVzLnByb3RvIkEKBU9yZGVyEhYKAmlkGAEgAygDQgbAuAIBEABSAmlkEhcKBG5vdGUYAiABKAlIAFIEbm90ZYgBAUIHCgVfbm90ZWIGcHJvdG8z0vYDBAgAGADFbNpv",
  "base64",
);
const ORDER = Schema.fromProto(
  'syntax = "proto3"; package shop; message Order { repeated int64 id = 1 [packed = false]; optional string note = 2; }',
);

const json = (text = JSON_IMAGE) => Buffer.from(text);

test.each([
  ["JSON", json(), true],
  ["JSON as an editor saves it", json(`\ufeff\r\n${JSON.stringify(JSON.parse(JSON_IMAGE), null, 2)}`), true],
  ["JSON after a line feed", json(`\n${JSON_IMAGE}`), true],
  ["JSON with declared names", json(JSON_IMAGE.replace("messageType", "message_type")), true],
  ["gzipped JSON", gzipSync(json()), true],
  ["zstd", ZSTD_IMAGE, false],
  ["JSON under zstd", zstdFrame(json()), false],
])("a buf image loads as %s", async (_, bytes, isPortable) => {
  const schemas = [loadSchema(join(folderOf({ image: bytes }), "image")), await Schema.loadDescriptorSet(bytes)];
  if (isPortable) schemas.push(Schema.fromDescriptorSet(bytes));
  else expect(errorOf(() => Schema.fromDescriptorSet(bytes)).message).toMatch(/zstd.*loadDescriptorSet/);
  for (const schema of schemas) expect(shapeOf(schema, "shop.Order")).toBe(shapeOf(ORDER, "shop.Order"));
});

test("awkward files are read the same from JSON", () => {
  const set = protoc(HARD_FILES, "--include_source_info");
  const binary = Schema.fromDescriptorSet(set);
  const text = Schema.fromDescriptorSet(json(JSON.stringify({ file: Object.values(filesOf(set, binary)) }, asText)));
  expect(namesOf(text)).toEqual(namesOf(binary));
  for (const name of namesOf(binary)) expect(shapeOf(text, name)).toBe(shapeOf(binary, name));
});

/** `filesOf` makes numbers of the defaults of floats. */
function asText(key, value) {
  return key === "defaultValue" ? String(value).replace("Infinity", "inf").replace("NaN", "nan") : value;
}

test.each([
  ["cut short", json().subarray(0, -5), /not a descriptor set, or it is damaged/],
  ["of records", json('{"id": 1}'), /holds no file/],
  ["with an unknown type", json(JSON_IMAGE.replace("TYPE_INT64", "TYPE_INT128")), /TYPE_INT128/],
  ["without a name", json('{"file": [{}]}'), /has no name/],
  [
    "nested without end",
    json(`{"file":[{"messageType":[${'{"nestedType":['.repeat(1e4)}${"]}".repeat(1e4)}]}]}`),
    /too deeply/,
  ],
  ["under zstd and cut short", ZSTD_IMAGE.subarray(0, -5), /damaged/],
])("an image %s is refused", async (_, bytes, message) => {
  await expect(Schema.loadDescriptorSet(bytes)).rejects.toMatchObject({
    kind: "schema",
    message: expect.stringMatching(message),
  });
});

test.each([
  ["declarations", 2 ** 20],
  ["objects and lists", MAX_SCHEMA_BYTES / 8],
])("JSON with too many %s is refused", (what, count) => {
  const error = errorOf(() => Schema.fromDescriptorSet(json(`{"file":[${"{},".repeat(count)}{}]}`)));
  expect(error).toMatchObject({ kind: "limit", message: expect.stringContaining(what) });
});
