import { gzipSync } from "node:zlib";
import { McapStreamReader } from "@mcap/core";
import { describe, expect, test } from "vitest";
import { compile, decodeStream, Schema, WirecolError } from "../../src/index.ts";
import { encode, PROTO, parseLines, rowsOf, workspace } from "../node/fixtures.ts";
import { readers } from "../node/readers.ts";
import { runCommand } from "../support/command.ts";
import { chunked } from "../support/frames.ts";
import { range, times } from "../support/lists.ts";
import { mutate, Random, seeds } from "../support/random.ts";
import { join, u32 } from "../support/wire.ts";
import { converted, event, mcapOf, ZSTD } from "./fixtures.ts";

const own = { schema: undefined };
const eventsOf = (ids, padding = 0) => ids.map((id) => ({ data: event(id, padding) }));
const MIXED = [
  { data: event(1) },
  { topic: "/other", type: "Other", data: encode("Other", { a: 1.5 }) },
  { topic: "/ros", type: "Event", encoding: "cdr", data: Buffer.from([255, 255]) },
  { topic: "/more", data: event(2) },
];

/** An LZ4 frame of one stored block. Its descriptor and that one's checksum are those of the `lz4` command's frames. */
const LZ4 = (data) => ({
  compression: "lz4",
  compressedData: join([0x04, 0x22, 0x4d, 0x18, 0x60, 0x70, 0x73], u32(2 ** 31 + data.length, true), data, u32(0)),
});

const LAYOUTS = {
  "plain chunks": { chunkSize: 2000 },
  zstd: { chunkSize: 2000, compressChunk: ZSTD },
  lz4: { chunkSize: 2000, compressChunk: LZ4 },
  "no chunks": { useChunks: false },
  "no summary": {
    useStatistics: false,
    useSummaryOffsets: false,
    repeatSchemas: false,
    repeatChannels: false,
    useChunkIndex: false,
  },
  "a large attachment": { attachment: new Uint8Array(3 * 2 ** 20).fill(7) },
};

/** Where each chunk starts, by a walk over the top-level records. */
function chunkOffsets(file) {
  const offsets = [];
  for (let at = 8; file[at] !== 2; at += 9 + Number(file.readBigUInt64LE(at + 1))) if (file[at] === 6) offsets.push(at);
  return offsets;
}

const flipped = (file, at) => Buffer.from(file).fill(file[at] ^ 1, at, at + 1);

test.each(Object.entries(LAYOUTS))("needs no schema: %s", async (_, layout) => {
  const ids = range(1, 3000);
  const file = await mcapOf(eventsOf(ids, 30), layout);
  expect((await converted(file, own)).ids).toEqual(ids);
  expect((await converted(gzipSync(file), own)).ids).toEqual(ids);
});

test.each(readers)("%s takes the messages of the type", async (_, read) => {
  expect((await read(await mcapOf(MIXED))).ids).toEqual([1, 2]);
});

test("a pipe reads as a file does, with a schema or without", async () => {
  const [{ event: type }, input] = [workspace(), await mcapOf(MIXED)];
  for (const flags of [[], ["-s", type.schema], ["-s", type.schema, "--prune"]]) {
    const { stdout, stderr } = runCommand(["convert", "-", "-m", "Event", ...flags], { input });
    expect(parseLines(stdout)).toMatchObject([
      { topic: "/events", id: 1 },
      { topic: "/more", id: 2 },
    ]);
    expect(stderr).toContain("2 of other types left out");
  }
});

test("times are exact", async () => {
  const random = new Random(1);
  const edges = [
    0n,
    999_999_999n,
    10n ** 9n,
    1_700_000_000n * 10n ** 9n,
    1_700_000_001n * 10n ** 9n - 1n,
    2n ** 64n - 1n,
  ];
  const nanos = [...edges, ...times(300, () => random.bits(64))];
  const file = await mcapOf(nanos.map((logTime) => ({ data: event(1), logTime, publishTime: logTime / 3n })));
  const { rows } = await converted(file, own);
  const parse = (text) => {
    const [, whole, fraction = ""] = /^([^.]*)(?:\.(\d+))?Z$/.exec(text);
    return BigInt(Date.parse(`${whole}Z`)) * 10n ** 6n + BigInt(fraction.padEnd(9, "0"));
  };
  expect(rows.map((row) => [parse(row.log_time), parse(row.publish_time)])).toEqual(
    nanos.map((time) => [time, time / 3n]),
  );
});

describe("several types", () => {
  test("are listed if none is named, or one that is not there", async () => {
    const file = await mcapOf(MIXED);
    await expect(converted(file, own)).rejects.toThrow("several types: Event (/events, /more), Other (/other)");
    await expect(converted(file, { ...own, message: "Log" })).rejects.toThrow(
      /no messages of the type "Log".*Event in cdr \(\/ros\)/,
    );
    await expect(converted(file, { message: "Log" })).rejects.toThrow("no record of the type Log, and 4 of others");
  });

  test("one is picked, and a condition picks topics", async () => {
    const file = await mcapOf(MIXED);
    const { rows, summary } = await converted(file, { ...own, message: "Other" });
    expect(rows).toMatchObject([{ topic: "/other", a: 1.5 }]);
    expect(summary).toMatchObject({ records: 4, decoded: 1, otherTypes: 3 });
    expect((await converted(file, { where: "@topic = '/more'", fields: ["id"] })).rows).toEqual([{ id: 2 }]);
  });

  test("a schema that is given is used, and the file says which of its types", async () => {
    const { at } = workspace({ "new.proto": PROTO.replace("string text", "string renamed") });
    const { rows } = await converted(await mcapOf(eventsOf([1])), { schema: at("new.proto") });
    expect(rows).toMatchObject([{ id: 1, renamed: "e1" }]);
  });

  test("inspect lists the topics", async () => {
    for (const layout of [{}, LAYOUTS["no summary"]]) {
      const { at } = workspace({ data: await mcapOf([...MIXED, MIXED[0]], layout) });
      const { stdout, status } = runCommand(["inspect", at("data")]);
      expect(status).toBe(0);
      expect(stdout).toMatch(
        /\/events +2 {2}Event\n\/other +1 {2}Other\n\/ros +1 {2}Event \(cdr, not read\)\n\/more +1/,
      );
      const { topics, outline } = JSON.parse(runCommand(["inspect", at("data"), "-m", "Other", "--json"]).stdout);
      expect(topics[0]).toEqual({ topic: "/events", type: "Event", encoding: "protobuf", records: 2 });
      expect(outline).toHaveLength(1);
    }
  });
});

describe("damage", () => {
  const ids = range(1, 400);
  const skip = { ...own, onError: "skip" };

  test.each([0, 3])("chunk %i is one reject, whatever it defined", async (index) => {
    const file = await mcapOf(eventsOf(ids, 30), LAYOUTS.zstd);
    const offset = chunkOffsets(file)[index];
    const damaged = flipped(file, offset + 200);
    const reason = `The MCAP chunk at byte ${offset} of the file is damaged: it does not match its checksum.`;
    await expect(converted(damaged, own)).rejects.toThrow(reason);
    const { ids: kept, rejects } = await converted(damaged, skip);
    expect(rejects).toMatchObject([{ reason }]);
    const lost = ids.filter((id) => !kept.includes(id));
    expect(lost).toEqual(range(lost[0], lost[0] + lost.length));
    expect(lost.length).toBeLessThan(40);
  });

  test("the checksums of the data and of the summary are verified", async () => {
    const file = await mcapOf(eventsOf(ids), LAYOUTS["no chunks"]);
    await expect(converted(flipped(file, file.indexOf("e200")), own)).rejects.toThrow(/MCAP data.*checksum/);
    await expect(converted(flipped(file, file.lastIndexOf("/events")), own)).rejects.toThrow(/summary.*checksum/);
    await expect(converted(Buffer.concat([file, Buffer.from("\n")]), own)).rejects.toThrow(/Other bytes follow/);
  });

  test("a file that is cut off gives its rows, and then an error", async () => {
    const file = await mcapOf(eventsOf(ids, 30), LAYOUTS["plain chunks"]);
    const cut = file.subarray(0, chunkOffsets(file)[4] + 100);
    const reader = new McapStreamReader();
    reader.append(cut);
    let whole = 0;
    for (let record = reader.nextRecord(); record; record = reader.nextRecord())
      whole += Number(record.type === "Message");
    const { stdout, stderr, status } = runCommand(["convert", workspace({ cut }).at("cut")]);
    expect(parseLines(stdout).map(({ id }) => id)).toEqual(ids.slice(0, whole));
    expect([status, stderr]).toEqual([1, expect.stringContaining("is cut off inside the record at byte")]);
  });

  const decoder = compile({ schema: Schema.fromProto(PROTO), message: "Event" });
  test.each(seeds(4))("gives the right rows or an error, however the input is split: seed %i", async (seed) => {
    const random = new Random(seed);
    const layout = Object.values(LAYOUTS)[seed % 4];
    const file = await mcapOf([...MIXED, ...eventsOf(range(3, 60), 20)], layout);
    const right = await rowsOf(decodeStream(file, decoder));
    expect(right).toHaveLength(59);
    for (let round = 0; round < 100; round++) {
      const damaged = Uint8Array.from(
        mutate(
          file,
          (bound) => random.below(bound),
          () => random.below(256),
        ),
      );
      const read = (source, onError) =>
        rowsOf(decodeStream(source, decoder, { framing: "mcap", onError })).catch((error) => {
          expect(error).toBeInstanceOf(WirecolError);
          return error.message;
        });
      const strict = await read(damaged, "fail");
      if (typeof strict !== "string") expect(strict).toEqual(right);
      expect(await read(chunked(damaged, 1 + random.below(500)), "skip")).toEqual(await read([damaged], "skip"));
    }
  });
});
