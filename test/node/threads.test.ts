import { on } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
// Workers run the built files.
import { convert, readBatches } from "../../dist/node/index.js";
import { Thread } from "../../dist/node/threads/pool.js";
import { compileFeatureRows } from "../../src/pipeline/feature-stage.ts";
import { blocksOf } from "../framing/read.ts";
import { tfrecord } from "../support/frames.ts";
import { range } from "../support/lists.ts";
import { delimited, int, join, len } from "../support/wire.ts";
import { bytes, example, ints } from "./examples.ts";
import { events, workspace } from "./fixtures.ts";

const assign = vi.spyOn(Thread.prototype, "assign");
const isSettled = ({ preparing, worker }) => preparing === 0 || worker.threadId === -1;

// The scheduler's turn lasts until the workers are ready, so the main thread cannot do all the work while they start.
vi.mock("node:timers/promises", async (original) => {
  const real = await original();
  const ready = () => vi.waitUntil(() => assign.mock.contexts.every(isSettled), { interval: 5, timeout: 50_000 });
  return { ...real, setImmediate: () => real.setImmediate().then(ready) };
});

/** For each worker that starts during the test, the results that it sent in each of its passes. */
function watchWorkers() {
  const workers = [];
  const watch = (worker) => {
    const passes = [];
    workers.push(passes);
    worker.on("message", ({ kind, result }) => {
      if (kind === "ready") passes.push([]);
      if (kind === "result") passes.at(-1).push(result);
    });
  };
  process.on("worker", watch);
  onTestFinished(() => void process.off("worker", watch));
  return workers;
}

const rejectsIn = (results) => results.flatMap(({ entries }) => entries.flatMap(({ rejects }) => rejects));
const isSame = (path, other) => readFileSync(path).equals(readFileSync(other));
const ids = range(0, 9000);
const data = events(ids, 1000);

test.each(["arrow", "parquet", "jsonl", "csv"])("a worker changes neither the %s nor the rejects", async (to) => {
  const { at, event } = workspace({ data, spoilt: events([1, -1, 2, -1], 1000) });
  const job = {
    ...event,
    inputs: [at("spoilt"), at("data"), at("spoilt")],
    withSource: true,
    framing: "delimited",
    to,
  };
  await convert({ ...job, output: at("1"), rejects: at("1.bad"), threads: 1 });
  const workers = watchWorkers();
  const two = await convert({ ...job, output: at("2"), rejects: at("2.bad"), threads: 2 });
  expect(two).toMatchObject({ threads: 2, rows: 9004, rejected: 4 });
  const [[results]] = workers;
  expect([results[0].rows > 0, rejectsIn(results).length > 0]).toEqual([true, true]);
  expect([isSame(at("2"), at("1")), isSame(at("2.bad"), at("1.bad"))]).toEqual([true, true]);
});

test("the first bad record is the one reported, after all rows before it", async () => {
  const spoilt = events(
    ids.map((id) => (id >= 3000 && id % 500 === 0 ? -1 : id)),
    1000,
  );
  const { at, event } = workspace({ data, spoilt });
  const outcome = async (threads) => {
    const read = [];
    try {
      for await (const batch of readBatches([at("data"), at("spoilt")], { ...event, threads })) {
        read.push(...batch.column("id").values);
      }
    } catch ({ name, message, record }) {
      return { read, name, message, record };
    }
  };
  const alone = await outcome(1);
  expect(alone).toMatchObject({ read: [...ids, ...range(0, 3000)], name: "WirecolError", record: 3000 });
  const workers = watchWorkers();
  expect(await outcome(2)).toEqual(alone);
  expect(workers[0][0][0].rows).toBeGreaterThan(0);
});

test("a worker goes on to the next pass when times make a job start over", async () => {
  const proto = `syntax = "proto3"; import "google/protobuf/timestamp.proto";
    message Event { google.protobuf.Timestamp at = 1; }`;
  const at5 = delimited(len(1, int(1, 5)));
  // Rows so much larger than their records leave the worker waiting for its results to be taken when the pass ends.
  const content = join(delimited(len(1, int(1, 253_402_300_799))), Buffer.alloc(1_700_000 * at5.length, at5));
  const { at, event } = workspace({ "event.proto": proto, data: content });
  const job = { ...event, inputs: at("data"), framing: "delimited", fields: range(0, 6).map((n) => `at as t${n}`) };
  await convert({ ...job, output: at("1.arrow"), threads: 1 });
  const workers = watchWorkers();
  expect(await convert({ ...job, output: at("2.arrow"), threads: 2 })).toMatchObject({ rows: 1_700_001 });
  expect(workers.map((passes) => passes.map((results) => results.length > 0))).toEqual([[true, true]]);
  expect(isSame(at("2.arrow"), at("1.arrow"))).toBe(true);
});

test("a worker goes on to the rows when discovery has seen enough", async () => {
  const record = (id) => example({ n: bytes(`${id}`.padEnd(10_000)) });
  const { at } = workspace({ data: tfrecord(range(0, 1000).map(record)) });
  const workers = watchWorkers();
  await convert({ inputs: at("data"), output: at("2.csv"), discoverRecords: 1, threads: 2 });
  await convert({ inputs: at("data"), output: at("1.csv"), threads: 1 });
  expect(workers.map((passes) => passes.map(([first]) => "features" in first))).toEqual([[true, false]]);
  expect(isSame(at("2.csv"), at("1.csv"))).toBe(true);
});

test("workers find scalars and apply their definitions as one thread does", async () => {
  const padding = bytes("x".repeat(10_000));
  const late = { 400: { id: ints(1, 2) }, 700: { word: bytes([255]) } };
  const record = (id) => example({ id: ints(id), n: ints(id), word: bytes("a"), padding, ...late[id] });
  const { at } = workspace({ data: tfrecord(range(0, 1000).map(record)) });
  const job = { inputs: at("data"), scalars: true, fields: ["id", "word", "n * 2 as twice"], where: "n > 0" };
  const workers = watchWorkers();
  await convert({ ...job, output: at("2.csv"), threads: 2 });
  await convert({ ...job, output: at("1.csv"), threads: 1 });
  expect(workers.map((passes) => passes.map((results) => results.length > 0))).toEqual([[true, true]]);
  expect(readFileSync(at("2.csv"), "utf8").split("\n")[1]).toBe('"[""1""]",YQ==,2');
  expect(isSame(at("2.csv"), at("1.csv"))).toBe(true);
});

test("a worker that dies fails the job and leaves no file", async () => {
  const { at, folder, event } = workspace({ data });
  process.once("worker", (worker) => worker.terminate());
  const job = convert({ ...event, inputs: at("data"), output: at("out.jsonl"), threads: 2 });
  await expect(job).rejects.toThrow("A worker thread died");
  expect(readdirSync(folder).sort()).toEqual(["data", "event.proto"]);
});

test("a worker that starts late and gets two stages at once takes the last", async () => {
  const thread = new Thread(new URL("../../dist/node/threads/wirecol-worker.js", import.meta.url));
  onTestFinished(() => thread.worker.terminate());
  const { schema, message, options } = compileFeatureRows();
  const selection = {
    descriptorSet: schema.toDescriptorSet(),
    message: message.typeName,
    fields: options.fields,
    rows: options.rows,
    variant: {},
  };
  // The first is the slower to make, since it loads a module.
  for (const product of ["features", "batches"]) {
    thread.assign({ decoder: selection, spec: { product, options: { batchBytes: 2 ** 20, batchRows: 100 } } });
  }
  const replies = on(thread.worker, "message");
  for (let ready = 0; ready < 2; ready++) await replies.next();
  const example = len(1, len(1, len(1, "a"), len(2, len(3, len(1, [5])))));
  thread.send({}, await blocksOf(delimited(example), "delimited"), []);
  const [{ result }] = (await replies.next()).value;
  expect(result.batch.numRows).toBe(1);
});

test.each(["parquet", "jsonl"])(
  "a limit gives the same %s, whichever thread has the task with the last row",
  async (to) => {
    const { at, event } = workspace({ data, spoilt: events([1, -1], 1000) });
    const job = { ...event, inputs: [at("data"), at("data"), at("spoilt")], to, limit: 17_990, partSize: 1 };
    const workers = watchWorkers();
    const [one, two] = [1, 2].map((threads) => ({ ...job, threads, output: at(`${threads}`) }));
    for (const options of [one, two]) expect(await convert(options)).toMatchObject({ rows: 17_990, records: 17_990 });
    expect(workers[0][0].length).toBeGreaterThan(0);
    expect(isSame(one.output, two.output)).toBe(true);
  },
);

test("the rows that a filter leaves on any thread are joined into the same Parquet", async () => {
  const { at, event } = workspace({ data });
  const job = { ...event, inputs: [at("data"), at("data")], where: "text like 'e_00x%'", partSize: 1, to: "parquet" };
  const workers = watchWorkers();
  for (const threads of [1, 2]) {
    expect(await convert({ ...job, threads, output: at(`${threads}`) })).toMatchObject({ rows: 18, filtered: 17_982 });
  }
  expect([workers[0][0].some(({ batch }) => batch), isSame(at("1"), at("2"))]).toEqual([true, true]);
});
