import { existsSync, readdirSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { create, createFileRegistry, fromBinary, ScalarType, toBinary } from "@bufbuild/protobuf";
import { ApiSchema, FileDescriptorSetSchema, file_google_protobuf_java_features } from "@bufbuild/protobuf/wkt";
import { describe, expect, test } from "vitest";
import { MAX_SCHEMA_BYTES } from "../../src/limits.ts";
import { declaredDefault, mapEntryOf, validatesUtf8 } from "../../src/schema/fields.ts";
import { Schema } from "../../src/schema/schema.ts";
import { errorOf } from "../support/errors.ts";
import { HARD_FILES, namesOf, protoc } from "./protoc.ts";

const SHOP = {
  "money.proto": 'syntax = "proto3"; package shop; message Money { int64 cents = 1; }',
  "order.proto": `syntax = "proto3"; package shop; import "money.proto"; import "google/protobuf/timestamp.proto";
    /* An order. */ message Order { Money total = 1; google.protobuf.Timestamp at = 2; map<string, int32> n = 3; }`,
};
const SHOP_NAMES = ["google.protobuf.Timestamp", "shop.Money", "shop.Order"];

const setOf = (...file) => toBinary(FileDescriptorSetSchema, create(FileDescriptorSetSchema, { file }));
const filesIn = (set) => fromBinary(FileDescriptorSetSchema, set).file;
const fieldOf = (message, name) => message.fields.find((field) => field.name === name);

describe("descriptor sets", () => {
  test.each([
    ["without the well-known files", (set) => set],
    ["with them", () => protoc(SHOP, "--include_imports")],
    ["out of order", (set) => setOf(...filesIn(set).reverse())],
    ["in an ArrayBuffer", (set) => new Uint8Array(set).buffer],
    ["gzipped", (set) => gzipSync(set)],
    ["in two gzip members", (set) => Buffer.concat([gzipSync(set.subarray(0, 50)), gzipSync(set.subarray(50))])],
    [
      "one for each file",
      (set) =>
        filesIn(set)
          .reverse()
          .map((file) => setOf(file)),
    ],
    ["twice, once with comments", (set) => [set, protoc(SHOP, "--include_imports", "--include_source_info")]],
    ["joined by cat", (set) => Buffer.concat([set, set])],
  ])("%s", (_, change) => expect(namesOf(Schema.fromDescriptorSet(change(protoc(SHOP))))).toEqual(SHOP_NAMES));

  test("a schema survives being written and read, and the bytes can then be reused", () => {
    const written = Schema.fromProto(HARD_FILES).toDescriptorSet();
    const input = Buffer.from(written);
    const schema = Schema.fromDescriptorSet(input);
    input.fill(0);
    expect(schema.toDescriptorSet()).toEqual(written);
  });

  test("protoc's set for awkward files loads", () => {
    expect(namesOf(Schema.fromDescriptorSet(protoc(HARD_FILES)))).toEqual(namesOf(Schema.fromProto(HARD_FILES)));
  });

  test("relative type names and missing JSON names are completed", () => {
    const field = [{ name: "next_one", number: 1, typeName: "M" }];
    const schema = Schema.fromDescriptorSet(
      setOf({ name: "a.proto", package: "a", messageType: [{ name: "M", field }] }),
    );
    expect(schema.message("M").fields[0]).toMatchObject({ jsonName: "nextOne", message: { typeName: "a.M" } });
  });

  const withField = (field) =>
    setOf({ name: "a.proto", messageType: [{ name: "M", field: [{ name: "a", number: 1, type: 5, ...field }] }] });
  const flipped = (bytes, at) => bytes.map((byte, i) => (i === bytes.length + at ? byte ^ 1 : byte));

  test.each([
    ["empty", () => new Uint8Array(), /holds no file/],
    ["text", () => Buffer.from(SHOP["money.proto"]), /not a descriptor set/],
    ["cut short", (set) => set.subarray(0, -3), /is truncated/],
    [
      "a wrong wire type",
      () => Buffer.from("0a070a016172020800", "hex"),
      /edition \(field 14\) as enum, but the data has wire type LEN/,
    ],
    ["gzip cut short", (set) => gzipSync(set).subarray(0, -4), /damaged/],
    ["gzip with a wrong checksum", (set) => flipped(gzipSync(set), -6), /incorrect data check/],
    [
      "two files of one name",
      (set) => [set, protoc({ "money.proto": SHOP["money.proto"].replace("1", "2") })],
      /differs/,
    ],
    ["an unknown type", () => withField({ type: 11, label: 3, typeName: ".N" }), /Unknown type ".N"/],
    ["no such type number", () => withField({ type: 40 }), /no valid type/],
    ["no such oneof", () => withField({ oneofIndex: 0 }), /oneof/],
    ["a bad default", () => withField({ defaultValue: "x" }), /default/],
    ["a name that is not one", () => withField({ name: "a\x1b[0m" }), /"a\\u001b\[0m" is not a valid name/],
    ["a future edition", () => setOf({ name: "a.proto", syntax: "editions", edition: 1500 }), /edition/],
  ])("%s", (_, change, message) => {
    const input = change(protoc(SHOP));
    expect(errorOf(() => Schema.fromDescriptorSet(input))).toMatchObject({
      kind: "schema",
      message: expect.stringMatching(message),
    });
  });

  test("a small gzip of too much is refused", () => {
    const bomb = Buffer.concat(Array(65).fill(gzipSync(new Uint8Array(MAX_SCHEMA_BYTES / 64))));
    expect(errorOf(() => Schema.fromDescriptorSet(bomb)).kind).toBe("limit");
  });

  test("millions of empty declarations are refused", () => {
    const set = Buffer.concat([Buffer.from("0a80808002", "hex"), Buffer.alloc(2 ** 22, "2200", "hex")]);
    expect(errorOf(() => Schema.fromDescriptorSet(set)).message).toMatch(/declarations/);
  });

  const corpus = new URL("../../../shared/corpus/", import.meta.url);
  test.skipIf(!existsSync(corpus))("real ones give the types that protobuf-es finds", () => {
    const paths = readdirSync(corpus, { recursive: true, encoding: "utf8" }).filter((name) =>
      name.endsWith("schema.binpb"),
    );
    expect(paths).not.toHaveLength(0);
    for (const path of paths) {
      const set = readFileSync(new URL(path, corpus));
      const types = [...createFileRegistry(fromBinary(FileDescriptorSetSchema, set))].filter(
        ({ kind }) => kind === "message",
      );
      expect(namesOf(Schema.fromDescriptorSet(set))).toEqual(types.map(({ typeName }) => typeName).sort());
    }
  });
});

test("protobuf-es descriptors bring their imports", () => {
  const schema = Schema.fromDescriptors(ApiSchema, file_google_protobuf_java_features);
  expect(namesOf(schema)).toEqual(expect.arrayContaining(["google.protobuf.Any", "google.protobuf.FeatureSet"]));
  expect(schema.extensionsOf(schema.message("FeatureSet")).map(({ typeName }) => typeName)).toEqual(["pb.java"]);
});

test.each([
  () => Schema.fromProto({}),
  () => Schema.fromProto(Buffer.from("message M {}")),
  () => Schema.fromProto(undefined),
  () => Schema.fromDescriptorSet("schema.binpb"),
  () => Schema.fromDescriptors({}),
])("the wrong kind of argument is named: %s", (action) => expect(errorOf(action).kind).toBe("argument"));

describe("message names", () => {
  const schema = Schema.fromProto({
    "a.proto": 'package a; import "google/protobuf/struct.proto"; message Value {} message Duration {} message Twin {}',
    "b.proto": "package b; message Outer { message Twin {} }",
  });

  test.each([
    ["a.Twin", "a.Twin"],
    [".a.Twin", "a.Twin"],
    ["Outer.Twin", "b.Outer.Twin"],
    ["Value", "a.Value"],
    ["Duration", "a.Duration"],
    ["Timestamp", "google.protobuf.Timestamp"],
    ["google.protobuf.Duration", "google.protobuf.Duration"],
  ])("%s is %s", (name, full) => expect(schema.message(name).typeName).toBe(full));

  test("well-known types are listed only when imported", () => {
    expect(namesOf(schema)).toContain("google.protobuf.Struct");
    expect(namesOf(schema)).not.toContain("google.protobuf.Timestamp");
  });

  test("an ambiguous or unknown one lists candidates", () => {
    expect(errorOf(() => schema.message("Twin")).message).toMatch(/a.Twin, b.Outer.Twin/);
    expect(errorOf(() => schema.message("outr"))).toMatchObject({
      kind: "argument",
      message: expect.stringMatching(/Nearest: b.Outer,/),
    });
  });
});

describe("fields", () => {
  const schema = Schema.fromProto(HARD_FILES);

  test("declared defaults are exact", () => {
    const defaults = Object.fromEntries(
      schema.message("Defaults").fields.map((field) => [field.name, declaredDefault(field)]),
    );
    expect(defaults).toMatchObject({
      min: -(2n ** 63n),
      max: 2n ** 64n - 1n,
      odd: 9007199254740993n,
      octal: -15,
      tenth: Math.fround(0.1),
      too_big: Infinity,
      down: -Infinity,
      not_a_number: Number.NaN,
      negative_zero: -0,
      yes: true,
      empty: "",
      level: -1,
      marked: "\ufeffa",
      raw: new Uint8Array([0, 1, 255, 254, 7, 7, 8, 12, 10, 13, 9, 11, 92, 34, 39, 0xc3, 0xa9, 0o123, 52]),
    });
    expect(declaredDefault(schema.message("hard.Base").fields[0])).toBeUndefined();
  });

  test("extensions come by number", () => {
    expect(schema.extensionsOf(schema.message("Groups")).map(({ number }) => number)).toEqual([100, 101, 536870911]);
  });

  test("a map's entry has its key and value, with the map's rule for UTF-8", () => {
    const features = schema.message("Features");
    const checked = mapEntryOf(fieldOf(features, "checked"));
    expect(checked.typeName).toBe("hard.e2023.Features.CheckedEntry");
    expect(checked.fields[0]).toMatchObject({ name: "key", number: 1, fieldKind: "scalar", scalar: ScalarType.STRING });
    expect(checked.fields[1].message).toBe(features);
    expect(checked.fields.map(validatesUtf8)).toEqual([true, false]);
    expect(mapEntryOf(fieldOf(features, "unchecked")).fields.map(validatesUtf8)).toEqual([false, false]);
  });

  test("UTF-8 is demanded by the file that declares the field", () => {
    expect(validatesUtf8(fieldOf(schema.message("Defaults"), "text"))).toBe(false);
    expect(validatesUtf8(fieldOf(schema.message("Features"), "view"))).toBe(false);
    expect(validatesUtf8(fieldOf(schema.message("Optionals"), "b"))).toBe(true);
    expect(validatesUtf8(schema.registry.getExtension("hard.e2023.more"))).toBe(true);
  });
});
