import { deflateSync, gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { isBadEnd } from "../../src/compression/codec.ts";
import { decompress, signatureAt } from "../../src/compression/codecs.ts";
import { decompressors } from "../../src/node/zlib.ts";
import { slices, zstdFrame } from "../support/frames.ts";
import { hex, join } from "../support/wire.ts";

const TEXT = Buffer.from(Array.from({ length: 50_000 }, (_, index) => index * index).join());
const SKIPPABLE = hex("50 2a 4d 18 03 00 00 00 01 02 03");
// Written by the zstd command, from "hello hello hello hello\n".
const HELLO = Buffer.from("KLUv/QRYbQAAOGhlbGxvIAoBAJlLEah8Lqg=", "base64");

async function read(...args) {
  const chunks = [];
  let error: unknown;
  try {
    for await (const chunk of decompress(...args)) chunks.push(Buffer.from(chunk));
  } catch (thrown) {
    error = thrown;
  }
  return { text: Buffer.concat(chunks).toString("latin1"), error };
}

describe.each([
  ["gzip", "portable", gzipSync(TEXT), {}],
  ["gzip", "of Node", gzipSync(TEXT), decompressors],
  ["zlib", "portable", deflateSync(TEXT), {}],
  ["zlib", "of Node", deflateSync(TEXT), decompressors],
  ["zstd", "portable", zstdFrame(TEXT), {}],
])("%s, %s", (name, _, archive, overrides) => {
  test.each([999, 2 ** 20])("reads every member from chunks of %i bytes", async (size) => {
    const twice = Buffer.concat([archive, archive]);
    const chunks = slices(twice, size);
    expect(await read(name, chunks, overrides)).toEqual({ text: `${TEXT}${TEXT}` });
  });

  test.each(["\n", "\r\n", "trailing text"])("yields everything before %j, then says what follows", async (tail) => {
    for (const chunks of [[join(archive, tail)], [archive, join(tail)]]) {
      const { text, error } = await read(name, chunks, overrides, { file: "a" });
      expect(text).toBe(`${TEXT}`);
      expect(error.message).toContain(`a: The ${name} data is followed by other bytes`);
      expect(isBadEnd(error)).toBe(true);
    }
  });

  test("calls it cut off wherever it is cut, and yields nothing that is not in it", async () => {
    for (const length of [
      1,
      2,
      3,
      11,
      1000,
      1001,
      20_000,
      ...[9, 8, 5, 4, 2, 1].map((less) => archive.length - less),
    ]) {
      const { text, error } = await read(name, [archive.subarray(0, length)], overrides);
      expect([length, `${TEXT}`.startsWith(text), error.message]).toEqual([
        length,
        true,
        `The ${name} data is cut off.`,
      ]);
    }
  });

  test("yields everything before a cut, and the next input starts afresh", async () => {
    const { text, error } = await read(name, [join(archive, archive.subarray(0, 3))], overrides);
    expect(text).toBe(`${TEXT}`);
    expect(error).toMatchObject({ kind: "data", message: `The ${name} data is cut off.` });
    expect(await read(name, [archive], overrides)).toEqual({ text: `${TEXT}` });
  });

  test("passes an error of the source through", async () => {
    const failure = new Error("connection lost");
    function* source() {
      yield archive.subarray(0, 1000);
      throw failure;
    }
    expect((await read(name, source(), overrides)).error).toBe(failure);
  });

  test("keeps two inputs apart that are read at once", async () => {
    const both = await Promise.all([0, 1].map(() => read(name, [archive, archive], overrides)));
    expect(both).toEqual(Array(2).fill({ text: `${TEXT}${TEXT}` }));
  });
});

test.each([
  ["gzip", gzipSync("hello hello hello hello\n"), -8, decompressors],
  ["gzip", gzipSync("hello hello hello hello\n"), -8, {}],
  ["zstd", HELLO, -1, {}],
])("%s yields the output before a wrong checksum, case %#", async (name, archive, at, overrides) => {
  const spoiled = Buffer.from(archive);
  spoiled[spoiled.length + at] ^= 1;
  expect(await read(name, [spoiled], overrides)).toMatchObject({
    text: "hello hello hello hello\n",
    error: { message: `The ${name} data is corrupt: incorrect data check.` },
  });
});

test("zstd reads a block for each few bytes in the largest window, and yields them together", async () => {
  const sizes = [];
  for await (const chunk of decompress("zstd", [zstdFrame(TEXT, 5, 27)])) sizes.push(chunk.length);
  expect(sizes.reduce((sum, size) => sum + size)).toBe(TEXT.length);
  expect(sizes.length).toBeLessThan(10);
});

test("zstd names the limit of its window, and a missing dictionary", async () => {
  const { error } = await read("zstd", [zstdFrame(TEXT, 1000, 28)]);
  expect(error).toMatchObject({ kind: "limit", message: expect.stringMatching(/128 MiB.*--long/) });
  expect((await read("zstd", [hex("28 b5 2f fd 01 00 07 01 00 00")])).error.message).toMatch(/needs a dictionary/);
});

test.each([
  ["gzip", gzipSync("a")],
  ["zlib", deflateSync("a")],
  ["zstd", HELLO],
  ["zstd", join(SKIPPABLE, SKIPPABLE, HELLO)],
  ["zstd", SKIPPABLE.subarray(0, 9)],
  [null, join(SKIPPABLE, "plain text")],
  [null, HELLO.subarray(0, 3)],
  [null, hex("")],
])("the signature of case %# is %s", (name, data) => {
  expect(signatureAt(join("ab", data, HELLO.subarray(3)), 2, 2 + data.length)).toBe(name);
});
