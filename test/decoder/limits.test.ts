/** Bad arguments, bad records and limits: each is a clear error, after which the decoder works as before. */
import { describe, expect, test } from "vitest";
import { compile } from "../../src/decoder/compile.ts";
import { Scratch } from "../../src/decoder/scratch.ts";
import { MAX_RECORD_BYTES } from "../../src/limits.ts";
import { errorOf } from "../support/errors.ts";
import { times } from "../support/lists.ts";
import { group, hex, int, join, len, tag, varint } from "../support/wire.ts";
import { bytesOf, proto3 } from "./support/examples.ts";

const schema = proto3(`
  message Wide { ${times(1000, (index) => `double f${index} = ${index + 1};`).join(" ")} }
  message Item { string name = 1; repeated sint32 r = 2; }
  message M { int32 id = 1; repeated Item items = 2; M next = 3; repeated Wide wide = 4; bytes blob = 5; }`);
const decoder = compile({ schema, message: "M" });
const GOOD = join(int(1, 7), len(2, len(1, "a"), int(2, 3)));
const ROW = { id: 7, items: [{ name: "a", r: [-2] }], next: null, wide: [], blob: hex("") };

function refusal(run: () => unknown) {
  const error = errorOf(run);
  expect(decoder.decode([GOOD, GOOD]).toRows()).toEqual([ROW, ROW]);
  return error;
}

/** `count` empty elements of `wide`, each of which takes 8,000 bytes in a batch. */
const wide = (count: number) => Buffer.alloc(2 * count, hex("22 00"));
const blob = (size: number) => Buffer.concat([join(tag(5, 2), varint(size))], 1 + varint(size).length + size);
const nested = (depth: number, inner = new Uint8Array(0)) =>
  times(depth, () => 0).reduce((bytes) => len(3, bytes), inner);
const groups = (depth: number) => times(depth, () => 0).reduce((bytes) => group(9, bytes), new Uint8Array(0));

test.each([
  ["a cut varint", "0801 0880", 2, "id", "truncated"],
  ["a length past the end", "1205 0a00", 0, "items", "truncated"],
  ["a length that wraps around", "12 f5ffffffffffffffff01", 0, "items", "truncated"],
  ["a varint of 11 bytes", "08 8080808080808080808000", 0, "id", "longer than 10"],
  ["the field number 0", "0801 0000", 2, "", "Invalid tag"],
  ["the wire type 7", "0f", 0, "id", "Invalid tag"],
  ["an end of no group", "1201 4c", 2, "items.9", "group"],
  ["a group that another ends", "4b 54", 1, "9", "group"],
  ["invalid text", "1200 1203 0a01ff", 4, "items.name", "UTF-8"],
  ["a cut packed run", "1204 1202 0180", 2, "items.r", "packed run"],
])("a record with %s is bad, with its place", (_, bytes, offset, path, reason) => {
  const error = refusal(() => decoder.decode([GOOD, hex(bytes), GOOD]));
  expect(error).toMatchObject({ kind: "data", record: 1, offset, path, reason: expect.stringContaining(reason) });
  const { batch } = decoder.decodePart([GOOD, hex(bytes), GOOD], { onError: "skip" });
  expect([batch.toRows(), batch.errors]).toEqual([[ROW, ROW], [{ record: 1, offset, path, message: error.reason }]]);
});

test("the place of a cut tag does not depend on the next record", () => {
  for (const next of [GOOD, hex("00")]) {
    expect(refusal(() => decoder.decode([hex("12 02 90 80"), next]))).toMatchObject({ offset: 2, path: "items" });
  }
});

test.each([
  [{ message: "Itme" }, "argument", "Nearest: Item"],
  [{ feilds: [] }, "argument", "Nearest: fields"],
  [{ fields: "id" }, "argument", "array of paths"],
  [{ onError: "ignore" }, "argument", "one of fail, skip"],
  [{ schema: "message M {}" }, "argument", "Schema.fromProto"],
  [{ schema: undefined }, "argument", 'give a "schema"'],
])("compile refuses %j", (options, kind, reason) => {
  const error = errorOf(() => compile({ schema, message: "M", ...options }));
  expect(error).toMatchObject({ kind, reason: expect.stringContaining(reason) });
});

test("compile takes a protobuf-es descriptor with no schema", () => {
  expect(
    compile({ message: schema.message("M") })
      .decode([GOOD])
      .toRows(),
  ).toEqual([ROW]);
});

test.each([
  ["one record outside a list", GOOD],
  ["null", null],
  ["a record that is not bytes", [GOOD, "08"]],
  ["offsets that fall", { data: GOOD, offsets: Int32Array.of(0, 2, 0) }],
  ["offsets past the data", { data: GOOD, offsets: Int32Array.of(0, 2, 99) }],
  ["a negative offset", { data: GOOD, offsets: Int32Array.of(-1, 2) }],
])("decode refuses %s", (_, records) => expect(refusal(() => decoder.decode(records)).kind).toBe("argument"));

test.each([
  ["messages", nested],
  ["unknown groups", groups],
  ["both together", (depth: number) => nested(50, groups(depth - 50))],
])("%s may nest 100 deep", (_, make) => {
  expect(decoder.decode([join(make(100))]).numRows).toBe(1);
  const error = refusal(() => decoder.decode([join(make(101))]));
  expect(error).toMatchObject({ kind: "data", reason: expect.stringContaining("100 deep") });
});

test("a million open groups do not overflow the stack", () => {
  expect(refusal(() => decoder.decode([Buffer.alloc(1e6, 0x4b)])).reason).toContain("100 deep");
});

test("a record past the limit is refused unread", () => {
  const error = refusal(() => decoder.decode([GOOD, new Uint8Array(MAX_RECORD_BYTES + 1)]));
  expect(error).toMatchObject({ kind: "limit", record: 1 });
});

describe("records that expand thousands of times", () => {
  test("are a limit error where one batch is asked for", () => {
    expect(refusal(() => decoder.decode(Array(300).fill(wide(1000)))).kind).toBe("limit");
  });

  test("come in parts under a cap", () => {
    const { next, expandedBytes } = decoder.decodePart(Array(300).fill(wide(1000)), { maxBytes: 20e6 });
    expect(next).toBe(3);
    expect(expandedBytes).toBeLessThan(25e6);
  });

  test("are named if one alone does not fit", () => {
    const error = refusal(() => decoder.decodePart([GOOD, wide(300_000)], { start: 1 }));
    expect(error).toMatchObject({ kind: "limit", record: 1 });
  });

  test("include those whose rows repeat a large ancestor", () => {
    const repeating = compile({ schema, message: "M", rows: "wide", fields: ["/blob"] });
    expect(refusal(() => repeating.decode([Buffer.concat([blob(1e6), wide(3000)])])).kind).toBe("limit");
  });
});

test("scratch memory does not stay huge after a huge record, good or bad", () => {
  const huge = blob(140e6);
  expect(decoder.decode([huge]).column("blob").values).toHaveLength(140e6);
  expect(Scratch.current.bytes.length).toBeLessThan(32e6);
  expect(refusal(() => decoder.decode([Buffer.concat([huge, bytesOf("08")])])).kind).toBe("data");
  expect(Scratch.current.bytes.length).toBeLessThan(32e6);
});
