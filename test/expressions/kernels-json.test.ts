import { isUtf8 } from "node:buffer";
import { create, fromBinary, fromJson, toBinary, toJson } from "@bufbuild/protobuf";
import { DurationSchema, TimestampSchema } from "@bufbuild/protobuf/wkt";
import { describe, expect, test } from "vitest";
import { json } from "../../src/expressions/kernels/json.ts";
import { Schema } from "../../src/schema/schema.ts";
import { mutants } from "../decoder/support/random-message.ts";
import { parse } from "../decoder/support/reference.ts";
import { sample } from "../decoder/support/sample.ts";
import { field, list, NAMES } from "../formats/tables.ts";
import { times } from "../support/lists.ts";
import { seeds } from "../support/random.ts";
import { fixed, group, hex, int, len } from "../support/wire.ts";
import { explanation, FAILS, operandOf, property, randomOperand, run } from "./kernel-harness.ts";

const schema = Schema.fromProto({
  "m.proto": `
    syntax = "proto3";
    package p;
    ${["any", "duration", "empty", "field_mask", "struct", "timestamp", "wrappers"].map((name) => `import "google/protobuf/${name}.proto";`).join("")}
    enum E { ZERO = 0; MINUS = -1; }
    message M {
      int32 plain_number = 1;
      google.protobuf.Any any = 2;
      google.protobuf.FieldMask mask = 3;
      google.protobuf.Value value = 4;
      google.protobuf.Timestamp at = 5;
      repeated M kids = 6;
      map<int32, string> names = 7;
      E e = 8;
      optional google.protobuf.NullValue null = 9;
      double real = 10;
      string text = 11 [json_name = "a \\"name\\""];
      google.protobuf.Empty empty = 12;
      google.protobuf.Duration lap = 13;
    }`,
  "old.proto": `
    syntax = "proto2";
    package p;
    message Old { optional string loose = 1; required int32 needed = 2; extensions 10 to 20; }
    extend Old { repeated sint64 more = 10; }
    message Set { option message_set_wire_format = true; extensions 4 to max; }
    extend Set { optional Old item = 4; }`,
});
const kernel = json(schema);

/** The text of each row, or the explanation of its failure as an error. */
function print(typeName, records, types = schema) {
  const { column } = operandOf({ kind: "message", typeName }, records);
  const { result, failures } = run(json(types), records.length, column);
  const texts = records.map((_, row) =>
    Buffer.from(result.values.subarray(result.offsets[row], result.offsets[row + 1])).toString(),
  );
  for (const { row, text } of failures) {
    expect(texts[row]).toBe("");
    texts[row] = new Error(text);
  }
  return texts;
}

const any = (name, ...value) => len(2, len(1, `type.googleapis.com/${name}`), len(2, ...value));
const typed = (name, rest) => `{"any":{"@type":"type.googleapis.com/${name}"${rest}}}`;
const nestedAny = (levels) => (levels === 0 ? int(1, 1) : any("p.M", nestedAny(levels - 1)));

describe("messages", () => {
  test.each([
    ["no fields", hex(""), "{}"],
    ["JSON names", [len(11, "\x7f\x85\n"), int(1, 5)], '{"plainNumber":5,"a \\"name\\"":"\x7f\x85\\n"}'],
    [
      "a default that is on the wire",
      [int(1, 5), int(1, 2 ** 32), len(11), int(8, 0), fixed(10, Float64Array.of(0))],
      "{}",
    ],
    ["minus zero", fixed(10, Float64Array.of(-0)), '{"real":-0}'],
    ["an undeclared enum number", int(8, -7), '{"e":-7}'],
    ["NullValue and Empty", [int(9, 0), len(12)], '{"null":null,"empty":{}}'],
    ["unknown fields", [int(99, 1), len(1, "x")], "{}"],
    [
      "equal keys",
      [len(7, int(1, 1), len(2, "a")), len(7), len(7, len(2, "b"), int(1, 1))],
      '{"names":{"1":"b","0":""}}',
    ],
    ["a mask", len(3, len(1, "a_b.c_d_e"), len(1, 'f"'), len(1)), '{"mask":"aB.cDE,f\\","}'],
    ["an empty mask", len(3), '{"mask":""}'],
    ["an empty Any", len(2), '{"any":{}}'],
    ["an Any of the schema", any("p.M", int(1, 1)), typed("p.M", ',"plainNumber":1')],
    ["an Any of Empty", any("google.protobuf.Empty"), typed("google.protobuf.Empty", "")],
    [
      "an Any of a time",
      any("google.protobuf.Duration", int(1, 3)),
      typed("google.protobuf.Duration", ',"value":"3s"'),
    ],
    [
      "an Any of a type that is not imported",
      any("google.protobuf.Api", len(1, "x")),
      typed("google.protobuf.Api", ',"name":"x"'),
    ],
    ["an Any of no known type", any("q.M", [0xff]), typed("q.M", ',"value":"/w=="')],
    ["an Any with no URL", len(2, len(2, [0xff])), '{"any":{"@type":"","value":"/w=="}}'],
  ])("%s", (_, parts, wanted) => {
    expect(print("p.M", [Buffer.concat([parts].flat())])).toEqual([wanted]);
  });

  test("extensions, also of a MessageSet, and a missing required field", () => {
    expect(print("p.Old", [int(10, 3)])).toEqual(['{"[p.more]":["-2"]}']);
    expect(print("p.Set", [group(1, int(2, 4), len(3, int(2, 0)))])).toEqual(['{"[p.item]":{"needed":0}}']);
  });

  test("a record of a well-known type has that type's form", () => {
    expect(print("google.protobuf.Timestamp", [int(1, 1)])).toEqual(['"1970-01-01T00:00:01Z"']);
  });

  test.each([
    ["p.M", len(6, [0x08]), /because of kids\.plain_number\. The field is truncated/],
    ["p.M", hex("00"), /as JSON\. Invalid tag/],
    ["p.M", len(6, len(5, int(1, 253_402_300_800))), /kids\.at\. The timestamp \+010000-01-01T00:00:00Z is out of/],
    ["p.M", len(13, int(1, 315_576_000_001)), /lap\. The duration 315576000001s is out of/],
    ["p.M", len(13, int(1, 1), int(2, -1)), /lap\. The duration .*"nanos":-1/],
    ["p.M", len(4), /value\. A Value has no kind/],
    ["p.M", len(4, fixed(2, Float64Array.of(Infinity))), /value\. A Value holds NaN or an infinity/],
    ["p.M", len(3, len(1, "aB")), /mask\. The path "aB" of a FieldMask/],
    ["p.M", len(3, len(1, "a"), len(1, "b_")), /The path "b_"/],
    ["p.M", len(3, len(1, "a_1")), /The path "a_1"/],
    ["p.M", any("p.M", len(11, [0xff])), /any\.\(p\.M\)\.text\. The string is not valid UTF-8/],
    ["p.M", nestedAny(51), /more than 100 deep/],
    ["p.Old", len(1, [0x61, 0xff]), /loose\. The string "a.+xff" is not valid UTF-8/],
  ])("fails only the row of case %#", (typeName, bytes, reason) => {
    const [before, error, after] = print(typeName, [hex(""), bytes, hex("")]);
    expect([before, after]).toEqual(["{}", "{}"]);
    expect(error.message).toMatch(reason);
  });

  test("Any nests up to the limit on depth", () => {
    expect(print("p.M", [nestedAny(50)])[0]).toMatch(/"plainNumber":1\}{51}$/);
  });

  test("each Any keeps its type among many URLs", () => {
    const names = times(1500, (row) => (row % 3 ? `q.M${row}` : "p.M"));
    const wanted = names.map((name) => typed(name, name === "p.M" ? ',"plainNumber":1' : ',"value":"CAE="'));
    expect(
      print(
        "p.M",
        names.map((name) => any(name, int(1, 1))),
      ),
    ).toEqual(wanted);
  });

  test("long strings are escaped wherever their pieces end", () => {
    const desc = schema.message("p.M");
    const texts = times(4, (shift) => "a".repeat(shift) + '\x80\x01"語\xa0'.repeat(20_000));
    const records = texts.map((text) => toBinary(desc, fromJson(desc, { text })));
    expect(print("p.M", records)).toEqual(texts.map((text) => JSON.stringify({ 'a "name"': text })));
  });

  /** protobuf-es gives a float32 all the digits of a double. */
  function withFloatsOf(theirs, ours) {
    if (typeof ours === "number") return Object.is(Math.fround(ours), theirs) ? theirs : ours;
    if (Array.isArray(ours)) return ours.map((item, index) => withFloatsOf(theirs?.[index], item));
    if (!ours || typeof ours !== "object") return ours;
    return Object.fromEntries(Object.entries(ours).map(([key, item]) => [key, withFloatsOf(theirs?.[key], item)]));
  }

  test("random ones are printed, or refused, as by protobuf-es", () => {
    const counts = { printed: 0, refused: 0 };
    for (const seed of seeds(60)) {
      const { schema: types, record } = sample(seed, false);
      const desc = types.message("t.M0");
      const records = times(15, record);
      for (const [row, ours] of print("t.M0", records, types).entries()) {
        const place = `seed ${seed}, row ${row}: ${ours}`;
        let theirs: unknown;
        try {
          theirs = toJson(desc, fromBinary(desc, records[row]), { registry: types.registry });
        } catch ({ message }) {
          // It has no spelling for an Any of an unknown type.
          if (message.includes("not in the type registry")) continue;
          expect(ours, `${place} ${message}`).toBeInstanceOf(Error);
          counts.refused++;
          continue;
        }
        // It reads a Struct field as plain JSON, where a Value with no kind has become null before it is printed.
        if (ours.message?.includes("no kind")) continue;
        expect(ours, place).toBeTypeOf("string");
        // It drops the value of an Any with no URL.
        if (ours.includes('"@type":""')) continue;
        expect(withFloatsOf(theirs, JSON.parse(ours)), place).toEqual(theirs);
        counts.printed++;
      }
    }
    expect(counts.printed).toBeGreaterThan(counts.refused);
    expect(counts.refused).toBeGreaterThan(0);
  });

  test.each(seeds(10))("damaged ones of schema %i fail if they are malformed, and are never bad JSON", (seed) => {
    const { schema: types, type, random, record } = sample(seed);
    const records = mutants(random, times(10, record), 100);
    for (const [row, ours] of print("t.M0", records, types).entries()) {
      if (!parse(type, records[row])) expect(ours).toBeInstanceOf(Error);
      else if (typeof ours === "string") expect(JSON.parse(ours)).toBeTypeOf("object");
    }
  });
});

const quoted = (value) => `"${value}"`;

function timeOf(desc) {
  return (time) => {
    try {
      return JSON.stringify(toJson(desc, create(desc, time)));
    } catch {
      return FAILS;
    }
  };
}

const SCALARS = [
  ["bool", String],
  ["int32", String],
  ["uint32", String],
  ["int64", quoted],
  ["uint64", quoted],
  ["float64", (value) => (Object.is(value, -0) ? "-0" : Number.isFinite(value) ? String(value) : quoted(value))],
  [
    "float32",
    (value) => (Number.isFinite(value) ? String(value) : quoted(value)),
    (random) => random.pick([0.1, -3, Number.NaN, -Infinity]),
  ],
  ["string", (bytes) => (isUtf8(bytes) ? JSON.stringify(bytes.toString()) : FAILS)],
  ["bytes", (bytes) => quoted(bytes.toString("base64"))],
  ["date", (days) => quoted(new Date(days * 864e5).toISOString().slice(0, 10)), (random) => random.below(1e6) - 5e5],
  ["timestamp", timeOf(TimestampSchema)],
  ["duration", timeOf(DurationSchema)],
  [
    { kind: "enum", typeName: "p.E", names: NAMES },
    (value) => JSON.stringify(NAMES.get(value) ?? value),
    (random) => random.below(4) - 2,
  ],
  [{ kind: "enum", typeName: "google.protobuf.NullValue", names: NAMES }, () => "null", () => 0],
  [{ kind: "oneof", names: NAMES }, (value) => quoted(NAMES.get(value)), (random) => 0 - random.below(2)],
];

test.each(SCALARS)("a column of %j", (type, reference, draw) => {
  property(30, (random, length) => {
    return { kernel, operands: [randomOperand(random, type, length, false, draw)], type: "json", reference };
  });
});

test("a scalar's failure shows it", () => {
  expect(explanation(kernel, ["timestamp", { seconds: 0n, nanos: -1 }])).toMatch(/^The timestamp .*"nanos":-1/);
});

test("JSON stays as it is", () => {
  const { column } = operandOf("json", ["[1]", null]);
  expect(run(kernel, 2, column).result).toBe(column);
});

test.each([
  ["string", ["a", '"'], ['"a"', '"\\""']],
  ["bool", [true, false], ['"true"', '"false"']],
  ["int32", [-1, 7], ['"-1"', '"7"']],
  ["uint64", [2n ** 64n - 1n, 0n], ['"18446744073709551615"', '"0"']],
])("a map with %s keys is an object", (kind, keys, names) => {
  const lists = { kind: "list", item: field("item", list("json"), true) };
  const values = [
    ["json", '{"a":1}', '{"a":1}'],
    [lists, [["1", '"x"'], null, []], '[[1,"x"],null,[]]'],
  ];
  for (const [valueType, value, text] of values) {
    const type = { kind: "map", key: field("key", kind), value: field("value", valueType, true) };
    const wanted = ["{}", `{${names[0]}:${text}}`, `{${names[0]}:${text},${names[1]}:null}`];
    const draw = (random) =>
      [
        [keys[0], value],
        [keys[1], null],
      ].slice(0, random.below(3));
    property(10, (random, length) => {
      const operands = [randomOperand(random, type, length, false, draw)];
      return { kernel, operands, type: "json", reference: (entries) => wanted[entries.length] };
    });
  }
});
