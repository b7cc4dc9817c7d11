import { fromBinary, toBinary } from "@bufbuild/protobuf";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { chooseReading } from "../../src/detect/choose.ts";
import { losses, protoText } from "../../src/explore/proto-text.ts";
import { Schema } from "../../src/schema/schema.ts";
import { times } from "../support/lists.ts";
import { bytesOf, delimited, fixed, group, hex, int, join, len, varint } from "../support/wire.ts";
import { guess } from "./guess.ts";

const declarations = async (messages: Uint8Array[], overrides?: string[]) =>
  protoText((await guess(messages, overrides)).root)
    .split("\n")
    .filter((line) => line.startsWith("  "))
    .map((line) => line.trim());

/** Another library reads the records by the guessed schema, drops what is unknown, and must write the same bytes. */
async function expectLossless(messages: Uint8Array[]) {
  const proto = protoText((await guess(messages)).root);
  const type = Schema.fromProto(proto).message("Record");
  for (const bytes of messages) {
    expect(toBinary(type, fromBinary(type, bytes, { readUnknownFields: false }))).toEqual(bytes);
  }
  return proto;
}

describe("types", () => {
  test.each([
    ["optional string f1 = 1;", [hex("0a 02 78 73")]],
    ["optional string f1 = 1;", [len(1, "naïve\n日本語"), len(1, "")]],
    ["optional F1 f1 = 1;", [hex("0a 02 78 73"), hex("0a 02 78 01")]],
    ["optional F1 f1 = 1;", [len(1, len(1, "a line feed and a printable length come first"))]],
    ["optional F1 f1 = 1;", times(8, (i) => len(1, len(4, "x".repeat(40 + i))))],
    ["optional bytes f1 = 1;", [len(1, "fine"), len(1, hex("ff fe"))]],
    ["repeated int64 f1 = 1 [packed = true];", times(20, (i) => len(1, varint(i), varint(300 * i), varint(7)))],
    ["repeated int64 f1 = 1 [packed = true];", [int(1, 3), len(1, hex("01 02"))]],
    ["repeated float f1 = 1 [packed = true];", [len(1, bytesOf(Float32Array.of(0.1, 2.7, 0, -33.3)))]],
    ["repeated double f1 = 1 [packed = true];", [len(1, bytesOf(Float64Array.of(1, 2.5, 0, 100)))]],
    ["repeated fixed64 f1 = 1 [packed = true];", [len(1, bytesOf(BigUint64Array.of(3n, 0n, 70n)))]],
    ["repeated bytes f1 = 1;", [join(len(1, hex("01 02 03")), len(1, hex("04")))]],
    ["optional bytes f1 = 1;", [len(1, hex("81 00 07"))]],
    ["optional double f1 = 1;", [fixed(1, Float64Array.of(39.9))]],
    ["optional fixed64 f1 = 1;", [fixed(1, BigUint64Array.of(1734093473340566000n))]],
    ["optional sfixed32 f1 = 1;", [fixed(1, Int32Array.of(-2)), fixed(1, Int32Array.of(5))]],
    ["optional int64 f1 = 1;", [int(1, -1)]],
    ["optional uint64 f1 = 1;", [int(1, 2n ** 63n + 12345n)]],
  ])("%s (%#)", async (expected, messages) => {
    expect((await declarations(messages))[0]).toBe(expected);
  });

  test("the last record counts as much as the first", async () => {
    const usual = times(3000, (i) => join(int(1, i), len(2, `name ${i}`), len(3, int(1, i), len(2, "x".repeat(20)))));
    const last = join(int(1, 1), int(1, 2), len(2, hex("c0")), len(3, hex("08")), int(9, 0));
    expect(await declarations([...usual, last])).toEqual([
      "repeated int64 f1 = 1;",
      "optional bytes f2 = 2;",
      "optional bytes f3 = 3; // a message, but some of its values do not parse",
      "optional int64 f9 = 9;",
    ]);
    expect((await guess([...usual, last])).oddities).toMatchObject([{ record: 3000, offset: 9, path: "3" }]);
  });

  test("a message that protoc could not declare stays as bytes, and at the top is reported", async () => {
    const reserved = times(20, (i) => len(1, int(1, i), int(19_500, 1), len(2, "some text")));
    expect(await expectLossless(reserved)).toContain("optional bytes f1 = 1;");
    expect(losses((await guess([int(1, 1), fixed(1, Int32Array.of(1))])).root)).toEqual([
      "field 1 is written both as varint and as fixed32",
    ]);
  });

  test("overrides", async () => {
    const record = [hex("0a 02 78 73")];
    expect(await declarations(record, ["1=message"])).toEqual(["optional F1 f1 = 1;", "optional int64 f15 = 15;"]);
    expect(await declarations(record, ["f1.f15=sint32"])).toContain("optional sint32 f15 = 15;");
    expect(await declarations(record, ["1=uint32"])).toEqual(["repeated uint32 f1 = 1 [packed = true];"]);
    await expect(guess(record, ["1=float"])).rejects.toThrow("Field 1 cannot be float");
    await expect(guess(record, ["2=string"])).rejects.toThrow("no field 2");
    expect(() => guess(record, ["1=text"])).toThrow("2.1=string");
  });
});

describe("recursion", () => {
  const tree = (depth: number) =>
    times(depth, (level) => level).reduce(
      (sub, level) => join(len(2, sub), len(3, sub), int(4, level)),
      len(1, "leaf"),
    );

  test("a tree too bushy to spell out becomes a few types", async () => {
    const proto = protoText((await guess([tree(15)])).root);
    expect(proto.match(/^message/gm)?.length).toBeLessThan(12);
    expect(proto).not.toContain("bytes");
    await expectLossless([tree(7)]);
  });

  test("nesting past the depth limit stays as bytes", async () => {
    const chain = times(150, () => 0).reduce((inner) => join(int(1, 1), len(2, inner)), int(1, 1));
    expect(await expectLossless([chain])).toContain("nested too deep");
  });
});

test("any records come back unchanged through their guessed schema", async () => {
  const { message } = fc.letrec<{ message: Uint8Array; field: (id: number) => Uint8Array }>((tie) => ({
    message: fc
      .array(fc.tuple(fc.integer({ min: 1, max: 4 }), tie("field")), { maxLength: 4 })
      // In order of number, as the other library writes them. Each tag here is one byte.
      .map((fields) => join(...fields.map(([id, make]) => make(id)).sort((a, b) => a[0] - b[0]))),
    field: fc.oneof(
      { maxDepth: 4 },
      fc.uint8Array({ maxLength: 9 }).map((bytes) => (id: number) => len(id, bytes)),
      fc.string().map((value) => (id: number) => len(id, value)),
      fc.bigInt(-5n, 2n ** 64n - 1n).map((value) => (id: number) => int(id + 4, value)),
      fc.double().map((value) => (id: number) => fixed(id + 8, Float64Array.of(value))),
      { weight: 3, arbitrary: tie("message").map((inner) => (id: number) => len(id, inner)) },
    ),
  }));
  await fc.assert(
    fc.asyncProperty(fc.array(message, { minLength: 1, maxLength: 6 }), async (messages) => {
      await expectLossless(messages);
    }),
    { seed: 6, numRuns: 300 },
  );
});

test("groups make the schema an edition", async () => {
  expect(await expectLossless([join(group(1, int(2, 5)), group(1), group(3))])).toContain('edition = "2023"');
});

describe("framing", () => {
  const messages = times(30, (i) => join(int(1, i), len(2, "abc".repeat(i))));
  const prefix = (length: number, littleEndian: boolean) => {
    const view = new DataView(new ArrayBuffer(4));
    view.setUint32(0, length, littleEndian);
    return bytesOf(view);
  };
  const guessFraming = (sample) => chooseReading(sample, { type: null }).readings[0];
  const framingOf = (data: Uint8Array, complete = true) => guessFraming({ data, complete })?.framing;

  test.each<[string, (record: Uint8Array) => Uint8Array]>([
    ["delimited", delimited],
    ["message", (record) => len(1, record)],
    ["u32be", (record) => join(prefix(record.length, false), record)],
    ["u32le", (record) => join(prefix(record.length, true), record)],
    ["grpc", (record) => join(hex("00"), prefix(record.length, false), record)],
    ["hex", (record) => Buffer.from(`${Buffer.from(record).toString("hex")}\n`)],
    ["base64", (record) => Buffer.from(`${Buffer.from(record).toString("base64")}\r\n`)],
  ])("%s, whole, sampled or cut off", (framing, frame) => {
    const data = join(...messages.map(frame));
    const start = data.subarray(0, 701);
    expect([framingOf(data), framingOf(start, false), framingOf(start)]).toEqual([framing, framing, framing]);
  });

  test("a Confluent header", () => {
    const data = join(...messages.map((record) => delimited(join(hex("00 00000007 00"), record))));
    expect(guessFraming({ data, complete: true })).toMatchObject({ framing: "delimited", confluent: true });
  });

  test("a long first record whose length also reads as a tag", () => {
    const record = join(...times(40_000, (i) => len(1, int(1, i), len(2, "twenty bytes of text"))));
    expect(framingOf(join(delimited(record), delimited(record)).subarray(0, 1.5 * record.length), false)).toBe(
      "delimited",
    );
  });

  test("text and noise are not taken for records", () => {
    expect(framingOf(Buffer.from('name: "a"\nid: 7\n'))).toBe("text");
    expect(framingOf(hex("ff".repeat(500)))).toBeUndefined();
  });
});
