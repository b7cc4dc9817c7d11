import { deflateSync, gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { loadCodec } from "../../src/compression/codecs.ts";
import { openBytes } from "../../src/detect/compression.ts";
import { chunked, frame, sampleRecords } from "../support/frames.ts";
import { hex, join, len, toHex } from "../support/wire.ts";
import { payloads } from "./read.ts";

// Written by the zstd command: 02 08 05 from a pipe, and 02 08 (i % 100) for i to 100,000 from a file, at level 19.
const ZSTD_SMALL = Buffer.from("KLUv/QRYGQAAAggFuGRTsQ==", "base64");
const ZSTD_BLOCKS = Buffer.from(
  "KLUv/aTjkwQAxAUAxhIrExCw3TkwDMMwTPRMoow9m1aICAkhACUAJgA4valNa0rTmco0pjB9qUtbytKVqjSlFaUnNWlJSbojFWkRCqEP6qANyqALqqAJiqAHaqAFSqADKqABCqA/9WlPebpTneY0KpqiKHqiJlqiJDqiIhqiIPqhHtqhHLqhGpqhGHqhFlqhFDqhEhpDKqRBCqQ/6qM9yqM7qqM5iqM3aqM1SqMzKqMxCqMv6qItyqIrGgEALNH+L/maAlQAAAABAP3/8/65BgJFAAAAAQDgEx0AAWT9F0A=",
  "base64",
);
const SKIPPABLE = hex("50 2a 4d 18 03 00 00 00 01 02 03");
const ONE = hex("02 08 05");
const ARCHIVES = { gzip: gzipSync(ONE), zlib: deflateSync(ONE), zstd: ZSTD_SMALL };

describe.each(Object.entries(ARCHIVES))("%s", (name, archive) => {
  test("is known by its content, and every member is read", async () => {
    expect((await openBytes(archive)).compression).toBe(name);
    for (const size of [1, 5, 1000]) {
      expect(await payloads(chunked(join(archive, archive, archive), size), "delimited")).toEqual([
        "0805",
        "0805",
        "0805",
      ]);
    }
  });

  test("is an error wherever it is cut, even when skipping", async () => {
    const twice = join(archive, archive);
    for (let length = 4; length < twice.length; length++) {
      if (length === archive.length) continue;
      const reading = payloads(twice.subarray(0, length), "delimited", { onError: "skip", file: "a" });
      await expect(reading).rejects.toMatchObject({ kind: "data", message: `a: The ${name} data is cut off.` });
    }
  });

  test("is an error when its checksum is wrong, or other bytes follow", async () => {
    const spoiled = join(archive);
    spoiled[spoiled.length - 1] ^= 1;
    await expect(payloads(spoiled, "delimited")).rejects.toThrow(/is corrupt/);
    await expect(payloads(join(archive, "trailing text"), "delimited")).rejects.toThrow(/is followed by other bytes/);
  });
});

test("gzip may be padded with zeros", async () => {
  expect(await payloads(join(ARCHIVES.gzip, new Uint8Array(500)), "delimited")).toEqual(["0805"]);
});

test("zstd frames of several blocks, between skippable frames", async () => {
  const found = await payloads(chunked(join(SKIPPABLE, ZSTD_BLOCKS, SKIPPABLE, ZSTD_SMALL), 11), "delimited");
  const wanted = Array.from({ length: 100_001 }, (_, index) => toHex([8, index % 100]));
  expect(found.join()).toBe([...wanted, "0805"].join());
});

test.each([
  ["the first", "f0 03 00"],
  ["the second", "10 f8 01"],
])(
  "zstd Huffman weights that take no bits, with %s symbol certain, are corrupt and no endless loop",
  async (_, table) => {
    const archive = hex(`28 b5 2f fd 00 00  65 00 00  42 00 02  06 ${table} ff ff ff  01 00`);
    await expect(payloads(archive, "delimited")).rejects.toThrow(/is corrupt/);
  },
);

test("a zstd window past the limit is refused", async () => {
  await expect(payloads(hex("28 b5 2f fd 00 a0 01 00 00"), "delimited")).rejects.toMatchObject({ kind: "limit" });
});

test("input that expands a lot comes out in small pieces, as they are asked for", async () => {
  // A million blocks that each repeat one byte 131,072 times.
  const zstd = join(hex("28 b5 2f fd 00 38"), Buffer.alloc(4_000_000, hex("02 00 10 07")));
  for (const [name, archive] of [
    ["zstd", zstd],
    ["gzip", gzipSync(Buffer.alloc(5_000_000, 7))],
  ]) {
    const [first] = nonEmpty((await loadCodec(name)).push(archive));
    expect(first.length).toBeLessThanOrEqual(2 ** 17);
    expect(first.at(-1)).toBe(7);
  }
});

function* nonEmpty(pieces) {
  for (const piece of pieces) if (piece.length > 0) yield piece;
}

describe("plain input that starts like an archive", () => {
  const ofLength = (length) => len(2, new Uint8Array(length - (length > 16_386 ? 4 : length > 129 ? 3 : 2)).fill(0x61));
  const rest = sampleRecords(60);
  test.each([
    ["delimited", [join(hex("da 01 75"), new Uint8Array(117).fill(0x61))], "78da"],
    ["delimited", [join(hex("8b 08 12 19"), new Uint8Array(25).fill(0x61), hex("8c 08"))], "1f8b08"],
    ["delimited", [join(hex("2a 4d 18"), new Uint8Array(76).fill(0x61), hex("08 01"))], "512a4d18"],
    ["tfrecord", [ofLength(0x0178)], "7801"],
    ["u32le", [ofLength(0x0178)], "7801"],
    ["tfrecord", [ofLength(0x088b1f)], "1f8b0800"],
    ["u32le", [ofLength(0x088b1f)], "1f8b0800"],
  ])("%s, case %#", async (framing, first, start) => {
    for (const records of [first, [...first, ...rest]]) {
      const bytes = frame(framing, records);
      expect(toHex(bytes.subarray(0, start.length / 2))).toBe(start);
      expect((await payloads(bytes, framing)).join()).toBe(records.map(toHex).join());
    }
  });

  test.each(["081d", "7801", "081d1005", "785e1203616263"])("the message %s", async (message) => {
    expect(await payloads(hex(message), "message")).toEqual([message]);
  });
});

test("a decompressor can be supplied, and an error of the source passes through it", async () => {
  const decompressors = {
    async *gzip(chunks) {
      for await (const _ of chunks) yield hex("02 08 07");
    },
  };
  expect(await payloads(ARCHIVES.gzip, "delimited", { decompressors })).toEqual(["0807"]);
  const failure = new Error("connection lost");
  async function* source() {
    yield ARCHIVES.gzip;
    throw failure;
  }
  await expect(payloads(source(), "delimited")).rejects.toBe(failure);
});
