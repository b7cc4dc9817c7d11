import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
// Workers run the built files.
import { convert, readBatches } from "../../dist/node/index.js";
import { range } from "../support/lists.ts";
import { events, workspace } from "./fixtures.ts";

const ids = range(0, 9000);
const data = events(ids, 1000);

/** Holds the main thread at its first batch, so that the workers are ready for the rest. */
function waitForWorkers() {
  let waited = false;
  return () => {
    if (!waited) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 600);
    waited = true;
  };
}

test("a worker changes neither the output nor the rejects", async () => {
  const { at, event } = workspace({ data, spoilt: events([1, -1, 2, -1], 1000) });
  const job = { ...event, inputs: [at("data"), at("spoilt"), at("data")], withSource: true, framing: "delimited" };
  await convert({ ...job, output: at("1.arrow"), rejects: at("1.bad"), threads: 1 });
  const two = await convert({
    ...job,
    output: at("2.arrow"),
    rejects: at("2.bad"),
    threads: 2,
    onProgress: waitForWorkers(),
  });
  expect(two).toMatchObject({ threads: 2, rows: 18002, rejected: 2 });
  expect(readFileSync(at("2.arrow")).equals(readFileSync(at("1.arrow")))).toBe(true);
  expect(readFileSync(at("2.bad"), "utf8")).toBe(readFileSync(at("1.bad"), "utf8"));
});

test("the first bad record is the one reported, after all rows before it", async () => {
  const spoilt = events(
    ids.map((id) => (id >= 3000 && id % 500 === 0 ? -1 : id)),
    1000,
  );
  const { at, event } = workspace({ data, spoilt });
  const outcome = async (threads) => {
    let rows = 0;
    const pause = waitForWorkers();
    const onProgress = ({ rows }) => threads > 1 && rows > 9000 && pause();
    try {
      for await (const batch of readBatches([at("data"), at("spoilt")], { ...event, threads, onProgress })) {
        rows += batch.numRows;
      }
    } catch ({ name, message, record }) {
      return { rows, name, message, record };
    }
  };
  const alone = await outcome(1);
  expect(alone).toMatchObject({ name: "WirecolError", record: 3000 });
  expect(await outcome(2)).toEqual(alone);
});

test("a worker that dies fails the job and leaves no file", async () => {
  const { at, folder, event } = workspace({ data });
  process.once("worker", (worker) => worker.terminate());
  const job = convert({
    ...event,
    inputs: at("data"),
    output: at("out.jsonl"),
    threads: 2,
    onProgress: waitForWorkers(),
  });
  await expect(job).rejects.toThrow("A worker thread died");
  expect(readdirSync(folder).sort()).toEqual(["data", "event.proto"]);
});
