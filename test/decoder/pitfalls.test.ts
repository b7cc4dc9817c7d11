/** Kinds of fault that other decoders have had. Those of framings, files and schemas are tested beside that code. */
import { runInNewContext } from "node:vm";
import { describe, expect, test } from "vitest";
import type { Batch } from "../../src/columns/batch.ts";
import { timesToInt64 } from "../../src/columns/time.ts";
import { compile } from "../../src/decoder/compile.ts";
import { toIPC } from "../../src/formats/arrow/index.ts";
import { csv } from "../../src/formats/text/csv.ts";
import { jsonl } from "../../src/formats/text/jsonl.ts";
import { Schema } from "../../src/schema/schema.ts";
import { write } from "../formats/text.ts";
import { errorOf } from "../support/errors.ts";
import { hex, int, join, len, pack } from "../support/wire.ts";
import { decode, proto2, proto3, valuesAt } from "./support/examples.ts";

const SHARED =
  "message Pair { string k = 1; int32 v = 2; } message Inner { int32 x = 1; int32 y = 2; repeated int32 r = 3; }";
const m = (fields: string) => proto3(`${SHARED} message M { ${fields} }`);
const rows = (schema: Schema, ...records) => decode(schema, {}, ...records).toRows();
const lines = async (format, batch: Batch) => (await write(format, batch)).lines;
const time = m("google.protobuf.Timestamp t = 1;");

test("sibling columns stay in step", () => {
  const batch = decode(m("repeated Pair items = 1;"), { fields: ["items.k", "items.v"] }, "0a030a0161 0a021007 0a00");
  expect(batch.toRows()).toEqual([{ "items.k": ["a", "", ""], "items.v": [0, 7, 0] }]);
});

test("zero is not null, nor null zero", () => {
  expect(rows(m("int32 plain = 1; optional int32 opt = 2;"), "10 00", "")).toEqual([
    { plain: 0, opt: 0 },
    { plain: 0, opt: null },
  ]);
});

test("a declared default does not fill a column", () => {
  expect(valuesAt(proto2("message M { optional int32 a = 1 [default = 10]; }"), "a", "")).toEqual([null]);
});

test("a wrapper tells absent from zero", () => {
  expect(valuesAt(m("google.protobuf.Int32Value w = 2;"), "w", "", "12 00", "12 02 08 05")).toEqual([null, 0, 5]);
});

test("a member of a oneof is cleared by one that is not selected", () => {
  expect(valuesAt(m("oneof c { int32 n = 1; string s = 2; }"), "n", "0805 120161", "120161 0805")).toEqual([null, 5]);
});

test("an integer is not rounded at 53 bits, in text either", async () => {
  const batch = decode(m("int64 a = 1;"), {}, "08 81 80 80 80 80 80 80 10");
  expect(batch.toRows()).toEqual([{ a: 9007199254740993n }]);
  expect(await lines(jsonl, batch)).toEqual(['{"a":"9007199254740993"}']);
  expect(await lines(csv, batch)).toEqual(["a", "9007199254740993"]);
});

test("a negative int32 may have five bytes or ten", () => {
  expect(valuesAt(m("int32 a = 1;"), "a", "08 ffffffff0f", "08 ffffffffffffffffff01")).toEqual([-1, -1]);
});

test("a time before 1970 is rounded down", () => {
  const column = decode(time, {}, [len(1, int(1, -1), int(2, 999_999_999))]).column("t");
  for (const unit of ["ns", "us"] as const) expect(timesToInt64(column, unit).values?.[0]).toBe(-1n);
});

test("the years 1 and 9999 are exact in text, and never wrapped or clamped", async () => {
  const batch = decode(time, {}, [len(1, int(1, -62135596800))], [len(1, int(1, 253402300799), int(2, 999_999_999))]);
  expect(await lines(csv, batch)).toEqual(["t", "0001-01-01T00:00:00Z", "9999-12-31T23:59:59.999999999Z"]);
  expect(() => toIPC(batch)).toThrow('timestamps: "us"');
});

test("the occurrences of a message merge", () => {
  expect(valuesAt(m("Inner m = 1;"), "m", "0a0408011805 0a0410021806")).toEqual([{ x: 1, y: 2, r: [5, 6] }]);
});

test("packed and unpacked values mix", () => {
  expect(valuesAt(m("repeated int32 r = 1;"), "r", "0a020102 0803 0a00 0a0104")).toEqual([[1, 2, 3, 4]]);
});

test.each([
  ["packed floats are cut short", "repeated float f = 1;", "0a 03 00 00 40", { offset: 0, path: "f" }],
  ["a child would read its parent's bytes", "Inner m = 1; int32 z = 2;", "0a 01 08 10 07", { offset: 2, path: "m.x" }],
  ["it would read the next record's bytes", "int32 a = 1;", "08 80 80", { offset: 0, path: "a" }],
])("a record is bad when %s", (_, fields, bytes, place) => {
  const decoder = compile({ schema: m(fields), message: "M" });
  expect(errorOf(() => decoder.decode(pack([hex(bytes), hex("08 01")])))).toMatchObject({ kind: "data", ...place });
});

test("a wrong schema is counted, and does not pass for zeros", () => {
  const batch = decode(m("int32 a = 1;"), {}, "0a 01 61");
  expect([batch.toRows(), batch.unknownBytes]).toEqual([[{ a: 0 }], 3]);
});

test.each([
  ["may leave out its key or value", "0a030a0161 0a021007", { a: 0, "": 7 }],
  ["replaces one with the same key", "0a050a01611001 0a050a01611002", { a: 2 }],
  ["may have its value first", "0a05 1007 0a0161", { a: 7 }],
])("a map entry %s", (_, bytes, entries) => {
  expect(valuesAt(m("map<string, int32> m = 1;"), "m", bytes)).toEqual([new Map(Object.entries(entries))]);
});

test("an undeclared number is kept in an open enum, and dropped from a closed one", () => {
  expect(valuesAt(m("enum E { Z = 0; } E e = 1;"), "e", "08 07")).toEqual([7]);
  const closed = proto2("enum E { A = 1; B = 2; } message M { repeated E e = 1; }");
  expect(valuesAt(closed, "e", "0801 0807 0802", "0a03 010702")).toEqual([
    [1, 2],
    [1, 2],
  ]);
});

test("recursion is cut inside a list, and drops nothing", () => {
  const kids = valuesAt(m("int32 v = 1; repeated M kids = 2;"), "kids", "1206 0801 12020802 1200");
  expect(kids).toEqual([[hex("0801 12020802"), hex("")]]);
});

test("an edition may delimit a message with tags", () => {
  const schema = Schema.fromProto(`edition = "2023";
    message Sub { int32 x = 1; } message M { Sub m = 2 [features.message_encoding = DELIMITED]; }`);
  expect(valuesAt(schema, "m.x", "13 08 05 14")).toEqual([5]);
});

test("the largest field number needs no table that long", () => {
  const schema = m("int32 b = 1; int32 c = 2; int32 d = 3; int32 e = 4; int32 a = 536870911;");
  expect(valuesAt(schema, "a", "f8 ff ff ff 0f 05")).toEqual([5]);
  expect(compile({ schema, message: "M" }).printCode().length).toBeLessThan(100_000);
});

test("a type that only looks well known is a plain struct", () => {
  const schema = m("message Timestamp { int64 seconds = 1; int32 nanos = 2; } Timestamp t = 1;");
  expect(decode(schema, {}).fields[0].type.kind).toBe("struct");
});

test("a skipped record is undone in every column", () => {
  const schema = m("repeated Pair items = 1; repeated int32 r = 2; string s = 3; map<int32, int32> m = 4;");
  const fields = (n: number) => [len(1, len(1, `k${n}`)), len(2, [n, n]), len(3, `s${n}`), len(4, int(1, n))];
  const row = (n: number) => ({ items: [{ k: `k${n}`, v: 0 }], r: [n, n], s: `s${n}`, m: new Map([[n, 0]]) });
  const batch = decode(schema, { onError: "skip" }, fields(1), [...fields(2), [0x10]], [], fields(3));
  expect(batch.toRows()).toEqual([row(1), { items: [], r: [], s: "", m: new Map() }, row(3)]);
  expect(batch.errors).toMatchObject([{ record: 1, offset: 18, path: "r" }]);
});

test("a parent's field may stand after its children", () => {
  const options = { rows: "items", fields: ["v", "/source as s"] };
  const batch = decode(m("repeated Pair items = 1; string source = 2;"), options, "0a021001 0a021002 120161");
  expect(batch.toRows()).toEqual([
    { v: 1, s: "a" },
    { v: 2, s: "a" },
  ]);
});

describe("JavaScript's own", () => {
  const decoder = compile({ schema: m("string s = 1; bytes b = 2;"), message: "M" });
  const BYTES = "0a 01 61 12 01 07";
  const ROWS = [{ s: "a", b: Uint8Array.of(7) }];

  test("a record may be a view, a pooled Buffer, shared memory or an array of another realm", () => {
    const view = hex(`ff ff ff ${BYTES} ff`).subarray(3, -1);
    const shared = new Uint8Array(new SharedArrayBuffer(6));
    shared.set(view);
    for (const bytes of [view, Buffer.from(view), shared, runInNewContext("Uint8Array.from(view)", { view })]) {
      expect(decoder.decode([bytes]).toRows()).toEqual(ROWS);
      expect(decoder.decode({ data: bytes, offsets: Int32Array.of(0, 6) }).toRows()).toEqual(ROWS);
    }
  });

  test("offsets may be a view, and need not start at 0", () => {
    const records = { data: hex(`ff ff ${BYTES} ff`), offsets: Int32Array.of(0, 2, 8, 9).subarray(1, 3) };
    expect(decoder.decode(records).toRows()).toEqual(ROWS);
  });

  test("a batch shares no memory with its input or with the next batch, and can be transferred", () => {
    const input = hex(BYTES);
    const [first, second] = [decoder.decode([input]), decoder.decode([input])];
    input.fill(0);
    const moved = structuredClone(second.toData(), { transfer: second.buffers() });
    decoder.decode([hex("0a 01 62 12 01 08")]);
    expect(first.toRows()).toEqual(ROWS);
    expect(moved.columns).toEqual(first.columns);
  });

  test("a leading U+FEFF stays", () => {
    expect(valuesAt(decoder.schema, "s", [len(1, "\ufeffa")], [len(1, "\ufeff")])).toEqual(["\ufeffa", "\ufeff"]);
  });

  test("64-bit keys that are equal as doubles stay apart", () => {
    const schema = m("map<int64, int32> m = 1;");
    const entries = [2n ** 53n, 2n ** 53n + 1n].map((key, index) => [key, index + 1] as const);
    const fields = entries.map(([key, value]) => len(1, int(1, key), int(2, value)));
    expect(valuesAt(schema, "m", fields)).toEqual([new Map(entries)]);
    expect(valuesAt(schema, "m[9007199254740992]", fields)).toEqual([1]);
  });

  test("__proto__ is an ordinary field, column and key", () => {
    const schema = m("Pair __proto__ = 1; map<string, int32> constructor = 2; google.protobuf.Struct toString = 3;");
    const entry = len(1, "__proto__");
    const bytes = join(len(1, int(2, 1)), len(2, entry, int(2, 2)), len(3, len(1, entry, len(2, int(4, 1)))));
    const [row] = compile({ schema, message: "M" }).decode([bytes]).toRows();
    expect(Object.getPrototypeOf(row)).toBe(Object.prototype);
    expect(Object.entries(row)).toEqual([
      ["__proto__", { k: "", v: 1 }],
      ["constructor", new Map([["__proto__", 2]])],
      ["toString", '{"__proto__":true}'],
    ]);
  });
});
