import fc from "fast-check";
import { expect, test } from "vitest";
import { Distribution } from "../../src/explore/distribution.ts";
import { fieldStats } from "../../src/explore/stats.ts";
import { Tally } from "../../src/explore/tally.ts";
import { modelOf } from "../../src/schema/model.ts";
import { Schema } from "../../src/schema/schema.ts";
import { bytesOf, fixed, hex, int, join, len, varint } from "../support/wire.ts";
import { asRecords } from "./guess.ts";

const schema = Schema.fromProto(`syntax = "proto3";
  enum Color { NONE = 0; RED = 1; }
  message M {
    repeated int64 big = 1; sint64 zigzag = 2; repeated float ratio = 3; Color color = 4;
    map<string, int32> counts = 5; M next = 6; string name = 7; uint64 hash = 8;
  }`);

function tallyOf(...messages: Uint8Array[]) {
  const tally = new Tally(modelOf(schema, schema.message("M")));
  const faults = asRecords(messages).flatMap((record) => tally.add(record) ?? []);
  return { tally, faults, fields: Object.fromEntries(fieldStats(tally.root).map((field) => [field.name, field])) };
}

test("ranges are exact, with packed and plain values together", () => {
  const { fields } = tallyOf(
    join(len(1, varint(2n ** 53n + 1n), varint(-(2n ** 63n))), int(1, 4), int(2, 5), int(8, 2n ** 64n - 1n)),
    join(len(3, bytesOf(Float32Array.of(0.1, Number.NaN))), fixed(3, Float32Array.of(-2)), int(2, 4)),
  );
  expect(fields.big).toMatchObject({ count: 3, bytes: 22, min: -(2n ** 63n), max: 2n ** 53n + 1n });
  expect(fields.zigzag).toMatchObject({ min: -3, max: 2 });
  expect(fields.hash).toMatchObject({ min: 2n ** 64n - 1n, max: 2n ** 64n - 1n });
  expect(fields.ratio).toMatchObject({ count: 3, min: -2, max: 0.1, nonFinite: 1 });
});

test("enums go by name and maps by key", () => {
  const entry = (key: string, value: number) => len(5, len(1, key), int(2, value));
  const { fields } = tallyOf(join(int(4, 1), entry("a", 1), entry("b", 9)), join(int(4, 1), entry("a", 3)), int(4, 7));
  expect(fields.color.values).toEqual([
    { value: "RED", count: 2 },
    { value: "7", count: 1 },
  ]);
  expect(fields.counts.keys).toMatchObject([
    { path: 'counts["a"]', count: 2, bytes: 14, min: 1, max: 3 },
    { path: 'counts["b"]', count: 1, bytes: 7, min: 9, max: 9 },
  ]);
});

test("unknown numbers and wrong wire types are counted, below recursion too", () => {
  const { tally, fields } = tallyOf(join(len(99, "abc"), int(7, 1), len(6, len(6, int(50, 1)))));
  expect(fields["#99"]).toMatchObject({ unknown: true, type: "length-delimited", bytes: 6 });
  expect(fields["#7"]).toMatchObject({ unknown: true, type: "varint", bytes: 2 });
  expect(fields.next).toMatchObject({ folded: true, bytes: 7 });
  expect(tally.unknownBytes).toBe(11);
});

test("a fault has its record, offset and path", () => {
  const { faults } = tallyOf(int(4, 1), len(6, len(7, hex("ff"))), len(3, hex("00 00 40")), hex("08 01 0a 05 00"));
  expect(faults).toMatchObject([
    { record: 1, offset: 2, path: "next.name", reason: "The string is not valid UTF-8." },
    { record: 2, offset: 0, path: "ratio", reason: expect.stringContaining("packed run") },
    {
      record: 3,
      offset: 2,
      path: expect.any(String),
      reason: expect.stringContaining("it claims 5 bytes, with 1 left"),
    },
  ]);
});

test("unknown bytes and fields are those that the decoder finds in sound records", () => {
  const closed = Schema.fromProto(`syntax = "proto2"; enum E { Z = 0; A = 1; }
    message M { optional E e = 1; repeated E es = 2; optional M next = 3; map<string, M> byName = 4; }`);
  const tally = new Tally(modelOf(closed, closed.message("M")), { strictWireTypes: true });
  const records = [
    join(int(1, 1), int(1, 7), len(2, hex("01 09 01"))),
    join(len(3, int(1, 7)), len(4, len(2, int(8, 1)), len(1, "k"))),
    join(int(9, 1), len(1, "x")),
  ];
  const faults = asRecords(records).map((record) => tally.add(record)?.path);
  expect(faults).toEqual([undefined, undefined, "e"]);
  expect(tally.unknownBytes).toBe(2 + 1 + 2 + 2);
  expect(tally.unknownFields).toEqual([1, 2, 8].map((number) => ({ typeName: "M", number })));
  const fields = Object.fromEntries(fieldStats(tally.root).map((field) => [field.name, field]));
  expect(fields.es).toMatchObject({ count: 2, bytes: 4, values: [{ value: "A", count: 2 }] });
  expect(fields["#2"]).toMatchObject({ count: 1, bytes: 1 });
  expect(fields.byName.keys).toMatchObject([{ name: '["k"]', count: 1, bytes: 9, folded: true }]);
});

test("lengths give the histogram that the same numbers do", () => {
  fc.assert(
    fc.property(fc.array(fc.oneof(fc.nat(5), fc.nat(70), fc.nat(5000)), { minLength: 1, maxLength: 60 }), (lengths) => {
      const [ofLengths, ofNumbers] = [new Distribution(true), new Distribution(true)];
      for (const length of lengths) ofLengths.addNatural(length);
      for (const length of lengths) ofNumbers.add(length);
      expect([ofLengths.range, ofLengths.histogram(8)]).toEqual([ofNumbers.range, ofNumbers.histogram(8)]);
    }),
    { seed: 1 },
  );
});

test("a histogram counts each value in the bin that it says", () => {
  const values = fc.oneof(
    fc.integer(),
    fc.integer({ min: -20, max: 20 }),
    fc.float({ noNaN: true, noDefaultInfinity: true }),
  );
  fc.assert(
    fc.property(fc.array(values, { minLength: 1, maxLength: 60 }), (numbers) => {
      const distribution = new Distribution(numbers.every(Number.isInteger));
      for (const value of numbers) distribution.add(value);
      const { start, width, counts } = distribution.histogram(8);
      const within = (bin: number) => numbers.filter((x) => x >= start + bin * width && x < start + (bin + 1) * width);
      expect(counts).toEqual(counts.map((_, bin) => within(bin).length));
      expect(counts.reduce((sum, count) => sum + count)).toBe(numbers.length);
      expect(counts.length).toBeLessThanOrEqual(8);
    }),
    { seed: 6, numRuns: 300 },
  );
});

test("checking finds the faults and unknown fields that counting does", () => {
  const messages = [int(4, 1), int(9, 1), len(6, int(10, 1)), int(4, 1), int(4, 1), len(7, [0xff]), int(11, 1)];
  const { tally, faults } = tallyOf(...messages);
  const checker = new Tally(tally.root.model);
  expect(asRecords(messages).flatMap((record) => checker.check(record) ?? [])).toEqual(faults);
  expect(faults).toMatchObject([{ record: 5, path: "name" }]);
  expect([checker.unknownBytes, checker.unknownFields.map(({ number }) => number)]).toEqual([6, [9, 10, 11]]);
});
