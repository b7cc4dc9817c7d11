import { readFileSync } from "node:fs";
import { gunzipSync, gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { decoderOf, idsOf, rowsOf, upTo } from "../pipeline/decode.ts";
import {
  chunked,
  control,
  FRAME,
  frame,
  layOut,
  levelDbFrames,
  RARE_FRAMINGS,
  sampleRecords,
  trailer,
  webText,
} from "../support/frames.ts";
import { delimited, hex, int, join, len, toHex } from "../support/wire.ts";
import { blocksOf, payloads, read } from "./read.ts";

const decoder = decoderOf("Record");
const records = sampleRecords(40);
const three = records.slice(0, 3);
const sized = (id, length) => join(int(1, id), len(2, "x".repeat(length)));
const fileOf = (name) => new Uint8Array(readFileSync(`test/framing/files/${name}`));

/** The ids of the rows, the framing that was taken, and what was reported. */
async function outcome(bytes, options = {}) {
  const seen = { rejects: [], warnings: [] };
  const ids = await idsOf(bytes, decoder, {
    onError: "skip",
    onFraming: (framing) => Object.assign(seen, { framing }),
    onReject: ({ reason }) => seen.rejects.push(reason),
    onWarning: (message) => seen.warnings.push(message),
    ...options,
  });
  return { ids, ...seen };
}
const sound = (framing, ids) => ({ framing, ids, rejects: [], warnings: [] });

describe.each(RARE_FRAMINGS)("%s", (framing) => {
  const { bytes, head, frames } = layOut(framing, records);

  test("is found, however the input is split and however long its records", async () => {
    for (const size of [1, 100, 10_000]) expect(await outcome(chunked(bytes, size))).toEqual(sound(framing, upTo(40)));
    const long = layOut(framing, [sized(1, 20_000), sized(2, 70_000), sized(3, 5)]).bytes;
    expect(await outcome(long)).toEqual(sound(framing, upTo(3)));
  });

  test("ranges that tile it, and resuming after any block, give each record once", async () => {
    const all = await read(bytes, framing);
    expect(all.map((entry) => entry.hex)).toEqual(records.map(toHex));
    for (let edge = 1; edge <= bytes.length; edge += 97) {
      const halves = [
        { start: 0, end: edge },
        { start: edge, end: Infinity },
      ];
      expect((await Promise.all(halves.map((range) => read(bytes, framing, { range })))).flat()).toEqual(all);
    }
    for (const { end } of await blocksOf(bytes, framing, { blockBytes: 700 }))
      expect(await read(bytes.subarray(end.offset), framing, { from: end })).toEqual(all.slice(end.record));
  });

  test("a spoilt frame costs one record", async () => {
    const at = join(head, frames.slice(0, 20)).length;
    const { ids, rejects } = await outcome(bytes.with(at, 0x07));
    expect([ids, rejects.length]).toEqual([upTo(40).toSpliced(20, 1), 1]);
  });

  test("a cut is an error", async () => {
    await expect(rowsOf(join(head, frames).subarray(0, -9), decoder)).rejects.toThrow(
      /record 39.*(cut off|middle of a byte)/,
    );
  });
});

describe("leveldb", () => {
  // By leveldb::log::Writer of LevelDB 1.23. The first block has a trailer, and the second ends with an empty FIRST.
  const log = new Uint8Array(gunzipSync(fileOf("records.log.gz")));
  const written = [
    ...[32_752, 32_748, 10, 100_000, 3].map((size, index) => sized(index + 1, size)),
    hex(""),
    sized(7, 1),
  ];

  test("reads what LevelDB wrote, as the tests' own writer does", async () => {
    expect(await payloads(chunked(log, 1000), "leveldb")).toEqual(written.map(toHex));
    expect(toHex(levelDbFrames(written))).toBe(toHex(log));
    expect(await outcome(log)).toEqual(sound("leveldb", [1, 2, 3, 4, 5, 0, 7]));
  });

  test("a bad block is one reject, with the record that it is part of", async () => {
    for (const spoilt of [log.with(110_000, 1), log.slice().fill(0, 3 * 2 ** 15, 4 * 2 ** 15)]) {
      expect(await outcome(spoilt)).toMatchObject({ ids: [1, 2, 3, 5, 0, 7], rejects: [expect.any(String)] });
      await expect(rowsOf(spoilt, decoder)).rejects.toThrow(/record 3.*(checksum|zeros)/);
    }
    expect(await outcome(log.with(100, 1))).toMatchObject({ framing: "leveldb", ids: [2, 3, 4, 5, 0, 7] });
  });

  test("zeros may fill up a block or end the file, but a block of them between records is a hole", async () => {
    const block = new Uint8Array(2 ** 15);
    block.set(join(levelDbFrames(three)));
    const zeros = new Uint8Array(2 ** 15);
    expect(await outcome(join(block, block, zeros, zeros.subarray(9)))).toEqual(sound("leveldb", [1, 2, 3, 1, 2, 3]));
    await expect(rowsOf(join(block, zeros, block), decoder)).rejects.toThrow(/byte 32768.*zeros/);
  });

  test("W&B's variant has a header and CRC-32", async () => {
    const head = join(":W&B", hex("e1 be 00"));
    expect(await outcome(join(head, levelDbFrames(written, head)))).toEqual(sound("leveldb", [1, 2, 3, 4, 5, 0, 7]));
  });
});

describe("fstrm", () => {
  // By the file writer of fstrm 0.6.1.
  const stream = fileOf("records.fstrm");
  const unclosed = stream.subarray(0, -12);

  test("reads several streams, and passes over the frames of a handshake", async () => {
    expect(await outcome(join(stream, stream))).toEqual(sound("fstrm", [1, 2, 3, 1, 2, 3]));
    expect(await outcome(join(control(4), stream, control(5)))).toEqual(sound("fstrm", [1, 2, 3]));
  });

  test("a stream with no STOP is reported, and loses no record", async () => {
    await expect(rowsOf(unclosed, decoder)).rejects.toThrow("no STOP frame");
    expect(await outcome(join(unclosed, stream))).toMatchObject({
      ids: [1, 2, 3, 1, 2, 3],
      rejects: [expect.stringMatching(/STOP/)],
    });
  });
});

describe.each([
  ["grpc", join],
  ["grpc-web-text", webText],
])("the last frame of a response in %s", (framing, write) => {
  const response = (last, messages = three) => write([...messages.map(FRAME.grpc), last]);

  test.each([
    [0x80, "grpc-status:0\r\n"],
    [0x80, "a: b\r\nGrpc-Status: 0"],
    [0x81, gzipSync("grpc-status: 0\r\n")],
    [0x02, "{}"],
    [0x03, gzipSync('{"metadata":{"a":["b"]}}')],
  ])("is framing if the call succeeded: flag %i", async (flag, payload) => {
    expect(await outcome(response(trailer(flag, payload)))).toEqual(sound(framing, upTo(3)));
    expect(await outcome(response(trailer(flag, payload), []))).toEqual(sound(framing, []));
  });

  test.each([
    [0x80, "grpc-status: 14\r\ngrpc-message: try%20later\r\n", 'grpc-status 14 ("try later")'],
    [0x02, '{"error":{"code":"unavailable","message":"overloaded"}}', 'the code unavailable ("overloaded")'],
    [0x03, gzipSync('{"error":{}}'), "the code unknown"],
    [0x80, "a: b\r\n", "has no status"],
    [0x02, "{", "has no status"],
  ])("is bad data otherwise: flag %i", async (flag, payload, reason) => {
    const bytes = response(trailer(flag, payload));
    await expect(rowsOf(bytes, decoder)).rejects.toThrow(reason);
    expect(await outcome(bytes)).toMatchObject({ ids: upTo(3), rejects: [expect.stringContaining(reason)] });
  });
});

test("the chunks of gRPC-Web's text may end anywhere, and its messages may be compressed", async () => {
  const body = join(frame("grpc", records.slice(0, -1)), trailer(1, gzipSync(records[39])));
  const chunks = [0, 7, 8, 100, 5000].map((from, index, all) => body.subarray(from, all[index + 1]));
  expect(await outcome(webText(chunks))).toEqual(sound("grpc-web-text", upTo(40)));
});

test("the records of a line have their own numbers, and the line's offset", async () => {
  const lines = [three, [records[3], hex("08 01 12 05"), records[4]]].map((line) =>
    FRAME.base64(frame("delimited", line)),
  );
  const options = { framing: "base64-delimited", withSource: true };
  const rows = await rowsOf(join(lines), decoder, { ...options, onError: "skip" });
  const second = BigInt(lines[0].length);
  expect(rows.map((row) => [row._record, row._offset])).toEqual([
    [0n, 0n],
    [1n, 0n],
    [2n, 0n],
    [3n, second],
    [5n, second],
  ]);
  await expect(rowsOf(join(lines), decoder, options)).rejects.toMatchObject({ record: 4, line: 2 });
  expect(await idsOf(join(lines), decoder, { ...options, limit: 2 })).toEqual([1, 2]);
});

describe("field:<n>", () => {
  const list = join(records.map((record) => len(1, record)));

  test("counts other fields when it is named, and stops at one when it was guessed", async () => {
    const bytes = join(Array(5).fill(list), len(9, "note"), list);
    const { ids, warnings } = await outcome(bytes, { framing: "field:1" });
    expect([ids.length, warnings]).toEqual([240, [expect.stringMatching(/^6 bytes .* other than field:1/)]]);
    await expect(rowsOf(bytes, decoder)).rejects.toThrow(/field 9 .* framing: "field:1"/);
  });

  test("is not guessed where the type explains the input", async () => {
    expect(await rowsOf(list, decoderOf("Log"))).toHaveLength(1);
    expect(await rowsOf(len(3, int(1, 7)), decoder)).toMatchObject([{ id: 0, inner: { x: 7 } }]);
  });

  test("is suggested where other fields stand beside the records", async () => {
    const bytes = join(
      int(9, 1),
      records.map((record) => len(8, record)),
    );
    await expect(rowsOf(bytes, decoder)).rejects.toThrow('framing: "field:8"');
  });

  test.each(["field:0", "field:", "field:01", "field:536870912"])("%s is no framing", async (framing) => {
    await expect(rowsOf(list, decoder, { framing })).rejects.toMatchObject({ kind: "argument" });
  });
});

test("a delimited file that is cut after a length of 10 is not taken for one with a line feed", async () => {
  await expect(rowsOf(join(delimited(records[0]), "\n"), decoder)).rejects.toThrow(
    /cut off.*framing: "delimited-newline"/,
  );
});
