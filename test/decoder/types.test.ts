/** The type mapping of docs/types.md, by example. */
import { describe, expect, test } from "vitest";
import { childFields, type Field } from "../../src/columns/types.ts";
import { compile } from "../../src/decoder/compile.ts";
import { csv } from "../../src/formats/text/csv.ts";
import { jsonl } from "../../src/formats/text/jsonl.ts";
import { decodeStream } from "../../src/pipeline/decode-stream.ts";
import { textToBinary } from "../../src/reflect/text-format.ts";
import { modelOf } from "../../src/schema/model.ts";
import { Schema } from "../../src/schema/schema.ts";
import { write } from "../formats/text.ts";
import { errorOf } from "../support/errors.ts";
import { collect, times } from "../support/lists.ts";
import { group, hex, int, join, len } from "../support/wire.ts";
import { decode, proto2, proto3, valuesAt } from "./support/examples.ts";

const json = async (batch, schema?) => (await write(jsonl, batch, { schema })).lines.map((line) => JSON.parse(line));
const MAX_64 = "ffffffffffffffffff01";

test.each([
  ["int32", Int32Array, "08 8080808008", -(2 ** 31)],
  ["uint32", Uint32Array, "08 ffffffff0f", 2 ** 32 - 1],
  ["sint32", Int32Array, "08 ffffffff0f", -(2 ** 31)],
  ["fixed32", Uint32Array, "0d ffffffff", 2 ** 32 - 1],
  ["sfixed32", Int32Array, "0d feffffff", -2],
  ["int64", BigInt64Array, `08 ${MAX_64}`, -1n],
  ["uint64", BigUint64Array, `08 ${MAX_64}`, 2n ** 64n - 1n],
  ["sint64", BigInt64Array, `08 ${MAX_64}`, -(2n ** 63n)],
  ["fixed64", BigUint64Array, "09 ffffffffffffffff", 2n ** 64n - 1n],
  ["sfixed64", BigInt64Array, "09 feffffffffffffff", -2n],
  ["float", Float32Array, "0d cdcccc3d", 0.1],
  ["double", Float64Array, "09 0000000000000080", -0],
])("%s keeps its width and sign, and is zero when absent", (type, array, bytes, value) => {
  const { values, validity } = decode(proto3(`message M { ${type} a = 1; }`), {}, bytes, "").column("a");
  const wanted = new array(2);
  wanted[0] = value;
  expect([values, validity]).toEqual([wanted, null]);
});

test("bools are a bitmap, and any varint but 0 is true", () => {
  const batch = decode(proto3("message M { bool a = 1; }"), {}, "0801", "088000", "", "08 8080808010");
  expect(batch.column("a").values).toEqual(Uint8Array.of(0b1001));
});

test("an absent field is null with presence, else zero or empty", () => {
  const schema = proto3(`message M { string s = 1; bytes b = 2; optional string o = 3; In m = 4;
    oneof c { int32 n = 5; } repeated In r = 6; map<int32, In> map = 7; } message In { int32 x = 1; }`);
  expect(decode(schema, {}, "").toRows()).toEqual([
    { s: "", b: hex(""), o: null, m: null, n: null, r: [], map: new Map() },
  ]);
  expect(valuesAt(schema, "map", "3a00")).toEqual([new Map([[0, { x: 0 }]])]);
});

test("a missing required field is null, and the metadata has its number and default", () => {
  const batch = decode(proto2('message M { required string a = 3 [default = "x"]; optional int32 b = 4; }'), {}, "");
  expect(batch.toRows()).toEqual([{ a: null, b: null }]);
  expect(batch.fields.map(({ metadata }) => metadata)).toEqual([
    { "protobuf.field_number": "3", "protobuf.default": "x" },
    { "protobuf.field_number": "4" },
  ]);
});

test("columns come in the order asked, else as declared", () => {
  const schema = proto3("message M { int32 z_z = 2; int32 aA = 1; }");
  const names = (fields?) => decode(schema, { fields }).fields.map(({ name }) => name);
  expect([names(), names(["aA", "z_z"])]).toEqual([
    ["z_z", "aA"],
    ["aA", "z_z"],
  ]);
});

test("a map keeps an entry that holds an unknown field", () => {
  const batch = decode(proto3("message M { map<int32, int32> m = 1; }"), {}, [len(1, int(1, 4), int(3, 9), int(2, 5))]);
  expect([batch.toRows(), batch.unknownBytes]).toEqual([[{ m: new Map([[4, 5]]) }], 2]);
});

test("an enum is a number in a batch, and its first name or its digits in a file", async () => {
  const schema = proto3("enum E { option allow_alias = true; Z = 0; A = 1; B = 1; } message M { E e = 1; }");
  const batch = decode(schema, {}, "0801", "0807");
  expect(batch.column("e").values).toEqual(Int32Array.of(1, 7));
  expect((await write(csv, batch)).lines).toEqual(["e", "A", "7"]);
});

test("an undeclared number of a closed enum is unknown: it replaces, clears and sets nothing", () => {
  const schema = proto2(`enum E { Z = 0; A = 1; } extend M { optional E x = 9; }
    message M { optional E e = 1; oneof c { int32 n = 2; E o = 3; } map<int32, E> m = 4; extensions 9; }`);
  const batch = decode(schema, {}, [int(1, 1), int(1, 7), int(2, 5), int(3, 7), len(4, int(2, 7)), int(9, 7)]);
  expect(batch.toRows()).toEqual([{ e: 1, n: 5, o: null, m: new Map(), "(x)": null }]);
  expect(batch.unknownBytes).toBe(10);
});

describe("invalid UTF-8", () => {
  const strict = proto3("message M { string s = 1; int32 n = 2; }");

  test.each([
    ["a stray byte", "0a01ff"],
    ["an overlong form", "0a02c080"],
    ["a surrogate", "0a03eda080"],
    ["a code point past U+10FFFF", "0a04f4908080"],
    ["a value that is then overwritten", "0a01ff 0a0161"],
  ])("makes a proto3 record bad: %s", (_, bytes) => {
    expect(errorOf(() => decode(strict, {}, bytes))).toMatchObject({ kind: "data", offset: 0, path: "s" });
  });

  test.each([31, 32, 33, 64, 65, 100, 512, 513])("is found at each of %i bytes, and not after them", (length) => {
    const decoder = compile({ schema: strict, message: "M", onError: "skip" });
    const text = Buffer.from(times(length, (index) => 33 + (index % 90)));
    const spoilt = times(length, (at) => len(1, Buffer.from(text).fill(0xff, at, at + 1)));
    const batch = decoder.decode([...spoilt, join(len(1, text), int(2, -1))]);
    expect([batch.errors.length, batch.toRows()]).toEqual([length, [{ s: String(text), n: -1 }]]);
  });

  test("is not mended by the next value", () => {
    expect(decode(strict, { onError: "skip" }, "0a01c3", "0a01a9").errors).toHaveLength(2);
  });

  test("goes unread where it is not selected", () => expect(valuesAt(strict, "n", "0a01ff 1005")).toEqual([5]));

  test("stays in a proto2 batch, and is escaped in text", async () => {
    const batch = decode(proto2("message M { optional string s = 1; }"), {}, "0a0261ff");
    expect(batch.column("s").values).toEqual(hex("61ff"));
    expect(await json(batch)).toEqual([{ s: "a\\xff" }]);
  });
});

const any = { type_url: "t/X", value: hex("0801") };
test.each([
  ["Timestamp", "timestamp", [int(1, 1), int(2, 5)], { seconds: 1n, nanos: 5 }, "1970-01-01T00:00:01.000000005Z"],
  ["Duration", "duration", [int(1, -1), int(2, -5e8)], { seconds: -1n, nanos: -5e8 }, "-1.500s"],
  ["UInt64Value", "uint64", [int(1, 7)], 7n, "7"],
  ["StringValue", "string", [], "", ""],
  ["BoolValue", "bool", [], false, false],
  ["Struct", "json", [len(1, len(1, "a"), len(2, len(3, "b")))], '{"a":"b"}', { a: "b" }],
  ["ListValue", "json", [len(1, int(1, 0)), len(1, int(4, 1))], "[null,true]", [null, true]],
  ["Value", "json", [[...hex("11 000000000000f87f")]], '"NaN"', "NaN"],
  ["Any", "struct", [len(1, "t/X"), len(2, int(1, 1))], any, { type_url: "t/X", value: "CAE=" }],
  ["Empty", "bool", [], true, true],
])("a %s is a nullable %s", async (type, kind, fields, value, spelling) => {
  const batch = decode(proto3(`message M { google.protobuf.${type} a = 1; }`), {}, [len(1, ...fields)], []);
  expect(batch.fields[0].type.kind).toBe(kind);
  expect(batch.toRows()).toEqual([{ a: value }, { a: null }]);
  expect(await json(batch)).toEqual([{ a: spelling }, {}]);
});

test("a recursive type is its bytes, merged, inside its list or map, and JSONL prints it in full", async () => {
  const schema = proto3("message M { int32 v = 1; M next = 2; map<int32, M> kids = 3; }");
  const batch = decode(schema, {}, [len(2, int(1, 1)), len(2, len(2)), len(3, int(1, 4), len(2, int(1, 5)))]);
  expect(batch.toRows()).toEqual([{ v: 0, next: hex("0801 1200"), kids: new Map([[4, hex("0805")]]) }]);
  expect(await json(batch, schema)).toEqual([
    { v: 0, next: { v: 1, next: { v: 0, kids: {} }, kids: {} }, kids: { 4: { v: 5, kids: {} } } },
  ]);
  expect(errorOf(() => decode(schema, {}, "1203 1201 08"))).toMatchObject({ offset: 4, path: "next.next.v" });
});

test("groups are messages, and known extensions follow the fields", () => {
  const schema = proto2(`package p; extend M { repeated int32 late = 9; }
    message M { repeated group G = 1 { optional int32 x = 2; } extensions 9; }`);
  expect(Object.entries(decode(schema, {}, [int(9, 4), group(1, int(2, 3)), group(1)]).toRows()[0])).toEqual([
    ["g", [{ x: 3 }, { x: null }]],
    ["(p.late)", [4]],
  ]);
});

test("unknown fields and wrong wire types are counted, and fields that are not selected are not", () => {
  const schema = proto3("message M { int32 a = 1; string b = 2; }");
  const unknown = [int(3, 300), group(4, len(1, "xy")), [...hex("0d 00000000")]];
  const batch = decode(schema, { fields: ["a"] }, [int(1, 1), len(2, "skipped"), ...unknown]);
  expect([batch.toRows(), batch.unknownBytes]).toEqual([[{ a: 1 }], join(unknown).length]);
});

describe("a MessageSet", () => {
  const schema = proto2(`message M { option message_set_wire_format = true; extensions 4 to max; }
    message P { optional int32 x = 1; optional int32 y = 2; optional M set = 3; } extend M { optional P p = 100; }`);
  const item = (...fields: Uint8Array[]) => group(1, int(2, 100), len(3, ...fields));

  test("is read from its items, of which the last wins, at any depth", async () => {
    const twice = [item(int(1, 1)), group(1, len(3, int(2, 2)), int(2, 100))];
    expect(await json(decode(schema, {}, twice, [item(len(3, ...twice))]), schema)).toEqual([
      { "(p)": { y: 2 } },
      { "(p)": { set: { "(p)": { y: 2 } } } },
    ]);
  });

  test("is written as items from text", () => {
    expect(textToBinary(modelOf(schema, schema.message("M")), Buffer.from("[p] { x: 1 }"))).toEqual(
      join(item(int(1, 1))),
    );
  });

  test("names an extension in text by its type too, if it is declared inside that", () => {
    const own = proto2(`package x; message M { option message_set_wire_format = true; extensions 4 to max; }
      message Item { extend M { optional Item message_set_extension = 100; } optional int32 v = 1; }`);
    for (const name of ["x.Item", "x.Item.message_set_extension"]) {
      expect(textToBinary(modelOf(own, own.message("M")), Buffer.from(`[${name}] { v: 1 }`))).toEqual(
        join(item(int(1, 1))),
      );
    }
  });

  test("is not taken for a wrong type", async () => {
    const bytes = join(times(10, () => 0).reduce((inner) => item(int(1, 1), len(3, inner)), item(int(1, 1))));
    const batches = await collect(decodeStream(bytes, compile({ schema, message: "M" }), { framing: "message" }));
    expect(batches.map(({ numRows, unknownBytes }) => [numRows, unknownBytes])).toEqual([[1, 0]]);
  });
});

describe("the deepest messages stay as bytes", () => {
  /** Types T0 to T`depth`, each with `width` fields of the next. */
  const ladder = (depth: number, width: number, label = "") => {
    const fields = (level: number) => times(width, (i) => `${label} T${level + 1} f${i} = ${i + 1};`).join(" ");
    const types = times(depth, (level) => `message T${level} { ${fields(level)} }`).join(" ");
    const schema = Schema.fromProto(`syntax = "proto3"; ${types} message T${depth} { int32 x = 1; }`);
    return compile({ schema, message: "T0" });
  };
  const leavesOf = (fields: readonly Field[], level = 1): [string, number][] =>
    fields.flatMap(({ type }) =>
      childFields(type).length > 0 ? leavesOf(childFields(type), level + 1) : [[type.kind, level]],
    );

  test("past 20,000 columns", () => {
    expect(leavesOf(ladder(2, 141).fields)).toEqual(Array(141 ** 2).fill(["int32", 3]));
    expect(leavesOf(ladder(2, 142).fields)).toEqual(Array(142).fill(["message", 1]));
    expect(leavesOf(ladder(30, 10).fields)).toEqual(Array(10_000).fill(["message", 4]));
  });

  test("past 60 levels, where a list counts as one too", () => {
    expect(leavesOf(ladder(59, 1).fields)).toEqual([["int32", 60]]);
    expect(leavesOf(ladder(60, 1).fields)).toEqual([["message", 60]]);
    expect(leavesOf(ladder(40, 1, "repeated").fields)).toEqual([["message", 60]]);
  });

  test("and lose nothing", async () => {
    const bytes = times(70, () => 0).reduce((inner) => len(1, inner), int(1, 5));
    const wanted = times(70, () => 0).reduce<object>((inner) => ({ f0: inner }), { x: 5 });
    const decoder = ladder(70, 1);
    expect(await json(decoder.decode([join(bytes)]), decoder.schema)).toEqual([wanted]);
  });
});
