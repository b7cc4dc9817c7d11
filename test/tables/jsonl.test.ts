import fc from "fast-check";
import { expect, test } from "vitest";
import { WirecolError } from "../../src/errors.ts";
import { JsonNumber } from "../../src/tables/json-number.ts";
import { openJsonl } from "../../src/tables/jsonl.ts";
import { SAMPLE_BYTES } from "../../src/tables/jsonl-types.ts";
import { times } from "../support/lists.ts";
import { mutate, random, seeds } from "../support/random.ts";
import { inputOf, readTable } from "./text-support.ts";

const read = (text, options = {}) => readTable(openJsonl, text, options);
const lines = (values) => values.map((value) => `{"a":${value}}\n`).join("");
const OBJECTS = [
  { a: 1, b: ["x"] },
  { a: 2, b: [] },
  { a: 3, b: ["}\n{"] },
];
const CLEAN = OBJECTS.map((object) => `${JSON.stringify(object)}\n`).join("");

const LAYOUTS = {
  lines: CLEAN,
  "CRLF and blank lines": CLEAN.replaceAll("\n", "\r\n\r\n"),
  CR: CLEAN.replaceAll("\n", "\r"),
  "files with byte-order marks, joined": CLEAN.replace(/^(?=.)/gm, "\ufeff"),
  "UTF-16": new Uint8Array(Buffer.from(`\ufeff${CLEAN}`, "utf16le")),
  "one line": CLEAN.replaceAll("\n", ""),
  "pretty-printed objects": OBJECTS.map((object) => JSON.stringify(object, null, 2)).join("\n"),
  "an array": JSON.stringify(OBJECTS),
  "an array with an object a line": `[\n${CLEAN.trim().replaceAll("\n", ",\n")}\n]`,
  "a pretty-printed array": JSON.stringify(OBJECTS, null, "\t"),
};

test.each(Object.entries(LAYOUTS))("reads %s", async (_, text) => {
  const rows = OBJECTS.map(({ a, b }) => [BigInt(a), b]);
  expect(await read(text)).toMatchObject({ names: ["a", "b"], rows, bad: [] });
});

test.each([
  [["true", "null", "false"], "bool", [true, null, false]],
  [["9007199254740993", "-9223372036854775808"], "int64", [9007199254740993n, -(2n ** 63n)]],
  [["1", "18446744073709551615"], "uint64", [1n, 2n ** 64n - 1n]],
  [["1", "2.0", "-0", "1e300", "0.10000000000000000555"], "float64", [1, 2, -0, 1e300, 0.1]],
  [['"\\u00e9\\ud83d\\ude00\\n"', '""'], "string", ["é😀\n", ""]],
  [["[1,null]", "[]"], "list", [[1n, null], []]],
  [['{"b":1}', '{"c":[{"d":true}]}', "null"], "struct", [{ b: 1n, c: null }, { b: null, c: [{ d: true }] }, null]],
  [["9007199254740993", "0.5"], "json", ["9007199254740993", "0.5"]],
  [["-1", "18446744073709551615"], "json", ["-1", "18446744073709551615"]],
  [["1e999"], "json", ["1e999"]],
  [["0.12345678901234567890123"], "json", ["0.12345678901234567890123"]],
  [["1", '{ "b" : "\\" \x7f\x85" }'], "json", ["1", '{"b":"\\" \\u007f\\u0085"}']],
  [["null"], "json", [null]],
  [["{}"], "json", ["{}"]],
])("%j is %s", async (values, kind, expected) => {
  const { fields, rows } = await read(lines(values));
  expect([fields[0].type.kind, rows.map(([value]) => value)]).toEqual([kind, expected]);
});

test("an object with very many keys stays JSON", async () => {
  const { fields } = await read(lines(times(300, (index) => `{"k${index}":1}`)));
  expect(fields[0].type.kind).toBe("json");
});

test("the blob column is text, even if it starts null or has a stray value", async () => {
  expect((await read(lines(["null"]), { column: "a" })).fields[0].type.kind).toBe("string");
  expect(await read(lines(["1", '"CAE="']), { column: "a" })).toMatchObject({ rows: [["CAE="]], bad: [{ line: 1 }] });
});

test("what does not fit the types of the start is a bad row", async () => {
  const start = `{"s":"${"x".repeat(SAMPLE_BYTES)}","i":1,"f":0.5,"o":{"l":[1]}}\n`;
  const later = [
    ['{"i":1.5}', /"i" holds 64-bit integers.*cannot hold 1\.5/],
    ['{"i":9223372036854775808}', /cannot hold 9223372036854775808/],
    ['{"f":9007199254740993}', /"f" holds doubles/],
    ['{"o":{"l":[1,"2"]}}', /"o\.l" holds 64-bit integers.*cannot hold "2"/],
    ['{"o":{"m":1}}', /The key "m" of "o" has no column/],
    ['{"i":1,"i":2}', /"i" is given twice/],
    ["[1]", /is an array, not an object/],
  ];
  const text = `${start}${later.map(([row]) => `${row}\n`).join("")}{"i":2e3,"f":3,"new":null,"o":{"l":[4]}}`;
  const { rows, bad } = await read(text, { columns: [1, 2, 3] });
  expect(rows[1]).toEqual([2000n, 3, { l: [4n] }]);
  expect(bad).toEqual(
    later.map(([text, reason], at) => ({ line: at + 2, text, reason: expect.stringMatching(reason) })),
  );
});

test("the fields of an earlier file are taken", async () => {
  const { fields } = await read('{"a":0.5,"b":true}');
  expect((await read('{"a":1}', { fields })).rows).toEqual([[1, null]]);
});

test.each([
  '{"a":',
  '{"a":"x',
  '{"a":2,}',
  '{"a":02}',
  '{"a":NaN}',
  "{'a':2}",
  '{"a":2},"b":3}',
  '{"a":2}}',
  '{"z":"\\x"}',
  "2027-01-04 INFO started",
  "[INFO] started",
  "[".repeat(1000),
])("%s is one bad row", async (row) => {
  const { names, rows, bad } = await read(`{"a":1}\n${row}\n{"a":3}\n{"a":4}\n`);
  expect({ names, rows }).toEqual({ names: ["a"], rows: [[1n], [3n], [4n]] });
  expect(bad).toEqual([{ line: 2, text: row, reason: expect.stringMatching(/^Invalid JSON/) }]);
});

test.each(["pretty-printed objects", "an array with an object a line", "a pretty-printed array"])(
  "a broken object among %s is one bad row",
  async (layout) => {
    for (const broken of [1, 2, 3]) {
      const { rows, bad } = await read(LAYOUTS[layout].replace(String(broken), "oops"));
      expect(rows.map(([a]) => Number(a))).toEqual([1, 2, 3].filter((a) => a !== broken));
      expect(bad).toMatchObject([{ reason: expect.stringContaining('found "oops"') }]);
    }
  },
);

test("lines that each leave a bracket open are each one bad row", async () => {
  const { rows, bad } = await read(`{"a":1}\n${'{"a":[\n'.repeat(2000)}{"a":2}\n`);
  expect([rows, bad.length]).toEqual([[[1n], [2n]], 2000]);
});

test("an array that is cut off says so", async () => {
  expect((await read('[{"a":1},')).bad).toMatchObject([{ reason: expect.stringContaining('ends before the "]"') }]);
});

test("a file with no object is refused", async () => {
  await expect(read("a,b\n1,2\n")).rejects.toThrow(/in:1: Invalid JSON/);
  await expect(read("1\n2\n")).rejects.toThrow(/must be JSON objects/);
});

test("numbers agree with Number and BigInt", () => {
  const number = new JsonNumber();
  const parse = (text) => expect(number.read(new TextEncoder().encode(text), 0, text.length)).toBe(text.length);
  const edges = [31n, 32n, 53n, 63n, 64n].flatMap((bits) => [2n ** bits, -(2n ** bits)]);
  const integers = fc.oneof(fc.bigInt(-(2n ** 66n), 2n ** 66n), fc.constantFrom(0n, ...edges));
  fc.assert(
    fc.property(
      integers,
      fc.bigInt(-2n, 2n),
      fc.double({ noNaN: true, noDefaultInfinity: true }),
      (base, step, double) => {
        const value = base + step;
        for (const text of [`${value}`, `${value}.00`, `${value * 100n}e-2`]) {
          parse(text);
          expect(number.toDouble()).toBe(Number(value));
          for (const bits of [32, 64] as const) {
            for (const wrap of [BigInt.asIntN, BigInt.asUintN]) {
              const fits = number.toInteger(bits, wrap === BigInt.asIntN);
              expect(fits).toBe(wrap(bits, value) === value);
              if (fits) expect(wrap(64, (BigInt(number.high) << 32n) + BigInt(number.low >>> 0))).toBe(value);
            }
          }
        }
        parse(`${value}.5`);
        expect(number.toInteger(64, true)).toBe(false);
        parse(String(double));
        expect([number.toDouble() === double, number.fitsDouble()]).toEqual([true, true]);
      },
    ),
    { seed: 1, numRuns: 500 },
  );
});

test("a damaged line is sound only if JSON.parse agrees, however it arrives", async () => {
  const fields = ["a", "b"].map((name) => ({ name, type: { kind: "json" }, nullable: true }));
  const values = fc.sample(fc.jsonValue({ maxDepth: 3 }), { seed: 2, numRuns: 400 });
  for (const seed of seeds(400)) {
    const below = random(seed);
    const symbol = () => '{}[]",:\\ -.e0u1tné'[below(18)];
    const line = mutate([...JSON.stringify({ a: values[below(400)], b: values[below(400)] })], below, symbol).join("");
    const text = `{"a":0}\n${line}\n{"a":1}\n{"a":2}\n`;
    const whole = await read(text, { fields, batchBytes: 9 });
    expect(await read(text, { fields, batchBytes: 9, step: 1 + below(3) })).toEqual(whole);
    expect(whole.rows.slice(-2).flat()).toEqual(["1", null, "2", null]);
    if (whole.bad.length === 0 && whole.rows.length === 4) {
      const { a = null, b = null } = JSON.parse(line.replace(/^[, ]+|[, ]+$/g, ""));
      expect(whole.rows[1].map((cell) => JSON.parse(cell))).toEqual([a, b]);
    }
    await read(line).catch((error) => expect(error).toBeInstanceOf(WirecolError));
  }
});

test("rows that each have their own key are refused, unless few columns are wanted", async () => {
  const text = Array.from({ length: 8000 }, (_, row) => `{"k${row}":${row}}\n`).join("");
  const reader = await openJsonl(inputOf(text), { batchBytes: 2 ** 20 });
  const readAll = async () => {
    for await (const _ of reader.batches(reader.fields.map((_, index) => index)));
  };
  await expect(readAll()).rejects.toMatchObject({ kind: "limit", reason: expect.stringContaining("100 values") });
  const { rows } = await read(text, { columns: [7999] });
  expect([rows.length, rows[0], rows[7999]]).toEqual([8000, [null], [7999n]]);
});
