// The writer of whole columns must agree with the spelling of single values, for `head`, `stats` and messages kept as bytes.
import { create, toBinary } from "@bufbuild/protobuf";
import fc from "fast-check";
import { expect, test } from "vitest";
import { scalarCellText } from "../../src/columns/text.ts";
import type { DataType } from "../../src/columns/types.ts";
import { compile } from "../../src/decoder/compile.ts";
import { jsonl } from "../../src/formats/text/jsonl.ts";
import { Schema } from "../../src/schema/schema.ts";
import { columnOf, field, NAMES } from "./tables.ts";
import { spell, write } from "./text.ts";

const word = fc.bigInt(0n, 2n ** 64n - 1n);
const int32 = fc.integer();
const uint32 = int32.map((value) => value >>> 0);
const int64 = word.map((value) => BigInt.asIntN(64, value));
const powerOfTwo = fc.integer({ min: -149, max: 127 }).map((exponent) => 2 ** exponent);
/** Few significant bits, so that the float often lies halfway between two decimals. */
const fraction = fc.tuple(fc.nat(2 ** 24), fc.integer({ min: -12, max: 12 })).map(([a, b]) => a * 2 ** b);
const randomFloat = int32.map((bits) => new Float32Array(Int32Array.of(bits).buffer)[0]);
const float32 = fc.oneof(fc.float(), fc.noBias(randomFloat), powerOfTwo, fc.noBias(fraction));
const nanos = fc.tuple(fc.nat(999_999_999), fc.constantFrom(1, 1e3, 1e6, 1e9)).map(([n, unit]) => n - (n % unit));
const timestamp = fc.record({ seconds: fc.bigInt(-62_135_596_800n, 253_402_300_799n), nanos });
const duration = fc.record({ seconds: int64, nanos }).map((t) => (t.seconds < 0n ? { ...t, nanos: 0 - t.nanos } : t));

test.each<[DataType["kind"], fc.Arbitrary<unknown>]>([
  ["bool", fc.boolean()],
  ["int32", int32],
  ["uint32", uint32],
  ["int64", int64],
  ["uint64", word],
  ["float32", float32],
  ["float64", fc.double()],
  ["enum", int32],
  ["timestamp", timestamp],
  ["duration", duration],
])("a column of %s", async (kind, arbitrary) => {
  const type = kind === "enum" ? ({ kind, typeName: "E", names: NAMES } as const) : kind;
  const values = fc.sample(arbitrary, { seed: 1, numRuns: kind === "float32" ? 20_000 : 1000 });
  const column = columnOf(field("v", type), values);
  expect(values.map((_, row) => scalarCellText(column, row))).toEqual(await spell(type, values));
});

test.each(["name", "number"] as const)("a row and a message kept as bytes, with enums by %s", async (enums) => {
  const anyTime = fc.record({ seconds: int64, nanos: int32 });
  const members = {
    ...{ bool: fc.boolean(), float: float32, double: fc.double(), E: int32 },
    ...{ int32, sint32: int32, sfixed32: int32, uint32, fixed32: uint32 },
    ...{ int64, sint64: int64, sfixed64: int64, uint64: word, fixed64: word },
    ...{ string: fc.string({ unit: "binary" }), bytes: fc.uint8Array() },
    "google.protobuf.Timestamp": fc.oneof(timestamp, anyTime),
    "google.protobuf.Duration": fc.oneof(duration, anyTime),
  };
  const schema = Schema.fromProto(`
    syntax = "proto3";
    import "google/protobuf/duration.proto";
    import "google/protobuf/timestamp.proto";
    enum E { ZERO = 0; MINUS = -1; }
    message M { M kept = 99; ${Object.keys(members)
      .map((type, index) => `${type} f${index} = ${index + 1};`)
      .join("")} }
  `);
  const message = schema.message("M");
  const anyRow = fc.record(Object.fromEntries(Object.values(members).map((value, index) => [`f${index}`, value])));
  const rows = fc.sample(anyRow, { seed: 1, numRuns: 300 });
  const records = rows.map((row) => toBinary(message, create(message, { ...row, kept: row } as never)));
  const batch = compile({ schema, message: "M" }).decode(records);
  const { lines } = await write(jsonl, batch, { schema, enums });
  expect(lines).toHaveLength(rows.length);
  for (const line of lines) expect(line).toMatch(/^\{"kept":\{(.*)\},\1\}$/s);
});
