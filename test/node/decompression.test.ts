import { once } from "node:events";
import { readdirSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
// Workers run the built files.
import * as inNode from "../../dist/index.node.js";
import { convert, readBatches } from "../../dist/node/index.js";
import { DecompressionThread } from "../../dist/node/threads/decompression-thread.js";
import { workerScript } from "../../dist/node/threads/pool.js";
import { zstdFrame } from "../support/frames.ts";
import { collect, range } from "../support/lists.ts";
import { events, PROTO, rowsOf, workspace } from "./fixtures.ts";

const ids = range(0, 9000);
const data = events(ids, 1000);
// Neither compresses, so that the files are large enough for the thread.
const ARCHIVES = { gzip: gzipSync(data, { level: 0 }), zstd: zstdFrame(data) };

async function outcome(inputs, options) {
  const read = [];
  try {
    for await (const batch of readBatches(inputs, options)) read.push(...batch.column("id").values);
  } catch ({ kind, reason }) {
    return { read, kind, reason };
  }
  return { read };
}

describe.each(Object.entries(ARCHIVES))("the decompression thread, with %s", (name, archive) => {
  test("reads large and small archives, and each of their members", async () => {
    const twice = Buffer.concat([archive, archive]);
    const { at, event } = workspace({ twice, small: gzipSync(events([7])) });
    expect(await outcome([at("twice"), at("small")], { ...event, threads: 2 })).toEqual({ read: [...ids, ...ids, 7] });
  });

  test("gives the rows before a cut and the same error as one thread does", async () => {
    const { at, event } = workspace({ cut: archive.subarray(0, -100_000), small: events([7]) });
    const alone = await outcome(at("cut"), { ...event, threads: 1 });
    expect(alone).toMatchObject({ kind: "data", reason: `The ${name} data is cut off.` });
    expect(alone.read.length).toBeGreaterThan(8800);
    expect(await outcome(at("cut"), { ...event, threads: 2 })).toEqual(alone);
    const skipped = await outcome([at("cut"), at("small")], { ...event, onError: "skip", threads: 2 });
    expect(skipped).toEqual({ read: [...alone.read, 7] });
  });

  test("names junk after the archive", async () => {
    const { at, event } = workspace({ junk: Buffer.concat([archive, Buffer.from("trailing text")]) });
    const { kind, reason } = await outcome(at("junk"), { ...event, threads: 2 });
    expect([kind, reason]).toEqual([
      "data",
      expect.stringMatching(`^The ${name} data is (followed by|corrupt: [a-z])`),
    ]);
  });
});

test("the decompression thread names the limit of a zstd window", async () => {
  const { at, event } = workspace({ wide: zstdFrame(data, 50_000, 28) });
  const { kind, reason } = await outcome(at("wide"), { ...event, threads: 2 });
  expect([kind, reason]).toEqual(["limit", expect.stringContaining("128 MiB")]);
});

test("a decompression thread that dies fails the job and leaves no file", async () => {
  const { at, folder, event } = workspace({ data: ARCHIVES.zstd });
  // The other workers answer on their own ports.
  const end = (worker) => worker.listenerCount("message") === 0 && worker.terminate();
  process.on("worker", end);
  onTestFinished(() => void process.off("worker", end));
  const job = convert({ ...event, inputs: at("data"), output: at("out.jsonl"), threads: 2 });
  await expect(job).rejects.toMatchObject({ kind: "limit", reason: "The thread that decompresses the input died." });
  expect(readdirSync(folder).sort()).toEqual(["data", "event.proto"]);
});

test("a decompression thread that has died fails the next archive, which does not wait for it", async () => {
  const thread = new DecompressionThread(workerScript("wirecol-decompressor.js"));
  onTestFinished(() => thread.close());
  async function* archive() {
    yield new Uint8Array(gzipSync("text"));
  }
  const started = once(process, "worker");
  expect(await collect(thread.decompressors.gzip(archive()))).toHaveLength(1);
  const [worker] = await started;
  await worker.terminate();
  await expect(collect(thread.decompressors.gzip(archive()))).rejects.toMatchObject({ kind: "limit" });
});

test("decodeStream in Node reads gzip, unless it is given a decompressor of its own", async () => {
  const decoder = inNode.compile({ schema: inNode.Schema.fromProto(PROTO), message: "Event" });
  const read = async (options) =>
    (await rowsOf(inNode.decodeStream(ARCHIVES.gzip, decoder, options))).map(({ id }) => id);
  expect(await read()).toEqual(ids);
  async function* gzip() {
    yield events([7, 8]);
  }
  expect(await read({ decompressors: { gzip } })).toEqual([7, 8]);
});
