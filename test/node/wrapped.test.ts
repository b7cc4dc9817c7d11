// Records inside a compression, a header or a spelling of their own, and the places that hold none.
import * as fs from "node:fs";
import { deflateSync, gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { convert } from "../../src/node/index.ts";
import { FRAME, frame, layOut, RARE_FRAMINGS, RECORD_FRAMINGS, zstdFrame } from "../support/frames.ts";
import { range } from "../support/lists.ts";
import { hex, int, join, len, toHex } from "../support/wire.ts";
import { encode, idsIn, readLines, workspace } from "./fixtures.ts";

const IDS = range(1, 31);
const event = (id, length = 5) => encode("Event", { id, text: "x".repeat(length) });
const records = IDS.map((id) => event(id));

function setUp(data, options = {}) {
  const { at, event } = workspace({ data });
  return { at, job: { ...event, inputs: at("data"), output: at("out.jsonl"), fields: ["id"], ...options } };
}

async function run(data, options) {
  const warnings = [];
  const { job } = setUp(data, options);
  const summary = await convert({
    ...job,
    onNotice: ({ level, message }) => level === "warning" && warnings.push(message),
  });
  return { ...summary, ids: idsIn(job.output), warnings };
}

describe("records that are each compressed", () => {
  const packers = [zstdFrame, gzipSync, deflateSync, (record) => record];
  const mixed = records.map((record, index) => packers[index % 4](record));

  test.each([...RECORD_FRAMINGS, ...RARE_FRAMINGS])("are found in %s, among plain ones", async (framing) => {
    const { bytes } = layOut(framing, mixed);
    expect(await run(bytes)).toMatchObject({ ids: IDS, inputBytes: bytes.length, rejected: 0 });
  });

  test("are found when the first comes late", async () => {
    const { ids } = await run(frame("u32be", [...Array(3000).fill(event(1, 1000)), zstdFrame(event(2))]));
    expect(ids.slice(-2)).toEqual([1, 2]);
  });

  test.each(["u32be", "base64"])("cost one reject each if bad, in %s", async (framing) => {
    const { at, job } = setUp(frame(framing, mixed.with(5, mixed[5].subarray(0, -3))));
    await expect(convert(job)).rejects.toThrow(/record 5.*The gzip data of the record is cut off/);
    await convert({ ...job, rejects: at("bad") });
    expect(idsIn(job.output)).toEqual(IDS.toSpliced(5, 1));
    expect(readLines(at("bad"))).toMatchObject([{ record: 5, ...(framing === "base64" && { line: 6 }) }]);
  });

  test("are found in a short line with a comment", async () => {
    expect((await run(`${gzipSync(records[0]).toString("base64")} # a comment\n`)).ids).toEqual([1]);
  });

  test("are judged by their type", async () => {
    await expect(run(frame("u32be", mixed), { message: "Other", fields: undefined })).rejects.toThrow(
      "wrong message type",
    );
  });

  test("a message that only starts like one is read as it is", async () => {
    const lookalikes = [join(int(15, 1), records[0]), join(hex("28 b5 2f fd 01 00 00 00 00"), records[1])];
    expect((await run(frame("delimited", [...records, ...lookalikes]))).ids).toEqual([...IDS, 1, 2]);
  });

  test("one that expands past the limit is a reject", { timeout: 60_000 }, async () => {
    const bomb = join(Array(257).fill(gzipSync(new Uint8Array(2 ** 20))));
    const { job } = setUp(frame("u32be", [records[0], bomb, records[1]]), { framing: "u32be", allowUnknown: true });
    await expect(convert(job)).rejects.toMatchObject({ kind: "limit", record: 1 });
  });

  test("a block that expands to many keeps its numbers, and stops at a limit", async () => {
    const { job } = setUp(
      frame(
        "u32be",
        IDS.map((id) => gzipSync(event(id, 300_000))),
      ),
      { withSource: true },
    );
    await convert(job);
    expect(readLines(job.output).map(({ _record }) => Number(_record) + 1)).toEqual(IDS);
    expect(await convert({ ...job, limit: 13 })).toMatchObject({ rows: 13, records: 13 });
  });
});

describe("a header before each record", () => {
  const uuid = hex("b7b4a7f0 9c96 4e4a a687 fb5de9ef0c63");
  const glue = records.map((record) => join(hex("03 00"), uuid, hex("01"), record));
  const packed = records.map((record) => join(hex("03 05"), uuid, deflateSync(join(hex("01"), record))));

  test.each([
    ["Kubernetes", 4, join("k8s\0", records[0]), [1]],
    [
      "Kubernetes",
      4,
      frame(
        "hex",
        records.map((record) => join("k8s\0", record)),
      ),
      IDS,
    ],
    ["Glue", 19, frame("u32be", glue), IDS],
    ["Glue", 19, frame("base64", packed), IDS],
    ["Glue", 19, packed[0], [1]],
    ["Glue", 19, frame("delimited", [...glue, ...packed]), [...IDS, ...IDS]],
  ])("of %s is named with its size, %i", async (name, skipBytes, data, ids) => {
    for (const onError of ["fail", "skip"]) {
      const error = await run(data, { onError }).catch((thrown) => thrown);
      expect([error.reason, error.advice[0].options]).toEqual([expect.stringContaining(name), { skipBytes }]);
    }
    expect(await run(data, { skipBytes })).toMatchObject({ ids, inputBytes: data.length });
  });

  test("of Kubernetes is followed by a wrapper, which must not pass for the object", async () => {
    const proto = `syntax = "proto3"; package k8s.io.apimachinery.pkg.runtime;
      message Unknown { bytes type_meta = 1; bytes raw = 2; } message Pod { bytes name = 1; bytes spec = 2; }`;
    const { at } = workspace({ "k.proto": proto, data: join("k8s\0", len(1, "v1"), len(2, len(1, "pod"))) });
    const job = { inputs: at("data"), schema: at("k.proto"), message: "Pod", output: at("out.jsonl"), skipBytes: 4 };
    const { advice } = await convert(job).catch((error) => error);
    await convert({ ...job, ...advice[0].options, fields: ["name"] });
    expect(readLines(job.output)).toEqual([{ name: btoa("pod") }]);
  });

  test("makes a shorter record bad", async () => {
    const data = frame("u32be", [...glue, hex("03")]);
    await expect(run(data, { skipBytes: 19 })).rejects.toThrow(/record 30.*shorter than its header/);
  });
});

test("a length of -1 is a tombstone, and one of 0 an empty record", async () => {
  const data = join(hex("ff ff ff ff"), frame("u32be", records), hex("ff ff ff ff"), FRAME.u32be(hex("")));
  for (const options of [{}, { onError: "skip" }])
    expect(await run(data, options)).toMatchObject({ ids: [...IDS, 0], tombstones: 2, records: 33, rejected: 0 });
  await expect(run(new Uint8Array(40).fill(0xff))).rejects.toMatchObject({ kind: "data" });
});

test.each([
  ["psql", (digits) => `\\x${digits}`, ""],
  ["PostgreSQL's COPY", (digits) => `\\\\x${digits}`, "\\N"],
  ["MySQL", (digits) => `0x${digits.toUpperCase()}`, "NULL"],
  ["SQLite", (digits) => `X'${digits.toUpperCase()}'`, "NULL"],
])("blobs as %s exports them are read, and nulls are counted", async (_, spell, none) => {
  const lines = [none, ...records.map((record) => spell(toHex(record))), none, spell(""), "# a comment"];
  const warnings = [expect.stringContaining("2 lines are blank or nulls")];
  expect(await run(`${lines.join("\n")}\n`)).toMatchObject({ ids: [...IDS, 0], blankLines: 2, warnings });
});

describe.each([...RARE_FRAMINGS, "compressed"])("a large file in %s", (framing) => {
  const ids = range(1, 501);
  const large = ids.map((id) => event(id, 20_000));
  const data =
    framing === "compressed"
      ? frame(
          "u32be",
          large.map((record) => zstdFrame(record)),
        )
      : layOut(framing, large).bytes;

  test("gives each record to one shard, and once to a resumed dataset", { timeout: 60_000 }, async () => {
    const { at, job } = setUp(data, { to: "jsonl", threads: 2 });
    for (const shard of [0, 1, 2]) await convert({ ...job, shard: `${shard}/3`, output: at(`${shard}`) });
    expect(idsIn(["0", "1", "2"].map(at))).toEqual(ids);
    const dataset = { ...job, output: at("set/"), partSize: 2 };
    const { outputs } = await convert(dataset);
    for (const part of outputs.slice(-2)) fs.rmSync(part);
    expect([outputs.length > 2, idsIn((await convert(dataset)).outputs)]).toEqual([true, ids]);
  });
});

test("a dataset that release 0.1.0 began goes on with the framing that it took", async () => {
  const { at, job } = setUp(join(records.map((record) => len(9, record))), { to: "jsonl", allowUnknown: true });
  const dataset = { ...job, output: at("set/") };
  const { outputs } = await convert(dataset);
  expect(idsIn(outputs)).toEqual(IDS);
  const stored = JSON.parse(fs.readFileSync(at("set/_wirecol/job"), "utf8"));
  delete stored.job["input checks"];
  fs.writeFileSync(at("set/_wirecol/job"), JSON.stringify(stored));
  fs.rmSync(outputs[0]);
  expect(idsIn((await convert(dataset)).outputs)).toEqual([0]);
});
