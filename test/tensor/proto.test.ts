import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { create, toBinary } from "@bufbuild/protobuf";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import * as node from "../../src/node/tensor.ts";
import { Schema } from "../../src/schema/schema.ts";
import { decodeProto, encodeProto, inferShapes, isCompatibleType, registerTypes } from "../../src/tensor/index.ts";
import { errorOf } from "../support/errors.ts";
import { folderOf } from "../support/folders.ts";
import { hex } from "../support/wire.ts";
import { listOf } from "./list-of.ts";

const schema = Schema.fromProto(`
  edition = "2023";
  package t;
  enum Suit { option features.enum_type = CLOSED; HEARTS = 3; CLUBS = 0; }
  message M {
    int32 n = 1 [default = -7];
    string s = 2 [default = "none"];
    repeated sint32 r = 3;
    repeated string words = 4;
    M child = 5;
    uint32 plain = 6 [features.field_presence = IMPLICIT];
    repeated Suit suits = 7;
    map<string, int32> counts = 8;
    M group = 9 [features.message_encoding = DELIMITED];
    oneof pick { bool flag = 10; float real = 11; }
    extensions 100 to 199;
  }
  extend M { int64 extra = 100; }
  message Strict { int32 id = 1 [features.field_presence = LEGACY_REQUIRED]; }
  message Lists {
    repeated double a = 1; repeated float b = 2; repeated int64 c = 3; repeated uint64 d = 4; repeated int32 e = 5;
    repeated fixed64 f = 6; repeated fixed32 g = 7; repeated bool h = 8; repeated string i = 9; repeated bytes j = 12;
    repeated uint32 k = 13; repeated sfixed32 l = 15; repeated sint32 m = 17; repeated sint64 n = 18;
    repeated sint64 o = 536870911 [features.repeated_field_encoding = EXPANDED];
  }`);
const M = { descriptorSource: schema, messageType: "t.M" };
const attributes = (fields) => ({ ...M, fieldNames: Object.keys(fields), outputTypes: Object.values(fields) });
const decode = (records, fields, more = {}) => decodeProto({ ...attributes(fields), bytes: records.map(hex), ...more });
const plain = ({ sizes, values }, encoding) => [listOf(sizes), ...values.map((tensor) => listOf(tensor, encoding))];

describe("decodeProto", () => {
  test("pads with defaults, widens, and counts what was written", () => {
    const result = decode(["08 00 12 01 61 1a 02 01 04 30 00", "18 03"], {
      n: "int64",
      s: "string",
      r: "int64",
      plain: "uint64",
    });
    expect(plain(result)).toEqual([
      [1, 1, 2, 1, 0, 0, 1, 0],
      [0n, -7n],
      ["a", "none"],
      [-1n, 2n, -2n, 0n],
      [0n, 0n],
    ]);
    expect(result.values.map(({ shape }) => shape)).toEqual([
      [2, 1],
      [2, 1],
      [2, 2],
      [2, 1],
    ]);
  });

  test("gives messages, groups and map entries as bytes", () => {
    const result = decode(["2a 02 08 01 2a 01 ff 4b 08 02 4c 42 02 10 01 42 00"], {
      child: "string",
      group: "string",
      counts: "string",
    });
    expect(plain(result, "hex")).toEqual([[1, 1, 2], ["0801ff"], ["0802"], ["1001", ""]]);
  });

  test("follows oneofs, closed enums and extensions", () => {
    const fields = { flag: "bool", suits: "int32", "t.extra": "int64" };
    expect(plain(decode(["50 01 5d 00 00 00 00 3a 02 07 00 a0 06 05", "50 02"], fields))).toEqual([
      [0, 1, 1, 1, 0, 0],
      [0, 1],
      [0, 3],
      [5n, 0n],
    ]);
  });

  test.each([
    [[], 1],
    [[2, 3], 6],
    [[2, 0], 0],
  ])("takes the shape %j", (shape, count) => {
    const { sizes, values } = decode(Array(count).fill(""), { r: "int32" }, { shape });
    expect([sizes.shape, values[0].shape, values[0].data.length]).toEqual([[...shape, 1], [...shape, 1], count]);
  });

  test("takes a string tensor, with its shape", () => {
    const [children] = decode(["2a 02 08 01", ""], { child: "string" }).values;
    const [n] = decodeProto({ ...attributes({ n: "int32" }), bytes: children }).values;
    expect([n.shape, listOf(n)]).toEqual([
      [2, 1, 1],
      [1, -7],
    ]);
  });

  test("gives tensors that can be changed one by one", () => {
    const fieldNames = ["plain", "plain", "t.extra", "real"];
    const outputTypes = ["uint32", "uint32", "int64", "float32"];
    for (const record of ["", "30 01"]) {
      const { values } = decodeProto({ ...M, fieldNames, outputTypes, bytes: [hex(record)] });
      values[0].data[0] = 9;
      values[3].data[0] = 9;
      expect(values.map(({ data }) => data[0])).toEqual([9, record ? 1 : 0, 0n, 9]);
    }
  });

  test("cuts and pads to maxCounts", () => {
    const records = ["1a 03 02 04 06 22 01 61 22 01 62", "22 01 63"];
    const result = decode(records, { r: "int32", words: "string", suits: "int32" }, { maxCounts: [2, 1, 2] });
    expect(plain(result)).toEqual([
      [2, 1, 0, 0, 1, 0],
      [1, 2, 0, 0],
      ["a", "c"],
      [3, 3, 3, 3],
    ]);
    expect(result.truncated).toEqual([1, 1, 0]);
  });

  test("cuts and pads rows of any width, however many there are", () => {
    const type = schema.message("t.Lists");
    const kinds = [
      { name: "c", dtype: "int64", fill: -5n, value: (n) => BigInt(n) << 30n },
      { name: "e", dtype: "int32", fill: 0, value: (n) => n },
      { name: "h", dtype: "bool", fill: true, value: (n) => n % 3 === 0 },
    ];
    const cases = fc.record({
      kind: fc.constantFrom(...kinds),
      lengths: fc.array(fc.oneof(fc.nat(3), fc.nat(20), fc.constant(5000)), { minLength: 1, maxLength: 4 }),
      width: fc.oneof(fc.integer({ min: 1, max: 20 }), fc.constantFrom(128, 129, 1024, 1025)),
    });
    const check = ({ kind: { name, dtype, fill, value }, lengths, width }) => {
      const count = Math.ceil(20_000 / Math.max(width, ...lengths));
      const lists = Array.from({ length: count }, (_, row) =>
        Array.from({ length: lengths[row % lengths.length] }, (_, index) => value(row + index)),
      );
      const { sizes, values, truncated } = decodeProto({
        descriptorSource: schema,
        messageType: "t.Lists",
        fieldNames: [name],
        outputTypes: [dtype],
        maxCounts: [width],
        missingValues: [{ value: fill }],
        bytes: lists.map((list) => toBinary(type, create(type, { [name]: list }))),
      });
      const padded = lists.flatMap((list) => Array.from({ length: width }, (_, index) => list[index] ?? fill));
      expect(values[0].data.join()).toBe(padded.map((item) => (dtype === "bool" ? Number(item) : item)).join());
      expect(sizes.data.join()).toBe(lists.map(({ length }) => Math.min(length, width)).join());
      expect(truncated).toEqual([lists.reduce((lost, { length }) => lost + Math.max(length - width, 0), 0)]);
    };
    fc.assert(fc.property(cases, check), { seed: 1, numRuns: 60 });
  });

  test("fills with missingValues", () => {
    const missingValues = [{ value: -1 }, { value: "?" }, { value: Number.NaN }, { value: true }, { value: 0 }];
    const fields = { r: "int64", words: "string", real: "float64", flag: "bool", n: "int32" };
    expect(plain(decode(["18 02 22 00", ""], fields, { missingValues })).slice(1)).toEqual([
      [1n, -1n],
      ["", "?"],
      [Number.NaN, Number.NaN],
      [1, 1],
      [0, 0],
    ]);
    const error = errorOf(() => decode(["18 02", ""], { r: "int32" }, { missingValues: [{ error: true }] }));
    expect(error).toMatchObject({ kind: "data", record: 1, path: "r" });
  });

  test("refuses padding that would blow up, unless it is capped", () => {
    const long = Buffer.concat([hex("1a c0 84 3d"), new Uint8Array(1e6)]);
    const options = { ...attributes({ r: "int32" }), bytes: [long, ...Array(65_535).fill(hex(""))] };
    expect(errorOf(() => decodeProto(options))).toMatchObject({ kind: "limit", path: "r" });
    expect(decodeProto({ ...options, maxCounts: [4] }).truncated).toEqual([1e6 - 4]);
  });

  test("sanitizes, and reads text", () => {
    const fields = { plain: "uint32", child: "string" };
    const wanted = [[0, 1], [0], ["0801120161"]];
    expect(plain(decode(["30 00 2a 03 12 01 61 2a 03 08 81 00"], fields, { sanitize: true }), "hex")).toEqual(wanted);
    const text = { messageFormat: "text", bytes: ['plain: 0 child { s: "a" n: 1 }'] };
    expect(plain(decode([], fields, text), "hex")).toEqual(wanted);
    expect(errorOf(() => decode([], fields, { ...text, bytes: ["", "\n m: 1"] }))).toMatchObject({
      kind: "data",
      record: 1,
      line: 2,
      column: 2,
    });
    const strict = { messageType: "t.Strict", sanitize: true };
    expect(errorOf(() => decode(["08 01", ""], {}, strict))).toMatchObject({ kind: "data", record: 1, path: "id" });
  });

  test("checks framing even with no fields", () => {
    expect(errorOf(() => decode(["", "08"], {}))).toMatchObject({ kind: "data", record: 1 });
  });

  test.each([
    { messageType: "M" },
    { fieldNames: ["pick"] },
    { fieldNames: "n" },
    { outputTypes: [] },
    { outputTypes: ["uint32"] },
    { messageFormat: "json" },
    { sanitize: "no" },
    { shape: [2] },
    { shape: [-1, -1] },
    { bytes: hex("08") },
    { bytes: ["n: 1"] },
    { bytes: [null], sanitize: true },
    { maxCounts: [2] },
    { maxCounts: [] },
    { fieldNames: ["r"], maxCounts: [0] },
    { missingValues: [5] },
    { missingValues: [{ value: 2 ** 31 }] },
    { missingValues: [{ value: 0.5 }] },
    { missingValues: [{ value: "1" }] },
    { fieldNames: ["plain"], outputTypes: ["uint32"], missingValues: [{ error: true }] },
    { descriptorSource: "a.binpb" },
    { descriptorSource: "bytes://€" },
    { descriptorSource: 5 },
  ])("refuses %j before it reads the data", (change) => {
    expect(errorOf(() => decode(["08"], { n: "int32" }, change)).kind).toBe("argument");
  });
});

describe("descriptorSource", () => {
  const setOf = (type) => Schema.fromProto(`syntax = "proto3"; message S { ${type} v = 1; }`).toDescriptorSet();
  const read = (descriptorSource) =>
    node.decodeProto({
      descriptorSource,
      messageType: "S",
      fieldNames: ["v"],
      outputTypes: ["int32"],
      bytes: [hex("08 01")],
    }).values[0].data[0];

  test("is bytes, read afresh when they change", () => {
    const set = setOf("int32");
    expect([read(set), read(`bytes://${Buffer.from(set).toString("latin1")}`)]).toEqual([1, 1]);
    set.set(setOf("sint32"));
    expect(read(set)).toBe(-1);
  });

  test("is a file in Node, read afresh when it changes", () => {
    const path = join(folderOf(), "a b.binpb");
    expect(errorOf(() => read(path))).toMatchObject({ kind: "argument", file: path });
    writeFileSync(path, setOf("int32"));
    expect([path, pathToFileURL(path), pathToFileURL(path).href].map(read)).toEqual([1, 1, 1]);
    writeFileSync(path, setOf("sint32"));
    expect(read(path)).toBe(-1);
  });

  test("is local by default: well-known types, then the latest registered", () => {
    const seconds = { messageType: "google.protobuf.Duration", fieldNames: ["seconds"], outputTypes: ["int64"] };
    expect(plain(decodeProto({ ...seconds, bytes: [hex("08 05")] }))).toEqual([[1], [5n]]);
    expect(errorOf(read).message).toContain("registerTypes");
    registerTypes(setOf("int32"));
    expect([undefined, "", "local://"].map(read)).toEqual([1, 1, 1]);
    registerTypes(Schema.fromDescriptorSet(setOf("sint32")));
    expect(read()).toBe(-1);
  });

  test("joins extensions that were registered apart", () => {
    const host = { "host.proto": 'syntax = "proto2"; message Host { extensions 1 to 9; }' };
    for (const n of [1, 2]) {
      registerTypes(
        Schema.fromProto({
          ...host,
          [`e${n}.proto`]: `syntax = "proto2"; import "host.proto"; extend Host { optional int32 e${n} = ${n}; }`,
        }),
      );
    }
    const options = { messageType: "Host", fieldNames: ["e1", "e2"], outputTypes: ["int32", "int32"] };
    expect(plain(decodeProto({ ...options, bytes: [hex("08 03 10 04")] }))).toEqual([[1, 1], [3], [4]]);
  });
});

test("inferShapes", () => {
  const options = { ...attributes({ n: "int32", r: "int32", words: "string" }), maxCounts: [null, 4, null] };
  expect(inferShapes({ ...options, shape: [null, 2] })).toEqual({
    sizes: [null, 2, 3],
    values: [
      [null, 2, 1],
      [null, 2, 4],
      [null, 2, null],
    ],
  });
  expect(inferShapes({ ...options, shape: null })).toEqual({ sizes: null, values: [null, null, null] });
  expect(errorOf(() => inferShapes({ ...options, shape: [-1] })).kind).toBe("argument");
});

test("isCompatibleType allows TensorFlow's pairs and no others", () => {
  const allowed = (dtype) =>
    Array.from({ length: 20 }, (_, type) => type).filter((type) => isCompatibleType(type, dtype));
  expect(["float32", "float64", "int32", "int64", "uint32", "uint64", "bool", "string", "int8"].map(allowed)).toEqual([
    [2],
    [1, 2],
    [5, 14, 15, 17],
    [3, 5, 15, 16, 17, 18],
    [7, 13],
    [4, 6, 7, 13],
    [8],
    [9, 10, 11, 12],
    [],
  ]);
});

describe("encodeProto", () => {
  const encode = (name, tensor, sizes = [1]) =>
    encodeProto({
      ...M,
      fieldNames: [name],
      sizes: { shape: [sizes.length, 1], data: Int32Array.from(sizes) },
      values: [{ shape: [1, 1], ...tensor }],
    });
  const text = (bytes, end = bytes.length) => ({ dtype: "string", data: bytes, offsets: Int32Array.of(0, end) });

  test("gives back the bytes that protobuf-es wrote", () => {
    const big = (min, max) => fc.tuple(fc.bigInt(min, max), fc.bigInt(0n, 63n)).map(([value, shift]) => value >> shift);
    const [int64, uint64] = [big(-(2n ** 63n), 2n ** 63n - 1n), big(0n, 2n ** 64n - 1n)];
    const uint32 = uint64.map((value) => Number(BigInt.asUintN(32, value)));
    const fields = {
      o: ["int64", int64],
      a: ["float64", fc.double()],
      b: ["float64", fc.float({ noNaN: true })],
      c: ["int64", int64],
      d: ["uint64", uint64],
      e: ["int64", fc.integer()],
      f: ["uint64", uint64],
      g: ["uint64", uint32],
      h: ["bool", fc.boolean()],
      i: ["string", fc.string({ unit: "binary" })],
      j: ["string", fc.uint8Array({ maxLength: 300, size: "max" })],
      k: ["uint32", uint32],
      l: ["int32", fc.integer()],
      m: ["int32", fc.integer()],
      n: ["int64", int64],
    };
    const mapValues = (map) => Object.fromEntries(Object.entries(fields).map(([name, field]) => [name, map(field)]));
    const record = fc.record(mapValues(([, value]) => fc.array(value, { maxLength: 70, size: "medium" })));
    const desc = schema.message("t.Lists");
    const options = { ...attributes(mapValues(([dtype]) => dtype)), messageType: "t.Lists" };
    const property = fc.property(fc.array(record, { maxLength: 4 }), (records) => {
      const bytes = records.map((init) => toBinary(desc, create(desc, init)));
      const encoded = encodeProto({ ...options, ...decodeProto({ ...options, bytes }) });
      expect(encoded.bytes.map((each) => Buffer.from(each).toString("hex"))).toEqual(
        bytes.map((each) => Buffer.from(each).toString("hex")),
      );
    });
    fc.assert(property, { seed: 1, numRuns: 25 });
  });

  test("writes zeros, wraps groups and ignores padding", () => {
    expect(encode("plain", { dtype: "uint32", data: Uint32Array.of(0) })).toEqual({
      shape: [1],
      bytes: [hex("30 00")],
    });
    expect(encode("group", text(hex("08 01"))).bytes).toEqual([hex("4b 08 01 4c")]);
    expect(encode("r", { dtype: "int64", shape: [1, 2], data: BigInt64Array.of(-1n, 2n ** 40n) }).bytes).toEqual([
      hex("1a 01 01"),
    ]);
  });

  test.each([
    ["data", "n", { dtype: "int64", data: BigInt64Array.of(2n ** 31n) }, [1]],
    ["data", "s", text(hex("c3 a9 00 00 00 00 00 00 00 00"), 1), [1]],
    ["argument", "s", text(hex("61"), 2), [1]],
    ["argument", "n", { dtype: "int32", data: [1] }, [1]],
    ["argument", "n", { dtype: "int32", data: Int32Array.of(1, 2) }, [1]],
    ["argument", "n", { dtype: "int32", data: Int32Array.of(1) }, [2]],
    ["argument", "n", { dtype: "int32", data: Int32Array.of(1) }, [-1]],
    ["argument", "n", { dtype: "int32", data: Int32Array.of(1) }, [1, 1]],
  ])("gives a %s error for bad %s (%#)", (kind, path, tensor, sizes) => {
    expect(errorOf(() => encode(path, tensor, sizes))).toMatchObject({ kind, path });
  });
});
