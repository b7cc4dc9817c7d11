// Shards and resumed runs read little more than their own bytes, and agree with a run that reads them all.
import * as fs from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { convert } from "../../src/node/index.ts";
import { FRAME } from "../support/frames.ts";
import { range } from "../support/lists.ts";
import { int, join, len } from "../support/wire.ts";
import { BAD_RECORD, idsIn, readLines, workspace } from "./fixtures.ts";

vi.mock("node:fs", async (original) => {
  const real = await original();
  return { ...real, readSync: vi.fn(real.readSync) };
});

const MIB = 2 ** 20;
const COUNT = 1200;
const TEXT = len(2, "x".repeat(20_000));
/** Of one size, so that the edges of shards are known. */
const framesOf = (framing) => range(0, COUNT).map((id) => FRAME[framing](join(int(1, 1000 + id), TEXT)));
const IDS = range(1000, 1000 + COUNT);

function setUp(framing, frames) {
  const data = Buffer.concat(frames);
  const { at, event } = workspace({ data });
  return {
    at,
    size: data.length,
    job: { ...event, inputs: at("data"), framing, fields: ["id"], to: "jsonl", threads: 1 },
  };
}

async function bytesReadBy(job) {
  fs.readSync.mockClear();
  await convert(job);
  const read = fs.readSync.mock.results.reduce((sum, { value }) => sum + value, 0);
  expect(read).toBeGreaterThan(MIB);
  return read;
}

test.each(["delimited", "base64"])(
  "a dataset of %s goes on where it stopped, and numbers its rejects as before",
  async (framing) => {
    const { at, size, job } = setUp(framing, framesOf(framing).with(COUNT - 2, FRAME[framing](BAD_RECORD)));
    const dataset = { ...job, output: at("set/"), partSize: 2, rejects: at("bad") };
    const { outputs } = await convert(dataset);
    const rejects = readLines(at("bad"));
    expect(rejects).toMatchObject([{ record: COUNT - 2, ...(framing === "base64" && { line: COUNT - 1 }) }]);
    for (const part of outputs.slice(-2)) fs.rmSync(part);
    expect(await bytesReadBy(dataset)).toBeLessThan(size / 3);
    expect([idsIn(outputs), readLines(at("bad"))]).toEqual([IDS.toSpliced(-2, 1), rejects]);
  },
);

describe.each(["tfrecord", "base64"])("shards of %s", (framing) => {
  const frames = framesOf(framing);

  test("read their own bytes and a run-up", async () => {
    const { at, size, job } = setUp(framing, frames);
    const read = await bytesReadBy({ ...job, output: at("out"), shard: "7/8" });
    expect(read).toBeLessThan(size / 8 + 7 * MIB);
    expect(idsIn(at("out"))).toEqual(IDS.slice((COUNT * 7) / 8));
  });

  const spoilt = (frame, at) => Uint8Array.from(frame).fill(0x21, at, at + 4);
  const third = COUNT / 3;
  test.each([
    ["far from the edges", [5, third + 50, COUNT - 1], 100],
    ["in the payloads before the edges", [third - 1, 2 * third - 1], 100],
    ["in the payloads after the edges", [third, 2 * third], 100],
    ["in the headers before the edges", [third - 1, 2 * third - 1, COUNT - 9], 0],
    ["in the headers after the edges", [third, 2 * third, COUNT - 9], 0],
    ["in the headers around an edge", [third - 1, third, third + 1, COUNT - 9], 0],
  ])("have the rows and rejects of one run, with damage %s", async (_, damaged, offset) => {
    const { at, job } = setUp(
      framing,
      frames.map((frame, index) => (damaged.includes(index) ? spoilt(frame, offset) : frame)),
    );
    await convert({ ...job, output: at("all"), rejects: at("all.bad") });
    const names = range(0, 3).map((index) => at(`${index}`));
    for (const [index, output] of names.entries())
      await convert({ ...job, output, rejects: `${output}.bad`, shard: `${index}/3` });
    expect(idsIn(names)).toEqual(IDS.filter((_, index) => !damaged.includes(index)));
    const places = (paths) => paths.flatMap((path) => readLines(`${path}.bad`)).map(({ bytes, ...place }) => place);
    expect(places(names)).toEqual(places([at("all")]));
  });

  test("of a dataset go on where they stopped", async () => {
    const { at, job } = setUp(framing, frames.with(COUNT - 2, FRAME[framing](BAD_RECORD)));
    const dataset = { ...job, output: at("set/"), partSize: 1, rejects: at("bad"), shard: "2/3" };
    const { outputs } = await convert(dataset);
    fs.rmSync(outputs[2]);
    expect(idsIn((await convert(dataset)).outputs)).toEqual(IDS.slice(2 * third).toSpliced(-2, 1));
    expect(readLines(at("bad"))).toMatchObject([
      { record: COUNT - 2, ...(framing === "base64" && { line: COUNT - 1 }) },
    ]);
  });

  test("name a bad record by its number in the file", async () => {
    const { at, job } = setUp(framing, frames.with(COUNT - 2, FRAME[framing](BAD_RECORD)));
    const place = { record: COUNT - 2, ...(framing === "base64" && { line: COUNT - 1 }) };
    await expect(convert({ ...job, output: at("out"), shard: "2/3" })).rejects.toMatchObject(place);
  });
});
