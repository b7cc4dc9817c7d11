import { describe, expect, test } from "vitest";
import { chunked, FRAME, frame, sampleRecords } from "../support/frames.ts";
import { random } from "../support/random.ts";
import { hex, join, len, toHex } from "../support/wire.ts";
import { blocksOf, payloads, read } from "./read.ts";

const SKIP = { onError: "skip" };
const records = sampleRecords(60);
const expected = records.map(toHex);

describe.each(["delimited", "tfrecord", "u32be", "u32le", "grpc"])("%s", (framing) => {
  const frames = records.map(FRAME[framing]);
  const bytes = join(frames);
  const offsetOf = (index) => join(frames.slice(0, index)).length;

  test("a cut at any byte of the last frame loses only that record", async () => {
    const last = offsetOf(59);
    for (let length = last + 1; length < bytes.length; length++) {
      for (const options of [{}, SKIP]) {
        const found = await read(bytes.subarray(offsetOf(57), length), framing, options);
        expect(found).toMatchObject([
          { hex: expected[57] },
          { hex: expected[58] },
          { lost: length - last, reason: expect.stringContaining("cut off") },
        ]);
      }
    }
  });

  test("a spoiled length loses only its record, whose range and bytes are reported", async () => {
    for (let index = 0; index < 60; index += 3) {
      const spoiled = join(bytes);
      const headerBytes = frames[index].length - records[index].length - (framing === "tfrecord" ? 4 : 0);
      spoiled[offsetOf(index) + (index % headerBytes)] ^= 0x40;
      const found = await read(spoiled, framing, SKIP);
      expect(found.map((entry) => entry.hex ?? null)).toEqual(expected.with(index, null));
      expect(found[index]).toMatchObject({ frame: offsetOf(index), lost: frames[index].length });
      expect(await read(chunked(spoiled, 50), framing, { ...SKIP, blockBytes: 90 })).toEqual(found);
      const [{ damage }] = await blocksOf(spoiled, framing, SKIP);
      expect(damage[0].bytes).toEqual(spoiled.subarray(offsetOf(index), offsetOf(index + 1)));
    }
  });

  test("reading goes on after a stretch of noise", async () => {
    const next = random(5);
    const noise = Uint8Array.from({ length: 20_000 }, () => next(256));
    const found = await payloads(join(frames.slice(0, 30), noise, frames.slice(30)), framing, {
      ...SKIP,
      blockBytes: 999,
    });
    expect(found.slice(0, 30)).toEqual(expected.slice(0, 30));
    expect(found.slice(-30)).toEqual(expected.slice(30));
  });

  test("bad payloads in sound frames are handed on one by one", async () => {
    const next = random(9);
    const spoil = [(record) => record.subarray(0, -1), (record) => join(record, hex("07")), () => hex("08 80 80")];
    const mixed = sampleRecords(500).map((record) => (next(2) ? record : spoil[next(3)](record)));
    expect(await payloads(frame(framing, mixed), framing, SKIP)).toEqual(mixed.map(toHex));
  });
});

test("lookalikes inside a bad payload do not overrule lengths that lead to a record", async () => {
  const lookalikes = frame("delimited", sampleRecords(3, 2, 5));
  const filler = new Uint8Array(3000).fill(7);
  const mixed = [...records.slice(0, 5), join(hex("07"), lookalikes, filler), hex("0f"), ...records.slice(5, 10)];
  expect(await payloads(frame("delimited", mixed), "delimited", SKIP)).toEqual(mixed.map(toHex));
});

test("when failing, the first damaged frame is the last thing read", async () => {
  const bytes = frame("tfrecord", records);
  bytes[FRAME.tfrecord(records[0]).length] ^= 1;
  expect(await payloads(bytes, "tfrecord", { blockBytes: 100 })).toEqual([expected[0], null]);
});

test("a flipped TFRecord payload byte makes that record bad", async () => {
  const bytes = frame("tfrecord", records);
  bytes[14] ^= 1;
  expect(await payloads(bytes, "tfrecord", SKIP)).toEqual(expected.with(0, null));
});

describe("the elements of one message", () => {
  const roles = { 1: "element", 2: "context", 3: "other" };
  const elements = { roleOf: (id) => roles[id] ?? "unknown", messages: true };
  const tagged = records.map((record) => len(1, record));

  test("other fields are counted and dropped as they arrive", async () => {
    let largest = 0;
    const allocate = (length) => {
      largest = Math.max(largest, length);
      return new Uint8Array(length);
    };
    const [other, unknown, group] = [len(3, new Uint8Array(3e6)), len(9, new Uint8Array(2e6)), hex("4b 08 01 4c")];
    const bytes = join(tagged[0], other, len(2, "a"), unknown, group, tagged[1], len(2, "b"));
    const blocks = await blocksOf(chunked(bytes, 10_000), "message", { elements, allocate, blockBytes: 20_000 });
    const sum = (key) => blocks.reduce((total, block) => total + (block[key] ?? block.elements[key]), 0);
    expect(sum("unknownBytes")).toBe(unknown.length + group.length);
    expect(sum("otherBytes")).toBe(bytes.length - tagged[0].length - tagged[1].length);
    expect(toHex(join(blocks.map((block) => block.elements.context)))).toBe("120161120162");
    expect(blocks.at(-1).end).toMatchObject({ offset: bytes.length, record: 2 });
    expect(largest).toBe(20_000);
  });

  test("a cut in a dropped field is reported", async () => {
    const bytes = join(tagged[0], len(3, new Uint8Array(3e6))).subarray(0, -1);
    const found = await read(chunked(bytes, 50_000), "message", { elements });
    expect(found).toMatchObject([{ record: 0 }, { frame: tagged[0].length, lost: bytes.length - tagged[0].length }]);
  });

  test.each([0, 1])("a spoiled byte %i of an element's header loses only that element", async (at) => {
    const bytes = join(tagged);
    bytes[join(tagged.slice(0, 20)).length + at] ^= 0x46;
    expect(await payloads(bytes, "message", { elements, ...SKIP })).toEqual(tagged.map(toHex).with(20, null));
  });
});
