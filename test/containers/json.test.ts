import { readFileSync } from "node:fs";
import { fromJson, toBinary } from "@bufbuild/protobuf";
import { expect, test } from "vitest";
import { openJson } from "../../src/containers/json.ts";
import { compile } from "../../src/decoder/compile.ts";
import { Schema } from "../../src/schema/schema.ts";
import { mutate, random, seeds } from "../support/random.ts";
import { hex, int, join, len, toHex } from "../support/wire.ts";
import { inputOf } from "../tables/text-support.ts";

const schema = Schema.fromProto({
  "sample.proto": readFileSync("test/reflect/sample.proto", "utf8"),
  "trace.proto": `
    syntax = "proto3";
    package opentelemetry.proto.trace.v1;
    message Span { bytes trace_id = 1; bytes span_id = 2; bytes parent_span_id = 4; }`,
  "other.proto": `syntax = "proto3"; message Other { bytes trace_id = 1; }`,
});
const SPAN = "opentelemetry.proto.trace.v1.Span";

/** Each record in hex, or why it is bad. */
async function read(text, { message = "r.M", step = undefined, ...options } = {}) {
  const type = { schema, message: schema.message(message) };
  const container = await openJson(inputOf(text, step), { blockBytes: 2 ** 20, type, ...options });
  const results = [];
  for await (const { records, lines, bad } of container.runs()) {
    const run = Array.from(records.starts, (start, row) => toHex(records.data.subarray(start, records.ends[row])));
    for (const { row, reason } of bad) run[row] += `line ${lines[row]}: ${reason}`;
    results.push(...run);
  }
  return results;
}

const FULL = {
  n: -1,
  u: "18446744073709551615",
  z: "-9223372036854775808",
  plain: 0,
  reals: [0.1, "NaN", "-Infinity", "1e3"],
  f: 0.1,
  flags: [true, false],
  s: 'é\n"😀',
  raw: "_-8",
  suits: ["SPADES", 3],
  child: { child: { s: "x".repeat(300) }, left: null },
  part: { n: 1 },
  counts: { a: 0, "": 2 },
  right: 0,
  any: {
    n: 5,
    any: { "@type": "type.googleapis.com/google.protobuf.Timestamp", value: "1969-12-31T23:59:59.5Z" },
    "@type": "type.googleapis.com/r.M",
  },
  at: "2027-01-04T09:30:00.25+01:00",
  wrapped: "0",
  nothing: {},
  data: { a: [null, 1.5, "x", true, {}] },
  "[r.extra]": -7,
};

test("every kind of field gives the bytes that protobuf-es gives", async () => {
  const desc = schema.message("r.M");
  const expected = toHex(toBinary(desc, fromJson(desc, FULL, { registry: schema.registry })));
  const [line, pretty] = [JSON.stringify(FULL), JSON.stringify(FULL, null, 2)];
  for (const text of [`${line}\n${line}\n`, line + line, `${pretty}\n${pretty}`, `[${pretty}, ${line}]`]) {
    expect(await read(text)).toEqual([expected, expected]);
  }
});

test("a bare 64-bit integer stays exact", async () => {
  expect(await read('{"u":9007199254740993}{"u":1.8446744073709551615e19}')).toEqual(
    [2n ** 53n + 1n, 2n ** 64n - 1n].map((value) => toHex(int(2, value))),
  );
});

test.each([
  ['{"child":{"nn":1}}', 'Field child: r.M has no field "nn".'],
  ['{"suits":["CLUBS"]}', 'Field suits: The enum r.Suit has no value "CLUBS".'],
  ['{"suits":[4]}', "has no value 4."],
  ['{"n":1,"n":1}', "Field n: It is given twice."],
  ['{"counts":{"a":1,"b":2,"\\u0061":3}}', "Entries 1 and 3 of a map have the same key."],
  ['{"left":1,"right":2}', "Another member of the oneof side"],
  ['{"n":2147483648}', "Expected an int32, found 2147483648."],
  ['{"u":-1}', "Expected a uint64, found -1."],
  ['{"n":1.5}', "found 1.5."],
  ['{"f":1e39}', "Expected a float"],
  ['{"s":1}', "Expected a string"],
  ['{"s":"\\ud800"}', "half a surrogate pair"],
  ['{"raw":"AAAA AAAA"}', "Expected base64"],
  ['{"raw":"AAAA#"}', "Expected base64"],
  ['{"reals":[null]}', "Expected a double, found null."],
  ['{"at":"2027-02-30T00:00:00Z"}', "Expected a time"],
  ['{"any":{"@type":"x/Gone","value":"AA=="}}', 'no message "Gone"'],
  ['{"any":{"n":1}}', 'needs the key "@type"'],
  ['{"n":1', "Invalid JSON. The line ends before its value does."],
  ["[]", "Expected an object, found an array."],
  [`${'{"child":'.repeat(101)}{}${"}".repeat(101)}`, "100"],
])("%s is one bad record", async (line, reason) => {
  const [before, bad, ...after] = await read(`{"n":1}\n${line}\n{"n":2}\n{"n":3}`);
  expect([before, ...after]).toEqual(["0801", "0802", "0803"]);
  expect(bad).toMatch(/^line 2: /);
  expect(bad).toContain(reason);
});

test("a fault in a pretty-printed value names its own line", async () => {
  expect(await read('\n{\n  "n": 1,\n  "s": 2\n}')).toEqual([
    "line 2: Field s: Expected a string, found 2. See line 4.",
  ]);
});

test("allowUnknown leaves out unknown keys and enum names", async () => {
  const text = '{"x":{"y":[1]},"suits":["CLUBS","HEARTS"],"trumps":{"a":"ALL"}}';
  expect(await read(text, { allowUnknown: true })).toEqual([toHex(len(10, [3]))]);
});

test("an array is one record of a type that is spelled as one", async () => {
  expect(await read("[true]\n[]", { message: "google.protobuf.ListValue" })).toEqual([toHex(len(1, int(4, 1))), ""]);
});

test("OpenTelemetry's ids are hex, or base64 by their length", async () => {
  const [trace, span] = ["5B8EFFF798038103D269B633813FC60C", "eee19b7ec3c1b174"];
  const expected = [toHex(join(len(1, hex(trace)), len(2, hex(span))))];
  const base64 = (id) => Buffer.from(id, "hex").toString("base64");
  for (const spell of [String, base64, (id) => base64(id).replaceAll("=", "")]) {
    const text = JSON.stringify({ traceId: spell(trace), span_id: spell(span), parentSpanId: "" });
    expect(await read(text, { message: SPAN })).toEqual(expected);
  }
  expect((await read(`{"traceId":"${span}"}`, { message: SPAN }))[0]).toContain("Expected an id of 32 hex digits");
  expect(await read(`{"traceId":"${trace}"}`, { message: "Other" })).toEqual([
    toHex(len(1, Buffer.from(trace, "base64"))),
  ]);
});

test("with no type, the error says to name one", async () => {
  await expect(openJson(inputOf("{}"), { blockBytes: 1 })).rejects.toThrow(/without a schema.*message/);
});

test("damaged JSON gives bad records or sound ones, however it arrives", async () => {
  const decoder = compile({ schema, message: "r.M" });
  let sound = 0;
  for (const seed of seeds(400)) {
    const below = random(seed);
    const some = Object.fromEntries(Object.entries(FULL).filter(() => below(4) === 0));
    const original = JSON.stringify(seed % 2 ? [some, some] : some, null, below(3));
    const text = mutate([...original], below, () => '{}[]",:\\ \n-.e019tn'[below(18)]).join("");
    const results = await read(text, { blockBytes: 20 });
    expect(await read(text, { blockBytes: 20, step: 1 + below(9) })).toEqual(results);
    const records = results.filter((result) => !result.startsWith("line")).map(hex);
    expect(decoder.decode(records).numRows).toBe(records.length);
    sound += records.length;
  }
  expect(sound).toBeGreaterThan(50);
});
