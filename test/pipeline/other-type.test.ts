// Inputs that are, or turn into, another type, beside sound ones that look much like them.
import { describe, expect, test } from "vitest";
import { compile } from "../../src/decoder/compile.ts";
import { convert } from "../../src/node/index.ts";
import { Schema } from "../../src/schema/schema.ts";
import { workspace } from "../node/fixtures.ts";
import { frame } from "../support/frames.ts";
import { times } from "../support/lists.ts";
import { Random } from "../support/random.ts";
import { noise } from "../support/shapes.ts";
import { fixed, int, join, len } from "../support/wire.ts";
import { rowsOf } from "./decode.ts";

const PROTO = `syntax = "proto2";
  message Entry {
    optional string name = 1; optional string note = 2; optional int32 level = 3; optional Part part = 4;
    optional bool last = 5; oneof body { Part start = 6; }
  }
  message Part { optional int32 a = 1; optional int32 b = 2; optional int32 c = 3; optional string text = 4; }
  message Wrapper { repeated Part parts = 1; }`;
const schema = Schema.fromProto(PROTO);

const double = (number) => fixed(number, Float64Array.of(1.5));
const own = (count) => times(count, () => join(len(1, "a name"), len(2, "a note on it"), int(3, 2), len(4, int(1, 7))));
/** Half are bad records of an Entry, and half would give rows. */
const foreign = (count) =>
  Array.from({ length: count }, (_, index) =>
    join(len(1, int(1, 300), len(2, "id")), len(2, len(3, "child")), len(index % 2 ? 3 : 9, "some payload")),
  );

function read(records, { message = "Entry", fields, framing = "delimited", ...options } = {}) {
  return rowsOf(frame(framing, records), compile({ schema, message, fields }), { framing, ...options });
}

describe("a stretch of another type", () => {
  const turn = { kind: "data", record: 500, reason: expect.stringContaining("another message type") };

  test.each(["delimited", "tfrecord", "base64"])("stops a job that skips, in %s", async (framing) => {
    await expect(read([...own(500), ...foreign(20)], { framing, onError: "skip" })).rejects.toMatchObject(turn);
  });

  test("is found in the middle, where no selected field shows it, and whatever the batches", async () => {
    const records = [...own(500), ...foreign(20), ...own(500)];
    const offset = frame("delimited", own(500)).length;
    for (const options of [{ fields: ["last"] }, { onError: "skip", batchRows: 6 }])
      await expect(read(records, options)).rejects.toMatchObject({ ...turn, offset });
  });

  test("is found for a type of one field", async () => {
    const records = [...times(500, () => len(1, int(1, 5))), ...times(20, () => join(int(1, 5), double(2), int(3, 1)))];
    await expect(read(records, { message: "Wrapper", onError: "skip" })).rejects.toMatchObject(turn);
  });

  test("is read where unknown fields are allowed", async () => {
    expect(await read([...own(500), ...foreign(20)], { allowUnknown: true })).toHaveLength(520);
  });

  test("gets one verdict on any number of threads", async () => {
    const half = Buffer.concat(Array(300).fill(frame("delimited", own(1000))));
    const { at } = workspace({ "s.proto": PROTO, data: Buffer.concat([half, frame("delimited", foreign(20)), half]) });
    const job = { inputs: at("data"), schema: at("s.proto"), message: "Entry", output: at("o.arrow"), onError: "skip" };
    for (const threads of [1, 3])
      await expect(convert({ ...job, threads })).rejects.toMatchObject({ ...turn, record: 300_000 });
  });
});

describe("no other type is seen in", () => {
  const around = (records) => [...own(2000), ...records, ...own(10)];

  test.each([
    ["a run of new oneof members", (index) => len(20 + (index % 5), "the payload of a new member")],
    ["records that are mostly new fields", () => join(int(3, 1), double(10), double(11), len(12, "more"))],
    ["a oneof member whose type was replaced", () => len(6, double(1), double(2), double(3))],
    ["two fields whose types have changed", () => join(double(1), double(3), double(10))],
    ["text that is not UTF-8", () => join(len(1, [0xe9, 0xe8]), len(2, [0xe9, 0xe8]), len(4, len(4, [0xe9, 0xe8])))],
  ])("%s", async (_, make) => {
    const records = around(Array.from({ length: 100 }, (_, index) => make(index)));
    expect(await read(records, { fields: ["last"] })).toHaveLength(records.length);
    expect((await read(records, { onError: "skip" })).length).toBeGreaterThanOrEqual(2010);
  });

  test("fields that have had other types from the start", async () => {
    const changed = (text) => join(len(1, text), double(2), double(3), double(4));
    const records = [...times(200, () => changed("long ".repeat(100))), ...times(100, () => changed("short"))];
    expect(await read(records, { fields: ["name"] })).toHaveLength(300);
  });

  test("a few stray records", async () => {
    expect(await read(around(foreign(6)), { onError: "skip" })).toHaveLength(2013);
  });

  test("a run of records that are noise", async () => {
    const random = new Random(1);
    const records = around(times(5000, () => noise(random, 1 + random.below(40))));
    expect((await read(records, { onError: "skip", trustLengths: true })).length).toBeGreaterThanOrEqual(2010);
  });
});

describe("an input with no unknown field", () => {
  const wrongType = "probably the wrong message type";

  test("is refused if nearly all of it is a list in a singular field", async () => {
    const listed = (count) => times(50, () => len(4, ...times(count, () => len(4, "one value of a list"))));
    await expect(read(listed(7))).rejects.toThrow(wrongType);
    expect(await read(listed(7), { allowUnknown: true })).toHaveLength(50);
    expect(await read(listed(2))).toHaveLength(50);
  });

  test("is refused if nearly all of it is a message in a string, however long", async () => {
    const message = join(times(5000, () => len(2, int(1, 300))));
    await expect(read([len(1, message)])).rejects.toThrow(wrongType);
    expect(await read([len(1, Buffer.alloc(30_000, "caf\xe9 ", "latin1"))])).toHaveLength(1);
  });

  test("is read if it is messages that were joined to merge them", async () => {
    const joined = join(times(100, () => len(1, "only the last name counts")));
    expect(await rowsOf(joined, compile({ schema, message: "Entry" }), { framing: "message" })).toHaveLength(1);
  });
});
