/** Callers' mistakes that could pass for data: each is an argument error, in every call that takes records. */
import { describe, expect, test } from "vitest";
import { compile } from "../../src/decoder/compile.ts";
import { decodeProto, encodeProto, inferShapes, parseExample, parseSequenceExample } from "../../src/tensor/index.ts";
import { errorOf } from "../support/errors.ts";
import { int, join } from "../support/wire.ts";
import { proto3 } from "./support/examples.ts";

const schema = proto3("message M { int32 id = 7; string text = 8; map<string, int32> map = 9; }");
const decoder = compile({ schema, message: "M", fields: ["id"], onError: "skip" });
const selection = { descriptorSource: schema, messageType: "M", fieldNames: ["id"] };
const attributes = { ...selection, outputTypes: ["int32"] } as const;
const features = { a: { dtype: "int64" } } as const;
const tensor = { dtype: "int32", shape: [1, 1], data: Int32Array.of(1) } as const;

function detached<T extends ArrayBufferView>(array: T): T {
  structuredClone(array.buffer, { transfer: [array.buffer as ArrayBuffer] });
  return array;
}

function expectRefusal(call: () => unknown, reason: string) {
  expect(errorOf(call)).toMatchObject({ kind: "argument", reason: expect.stringContaining(reason) });
}

describe.each([
  ["decode", (bytes) => decoder.decode(bytes)],
  ["decodePart", (bytes) => decoder.decodePart(bytes)],
  ["decodeProto", (bytes) => decodeProto({ ...attributes, bytes })],
  ["decodeProto with sanitize", (bytes) => decodeProto({ ...attributes, bytes, sanitize: true })],
  ["parseExample", (bytes) => parseExample({ bytes, features })],
  ["parseSequenceExample", (bytes) => parseSequenceExample({ bytes, context: features })],
])("%s", (name, call) => {
  const data = new Uint8Array(0);
  const zero = () => Int32Array.of(0);

  test.each([
    ["record", [join(int(7, 1)), detached(join(int(7, 2)))]],
    ["data", { data: detached(join(int(7, 2))), offsets: Int32Array.of(0, 0) }],
    ["offsets", { data, offsets: detached(Int32Array.of(0, 0)) }],
    ["starts", { data, starts: detached(zero()), ends: zero() }],
    ["ends", { data, starts: zero(), ends: detached(zero()) }],
  ])("refuses detached %s", (_, bytes) => expectRefusal(() => call(bytes), "detached"));

  // Sanitizing takes each record before any is decoded.
  test.skipIf(name.includes("sanitize"))("refuses to be called from a getter of other records", () => {
    const records = [join(int(7, 1)), join(int(7, 2))];
    const get = () => {
      expectRefusal(() => call([join(int(7, 9))]), "getter");
      return join(int(7, 3));
    };
    Object.defineProperty(records, 2, { get });
    expect([...(decoder.decode(records).column("id").values ?? [])]).toEqual([1, 2, 3]);
  });
});

test("tensors, defaults and descriptors may not be detached either", () => {
  const gone = detached(Uint8Array.of(1));
  const text = { ...selection, fieldNames: ["text"] };
  const strings = { dtype: "string", shape: [1, 1], data: gone, offsets: Int32Array.of(0, 0) } as const;
  for (const call of [
    () => encodeProto({ ...text, sizes: tensor, values: [strings] }),
    () => encodeProto({ ...selection, sizes: { shape: [0, 1], data: detached(Int32Array.of(1)) }, values: [tensor] }),
    () => decodeProto({ ...text, bytes: [], outputTypes: ["string"], missingValues: [{ value: gone }] }),
    () => decodeProto({ ...attributes, bytes: [], descriptorSource: gone }),
    () => parseExample({ bytes: [], features: { a: { dtype: "string", shape: [], defaultValue: gone } } }),
  ]) {
    expectRefusal(call, "detached");
  }
});

test.each([
  ["compile", (more) => compile({ schema, message: "M", ...more })],
  ["decodePart", (more) => decoder.decodePart([], more)],
  ["decodeProto", (more) => decodeProto({ ...attributes, bytes: [], ...more })],
  ["encodeProto", (more) => encodeProto({ ...selection, sizes: tensor, values: [tensor], ...more })],
  ["inferShapes", (more) => inferShapes({ ...attributes, shape: null, ...more })],
  ["parseExample", (more) => parseExample({ bytes: [], features, ...more })],
  ["parseSequenceExample", (more) => parseSequenceExample({ bytes: [], context: features, ...more })],
  ['The feature "a"', (more) => parseExample({ bytes: [], features: { a: { dtype: "int64", ...more } } })],
])("%s refuses a misspelt option", (name, call) => {
  call({});
  expectRefusal(() => call({ sanitise: true }), `${name} has no option "sanitise"`);
});

test.each([{ start: -1 }, { start: 0.5 }, { maxBytes: Number.NaN }])("decodePart refuses %o", (options) => {
  expectRefusal(() => decoder.decodePart([], options), "must be");
});
