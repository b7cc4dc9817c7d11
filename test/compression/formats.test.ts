import { gunzipSync } from "node:zlib";
import CRC32 from "crc-32";
import { describe, expect, test } from "vitest";
import { CUT_OFF } from "../../src/compression/codec.ts";
import { decompress, loadCodec, signatureAt } from "../../src/compression/codecs.ts";
import { openBytes } from "../../src/detect/compression.ts";
import { WirecolError } from "../../src/errors.ts";
import { chunked, frame, slices } from "../support/frames.ts";
import { mutate, random } from "../support/random.ts";
import { hex } from "../support/wire.ts";
import { OF_LONG_TEXT, OF_NOTHING, OF_TEXT, OF_ZEROS, TEXT, UNREAD } from "./vectors.ts";

const join = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const nameOf = (form) => /^(bzip2|xz|lz4|snappy)/.exec(form)[0];
const FORMS = Object.entries(OF_TEXT).map(([form, archive]) => [form, nameOf(form), archive]);
const UNCHECKED = ["xzNone", "lz4Legacy", "lz4Hadoop", "snappyBare", "snappyJava", "snappyHadoop"];
const UNSIGNED = ["lz4Hadoop", "snappyBare", "snappyHadoop"];
const SKIPPABLE = hex("5a 2a 4d 18 03 00 00 00 01 02 03");

async function read(name, ...chunks) {
  const output = [];
  let error: unknown;
  try {
    for await (const chunk of decompress(name, chunks)) output.push(Buffer.from(chunk));
  } catch (thrown) {
    error = thrown;
  }
  return { text: Buffer.concat(output).toString("latin1"), error };
}

function flipped(archive, at) {
  const copy = Buffer.from(archive);
  copy[at < 0 ? copy.length + at : at] ^= 1;
  return copy;
}

async function detected(source) {
  const bytes = await openBytes(source);
  await bytes.close();
  return bytes.compression;
}

describe.each(FORMS)("%s", (form, name, archive) => {
  test.each([1, 7, 2 ** 20])("reads every member from chunks of %i bytes", async (size) => {
    const times = form === "snappyBare" ? 1 : 3;
    const input = Buffer.concat(Array(times).fill(archive));
    expect(await read(name, ...slices(input, size))).toEqual({ text: `${TEXT}`.repeat(times) });
  });

  test("is known by its signature, if it has one, however it arrives", async () => {
    const expected = UNSIGNED.includes(form) ? null : name;
    expect(signatureAt(archive, 0, archive.length)).toBe(expected);
    expect(await detected(chunked(archive, 1))).toBe(expected);
  });

  test("gives a start of its output wherever it is cut, and can be reset", async () => {
    const codec = await loadCodec(name);
    let unnoticed = 0;
    for (let length = 1; length < archive.length; length++) {
      codec.reset();
      const output = Buffer.concat(Array.from(codec.push(archive.subarray(0, length)), (chunk) => Buffer.from(chunk)));
      expect(output.equals(TEXT.subarray(0, output.length))).toBe(true);
      try {
        codec.finish();
        unnoticed++;
      } catch (error) {
        expect(error.message).toBe(CUT_OFF);
      }
    }
    // These have no end mark, so they may end after a header or the first of two blocks.
    // A lone zero is an empty Snappy block.
    const mayEnd = { lz4Legacy: 1, lz4Hadoop: 1, snappyFramed: 1, snappyJava: 2, snappyHadoop: 2 };
    expect(unnoticed).toBe(mayEnd[form] ?? 0);
    expect((await read(name, archive.subarray(0, -1))).error.message).toBe(`The ${name} data is cut off.`);
  });

  test("gives its output and then an error if junk follows", async () => {
    const { text, error } = await read(name, archive, Buffer.from("some trailing text"));
    expect(text).toBe(`${TEXT}`);
    expect(error).toBeInstanceOf(WirecolError);
  });

  test("gives the right output or an error when it is mutated", async () => {
    const below = random(archive.length);
    for (let round = 0; round < Number(process.env.FUZZ_ROUNDS ?? 300); round++) {
      const input = Buffer.from(mutate([...archive], below, (old) => (below(2) ? below(256) : old ^ (1 << below(8)))));
      const { text, error } = await read(name, ...slices(input, 1 + below(2000)));
      if (error) {
        expect(error).toBeInstanceOf(WirecolError);
        // A trap or a bad index would be worded as corruption too.
        expect([undefined, Error, WirecolError]).toContain(error.cause?.constructor);
      } else if (!UNCHECKED.includes(form)) {
        // A Snappy chunk is dropped if its type becomes a skippable one, or the stream is cut before it.
        expect(name === "snappy" || input.length === 0 ? [`${TEXT}`, ""] : [`${TEXT}`]).toContain(text);
      }
    }
    expect(await read(name, archive)).toEqual({ text: `${TEXT}` });
  });
});

/** The index lies before the footer, which has its size. */
const xzIndexAt = (archive) => archive.length - 12 - 4 * (archive.readUInt32LE(archive.length - 8) + 1);

test.each([
  ["bzip2", 10, "incorrect data check"],
  ["bzip2", -2, "incorrect stream check"],
  ["xzCrc32", xzIndexAt(OF_TEXT.xzCrc32) - 1, "incorrect data check"],
  ["xzCrc64", xzIndexAt(OF_TEXT.xzCrc64) - 1, "incorrect data check"],
  ["xzSha256", xzIndexAt(OF_TEXT.xzSha256) - 1, "incorrect data check"],
  ["xzCrc64", 8, "incorrect header check"],
  ["xzCrc64", 12 + 4 * OF_TEXT.xzCrc64[12], "a block is invalid"],
  ["xzCrc64", xzIndexAt(OF_TEXT.xzCrc64) + 2, "the index does not match the blocks"],
  ["xzCrc64", -13, "incorrect index check"],
  ["xzCrc64", -12, "a stream footer is invalid"],
  ["lz4", 6, "incorrect header check"],
  ["lz4", 13, "incorrect data check"],
  ["lz4Checked", 21, "incorrect block check"],
  ["snappyFramed", 14, "incorrect data check"],
  ["snappyFramed", 22, "incorrect data check"],
])("%s catches a flipped bit at %i: %s", async (form, at, detail) => {
  const { error } = await read(nameOf(form), flipped(OF_TEXT[form], at));
  expect(error).toMatchObject({ kind: "data", message: `The ${nameOf(form)} data is corrupt: ${detail}.` });
});

test.each(Object.entries(OF_LONG_TEXT))("%s reads several blocks, and those before a cut", async (name, archive) => {
  const whole = `${TEXT}`.repeat(200);
  expect(await read(name, ...slices(archive, 100))).toEqual({ text: whole });
  const { text, error } = await read(name, archive.subarray(0, -30));
  expect(error.message).toBe(`The ${name} data is cut off.`);
  expect(text.length).toBeGreaterThan(whole.length / 2);
  expect(whole.startsWith(text)).toBe(true);
});

test.each(Object.entries(OF_NOTHING))("%s reads a member of nothing", async (name, archive) => {
  expect(await detected(archive)).toBe(name);
  expect(await read(name, archive, archive)).toEqual({ text: "" });
});

test.each([
  ["bzip2", OF_ZEROS.bzip2],
  ["xz", gunzipSync(OF_ZEROS.xz)],
])("%s expands a small input in small chunks of the same memory", async (name, archive) => {
  const zeros = Buffer.alloc(2 ** 21);
  const buffers = new Set();
  let length = 0;
  for await (const chunk of decompress(name, [archive])) {
    expect(zeros.subarray(0, chunk.length).equals(chunk)).toBe(true);
    buffers.add(chunk.buffer);
    length += chunk.length;
  }
  expect([length, buffers.size]).toEqual([64 * 2 ** 20, 1]);
});

test.each([
  ["bzip2", [OF_TEXT.bzip2, hex("00 00 00"), OF_TEXT.bzip2, hex("00")]],
  ["xz", [OF_TEXT.xzCrc32, Buffer.alloc(8), OF_TEXT.xzSha256, Buffer.alloc(4)]],
  ["lz4", [SKIPPABLE, SKIPPABLE, OF_TEXT.lz4Legacy, SKIPPABLE, OF_TEXT.lz4, SKIPPABLE]],
  ["snappy", [OF_TEXT.snappyFramed, hex("fe 02 00 00 00 00 80 01 00 00 07"), OF_TEXT.snappyFramed]],
])("%s passes over its padding", async (name, parts) => {
  expect(await detected(join(...parts))).toBe(name);
  expect(await read(name, ...slices(join(...parts), 3))).toEqual({ text: `${TEXT}${TEXT}` });
});

test.each(["bzip2", "xzCrc64", "lz4"])("%s names a line end that was added to it", async (form) => {
  const { text, error } = await read(nameOf(form), OF_TEXT[form], Buffer.from("\n"));
  expect([text, error.message]).toEqual([`${TEXT}`, expect.stringContaining("is followed by other bytes")]);
});

function withXzCheck(check) {
  const archive = Buffer.from(OF_TEXT.xzCrc32);
  archive[7] = check;
  archive.writeInt32LE(CRC32.buf(archive.subarray(6, 8)), 8);
  return archive;
}

test.each([
  ["xz", UNREAD.dictionary, "limit", /64 MiB.*xz -dc/],
  ["xz", UNREAD.filter, "data", /filter other than LZMA2/],
  ["xz", withXzCheck(2), "data", /cannot be verified/],
  ["xz", join(OF_TEXT.xzCrc32, hex("00 00"), OF_TEXT.xzCrc32), "data", /padding/],
  ["lz4", join(OF_TEXT.lz4.subarray(0, 7), hex("ff ff ff 7f")), "data", /larger than its frame allows/],
  ["lz4", hex("00 ff ff ff 7f ff ff ff"), "limit", /8 MiB/],
  ["snappy", hex("ff ff ff ff 0f"), "limit", /256 MiB/],
  ["snappy", join(OF_TEXT.snappyJava.subarray(0, 16), hex("7f ff ff ff")), "limit", /8 MiB/],
  ["snappy", join(OF_TEXT.snappyFramed, hex("02 00 00 00")), "data", /reserved type/],
  ["snappy", join(OF_TEXT.snappyFramed, hex("00 ff ff ff")), "data", /invalid length/],
])("%s refuses case %# from its header", async (name, archive, kind, message) => {
  expect((await read(name, archive)).error).toMatchObject({ kind, message: expect.stringMatching(message) });
});

test("Snappy reads every kind of element, though no compressor writes them all", async () => {
  const literals = "00 61  f0 00 62  f4 00 00 63  f8 00 00 00 64  fc 00 00 00 00 65";
  const copies = "01 05  06 02 00  0b 0b 00 00 00";
  expect(await read("snappy", ...slices(hex(`0e ${literals} ${copies}`), 1))).toEqual({ text: "abcdeabcdcdabc" });
});

test("records that only start with a signature are not an archive", async () => {
  // Field 8, of 90 bytes.
  expect(await detected(join("BZh91AY&SY", Buffer.alloc(82, 0x7f)))).toBe(null);
  // A length of 1,791 is the first four bytes of Snappy's.
  expect(await detected(frame("u32le", [join(hex("0a fc 0d"), Buffer.alloc(1788))]))).toBe(null);
});
