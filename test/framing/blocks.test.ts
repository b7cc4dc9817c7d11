import { deflateSync, gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { openBytes } from "../../src/detect/compression.ts";
import { blockBuffers } from "../../src/framing/block-memory.ts";
import { readBlocks } from "../../src/framing/blocks.ts";
import { expand } from "../../src/framing/expand.ts";
import { chunked, FRAME, frame, RECORD_FRAMINGS, sampleRecords, tfHeader } from "../support/frames.ts";
import { hex, join, toHex, u32, varint } from "../support/wire.ts";
import { blocksOf, payloads, read } from "./read.ts";

const records = sampleRecords(40);
const expected = records.map(toHex);

describe.each(RECORD_FRAMINGS)("%s", (framing) => {
  const bytes = frame(framing, records);

  test("any split into chunks and blocks gives the same records and offsets", async () => {
    let offset = 0;
    const places = records.map((record, index) => {
      const place = { record: index, frame: offset, hex: toHex(record) };
      offset += FRAME[framing](record).length;
      return place;
    });
    expect(await read(bytes, framing)).toEqual(places);
    for (const [size, blockBytes] of [
      [1, 4096],
      [7, 1],
      [100, 300],
      [5000, 64],
    ]) {
      expect(await read(chunked(bytes, size), framing, { blockBytes })).toEqual(places);
    }
  });

  test("an empty input has no records", async () => {
    expect(await read(hex(""), framing)).toEqual([]);
  });

  test("ranges that tile the input hold each record once", async () => {
    const cuts = [0, 1, FRAME[framing](records[0]).length, 1000, 1001, bytes.length - 1, Infinity];
    const shares = cuts
      .slice(1)
      .map((end, index) => read(bytes, framing, { range: { start: cuts[index], end }, blockBytes: 500 }));
    expect((await Promise.all(shares)).flat()).toEqual(await read(bytes, framing));
  });

  test("reading resumes at the end of any block", async () => {
    const all = await read(bytes, framing);
    for (const { end } of await blocksOf(bytes, framing, { blockBytes: 1000 })) {
      expect(await read(bytes.subarray(end.offset), framing, { from: end, compression: "none" })).toEqual(
        all.slice(end.record),
      );
    }
  });

  test("a block can be transferred before the next is read", async () => {
    let count = 0;
    for await (const block of readBlocks(await openBytes(bytes), framing, { blockBytes: 700 })) {
      count += structuredClone(block, { transfer: blockBuffers(block) }).frames.length;
    }
    expect(count).toBe(records.length);
  });
});

test("empty records are told from none", async () => {
  expect(await payloads(hex("00"), "delimited")).toEqual([""]);
  expect(await payloads(hex("00 02 08 05 00"), "delimited")).toEqual(["", "0805", ""]);
  expect(await payloads(join('\n""\n\nCAU=\n'), "base64")).toEqual(["", "0805"]);
  expect(await payloads(hex(""), "message")).toEqual([""]);
});

test("a padded length prefix is read", async () => {
  expect(await payloads(hex("82 80 80 80 00 08 05"), "delimited")).toEqual(["0805"]);
});

test("a TFRecord written by TensorFlow passes its checksums", async () => {
  expect(await payloads(hex("020000000000000078270b340805e19d6fe3"), "tfrecord")).toEqual(["0805"]);
});

test("a TFRecord payload larger than the checksum's window is checked throughout", async () => {
  const bytes = frame("tfrecord", [hex("0801"), new Uint8Array(100_003).fill(7), hex("0802")]);
  expect((await payloads(bytes, "tfrecord")).map((payload) => payload?.length)).toEqual([4, 200_006, 4]);
  bytes[99_000] ^= 1;
  expect(await payloads(bytes, "tfrecord")).toEqual(["0801", null, "0802"]);
});

describe("limits", () => {
  test.each([
    ["delimited", varint(2 ** 30 + 1)],
    ["tfrecord", tfHeader(2 ** 40)],
    ["u32be", u32(2 ** 31)],
  ])("%s refuses a length past the limit at once", async (framing, header) => {
    expect(await read(join(header, hex("0801")), framing)).toMatchObject([{ kind: "limit" }]);
  });

  test("a length allocates nothing before its bytes arrive", async () => {
    let largest = 0;
    const allocate = (length) => {
      largest = Math.max(largest, length);
      return new Uint8Array(length);
    };
    const source = chunked(join(varint(2 ** 30), new Uint8Array(10_000)), 1000);
    const [entry] = await read(source, "delimited", { allocate, blockBytes: 1000 });
    expect(entry.reason).toMatch(/cut off/);
    expect(largest).toBeLessThanOrEqual(20_010);
  });

  test("a large record is copied a bounded number of times", async () => {
    let total = 0;
    const allocate = (length) => {
      total += length;
      return new Uint8Array(length);
    };
    const bytes = frame("u32le", [new Uint8Array(3_000_000)]);
    const [block] = await blocksOf(chunked(bytes, 5000), "u32le", { allocate, blockBytes: 1000 });
    expect(block.records.ends[0] - block.records.starts[0]).toBe(3_000_000);
    expect(total).toBeLessThan(4 * bytes.length);
  });

  test("a message known to be too long is refused unread", async () => {
    const reader = { size: 2 ** 31, readInto: () => Promise.reject(new Error("read")) };
    const [entry] = await read(reader, "message", { compression: "none" });
    expect(entry).toMatchObject({ kind: "limit", reason: expect.stringContaining("longer than the limit") });
  });
});

describe("gRPC's compressed flag", () => {
  const compressed = (bytes) => join(hex("01"), u32(bytes.length), bytes);

  test("gzip, deflate and plain messages mix", async () => {
    const frames = records.map((record, index) =>
      index % 3 === 0 ? FRAME.grpc(record) : compressed((index % 3 === 1 ? gzipSync : deflateSync)(record)),
    );
    const found = await read(join(frames), "grpc", { blockBytes: 900 });
    expect(found.map((entry) => entry.hex)).toEqual(expected);
    expect(found.at(-1)).toMatchObject({ record: 39, frame: join(frames.slice(0, -1)).length });
  });

  test("a corrupt message loses only itself", async () => {
    const good = gzipSync(records[0]);
    const bytes = join([good, good.subarray(0, -3), hex("0102030405"), good].map(compressed));
    expect(await payloads(bytes, "grpc", { onError: "skip" })).toEqual([expected[0], null, null, expected[0]]);
  });

  test("messages that expand a lot come in blocks of the usual size", async () => {
    const bytes = join(Array(20).fill(compressed(gzipSync(new Uint8Array(2 ** 19)))));
    const parts = (await blocksOf(bytes, "grpc")).flatMap((block) => [...expand(block)]);
    expect(parts.map((block) => block.records.data.length)).toEqual(Array(10).fill(2 ** 20));
  });
});

describe("lines as people save them", () => {
  const wanted = ["08fbff0f", "0805"];
  test.each([
    ["base64", "CPv/Dw==\nCAU="],
    ["base64", "\ufeffCPv/Dw==\r\n\r\n  CAU=\t\r\n\r\n"],
    ["base64", "# 注文\rCPv_Dw\r// заказ\rCAU # five\r"],
    ["base64", "\"CPv/Dw==\"\n\ufeff'CAU='\u00a0\n"],
    ["hex", "\ufeff08FBFF0F\r\n \r\n0805"],
    ["hex", "08 fb ff 0f \n08:05 # five\n"],
    ["hex", "0x08, 0xFB, 0xFF, 0x0F\n\\x0805\n"],
  ])("%s %j", async (framing, text) => {
    expect(await payloads(join(text), framing)).toEqual(wanted);
    expect(await payloads(chunked(join(text), 1), framing, { blockBytes: 1 })).toEqual(wanted);
  });

  test.each([
    ["base64", "CA*U", 'unexpected "*"'],
    ["base64", "CAU=CAU=", "more follows its end"],
    ["base64", "CAUIB", "ends in the middle of a byte"],
    ["base64", '"CAU=', "quote is not closed"],
    ["hex", "080", "ends in the middle of a byte"],
    ["hex", "08g5", 'unexpected "g"'],
    ["hex", "08\u001b[2J", "unexpected byte 0x1b"],
  ])("%s refuses %j on its line", async (framing, line, reason) => {
    const good = Buffer.from(FRAME[framing](hex("0805")))
      .toString()
      .trim();
    for (const blockBytes of [1, 6, 100]) {
      const found = await read(join(`${good}\r\n\r\n# note\r\n${line}\r\n${good}`), framing, { blockBytes });
      expect(found).toMatchObject([
        { hex: "0805" },
        { line: 4, reason: expect.stringContaining(reason) },
        { hex: "0805" },
      ]);
    }
  });
});

test("zeros in place of a TFRecord are named so, however few have arrived", async () => {
  const [{ reason }] = await read(chunked(new Uint8Array(40), 1), "tfrecord", { blockBytes: 13 });
  expect(reason).toContain("A run of zeros");
});
