import * as fs from "node:fs";
import { deflateSync, gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { convert } from "../../src/node/index.ts";
import { readLines, workspace } from "../node/fixtures.ts";
import { runCommand } from "../support/command.ts";
import { range } from "../support/lists.ts";
import { Random } from "../support/random.ts";
import { int, join, len } from "../support/wire.ts";

const PROTO = `syntax = "proto2"; package perfetto.protos;
message Trace { repeated TracePacket packet = 1; }
message TracePacket {
  optional uint64 timestamp = 8; optional uint32 trusted_packet_sequence_id = 10;
  oneof data { bytes synchronization_marker = 36; bytes compressed_packets = 50; bytes zstd_compressed_packets = 133; }
}`;

const packets = (from, to, more = () => []) => join(...range(from, to).map((n) => len(1, join(int(8, n), ...more(n)))));
const zlib = (inner, ...before) => len(1, join(...before, len(50, deflateSync(inner))));
/** A frame of one raw block, as RFC 8878 has it, for fewer than 32 bytes. */
const zstd = (inner) =>
  len(1, len(133, join(Uint8Array.of(0x28, 0xb5, 0x2f, 0xfd, 0x20, inner.length, 8 * inner.length + 1, 0, 0), inner)));

const TRACE = join(
  packets(0, 2),
  zlib(packets(2, 5)),
  zlib(packets(0, 0)),
  packets(5, 6),
  zstd(packets(6, 8)),
  zlib(packets(8, 10), int(10, 1)),
);

function setUp(trace) {
  const { at } = workspace({ trace, "trace.proto": PROTO });
  const type = { inputs: at("trace"), schema: at("trace.proto"), message: "Trace", threads: 1 };
  const job = { ...type, rows: "packet", fields: ["timestamp", "_index"], output: at("out.jsonl") };
  return { at, type, job };
}

const pairsIn = (paths) =>
  [paths]
    .flat()
    .flatMap(readLines)
    .map(({ timestamp, _index }) => [Number(timestamp), _index]);
const numbered = (count) => range(0, count).map((n) => [n, n]);

test("compressed packets take the place of the packet that holds them", async () => {
  const { at, type, job } = setUp(TRACE);
  expect(await convert(job)).toMatchObject({ records: 10, inputBytes: TRACE.length });
  expect(pairsIn(job.output)).toEqual(numbered(10));
  await convert({ ...job, limit: 4 });
  expect(pairsIn(job.output)).toEqual(numbered(4));

  await convert({ ...type, fields: ["packet.timestamp as all"], output: at("whole.jsonl") });
  expect(readLines(at("whole.jsonl"))[0].all.map(Number)).toEqual(range(0, 10));
  await convert({ ...type, message: "TracePacket", framing: "field:1", output: at("field.jsonl") });
  expect(readLines(at("field.jsonl")).map(({ timestamp }) => Number(timestamp))).toEqual(range(0, 10));
});

test.each(["stats", "inspect", "head"])("%s sees them", (command) => {
  const { at } = setUp(zlib(packets(7001, 7003)));
  const { stdout, status } = runCommand([command, at("trace"), "-s", at("trace.proto"), "-m", "Trace"]);
  expect([status, stdout]).toEqual([0, expect.stringMatching(/7,?002/)]);
});

test.each([
  [len(1, len(50, deflateSync(packets(0, 9)).subarray(0, 20))), "The zlib data of the packet is cut off."],
  [zlib(packets(0, 9).subarray(0, 11)), "The compressed packets are not a list of packets."],
  [zlib(zlib(packets(0, 1))), "The compressed packets hold more compressed packets."],
])("a bad one is one reject with its place", async (bad, reason) => {
  const start = zlib(packets(0, 3));
  const { at, type, job } = setUp(join(start, bad, zlib(packets(4, 6))));
  await expect(convert(job)).rejects.toMatchObject({ reason, record: 3, offset: start.length });
  await expect(convert({ ...type, output: job.output })).rejects.toMatchObject({ reason, offset: start.length });
  expect(await convert({ ...job, rejects: at("bad") })).toMatchObject({ rejected: 1, rejectedBytes: bad.length });
  expect(pairsIn(job.output)).toEqual(numbered(6).toSpliced(3, 1));
});

test("the ledger balances whatever is damaged", async () => {
  const random = new Random(1);
  const { at, job } = setUp(TRACE);
  for (let round = 0; round < Number(process.env.WIRECOL_FUZZ_RUNS ?? 40); round++) {
    fs.writeFileSync(at("trace"), join(TRACE, TRACE).with(random.below(2 * TRACE.length), random.below(256)));
    const outcome = await convert({ ...job, onError: "skip", framing: "message" }).catch((error) => error);
    expect(outcome).toMatchObject(outcome instanceof Error ? { kind: "data" } : { inputBytes: 2 * TRACE.length });
  }
});

describe("a long trace", () => {
  const padding = () => [len(36, "x".repeat(20_000))];
  const trace = join(
    ...range(0, 20).flatMap((n) => [zlib(packets(10 * n, 10 * n + 9, padding)), packets(10 * n + 9, 10 * n + 10)]),
  );

  test("keeps its numbers in shards", async () => {
    const { job } = setUp(trace);
    const shards = [];
    for (const index of range(0, 3)) shards.push(pairsIn((await convert({ ...job, shard: `${index}/3` })).outputs));
    expect([shards.flat(), shards.every(({ length }) => length > 0)]).toEqual([numbered(200), true]);
  });

  test.each([trace, gzipSync(trace)].map((data) => [data]))("keeps them in a resumed dataset", async (data) => {
    const { at, job } = setUp(data);
    const dataset = { ...job, output: at("set/"), to: "jsonl", partSize: 1 };
    const { outputs } = await convert(dataset);
    for (const part of outputs.slice(2)) fs.rmSync(part);
    expect([outputs.length > 2, pairsIn((await convert(dataset)).outputs)]).toEqual([true, numbered(200)]);
  });
});

test("a dataset of release 0.1.0 goes on without them, and its first-pass file is not relied on", async () => {
  const { at, job } = setUp(join(packets(0, 1), zlib(packets(1, 3, () => [int(10, 5)]))));
  const asOfRelease = (path, changes) => {
    const stored = JSON.parse(fs.readFileSync(path));
    fs.writeFileSync(
      path,
      JSON.stringify({ ...stored, ...changes, job: { ...stored.job, "input checks": undefined } }),
    );
  };
  const notices = [];
  const dataset = { ...job, output: at("set/"), to: "jsonl", onNotice: ({ message }) => notices.push(message) };
  fs.rmSync((await convert(dataset)).outputs[0]);
  asOfRelease(at("set/_wirecol/job"));
  expect([(await convert(dataset)).rows, notices.join()]).toEqual([2, expect.stringContaining("compressed packets")]);

  const pruned = {
    ...job,
    fields: ["timestamp", "trusted_packet_sequence_id"],
    prune: true,
    firstPass: at("found.json"),
  };
  await convert(pruned);
  asOfRelease(at("found.json"), { findings: { occurrence: [[], null] } });
  expect((await convert(pruned)).columns).toBe(2);
});
