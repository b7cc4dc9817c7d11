import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { compile, decodeStream } from "../../src/index.ts";
import { convert, loadSchema, readBatches } from "../../src/node/index.ts";
import { noCounts } from "../../src/pipeline/counts.ts";
import { MAIN, runCommand } from "../support/command.ts";
import { frame, RECORD_FRAMINGS } from "../support/frames.ts";
import { collect, range, times } from "../support/lists.ts";
import { Random, seeds } from "../support/random.ts";
import { delimited, join } from "../support/wire.ts";
import { BAD_RECORD, encode, events, idsIn, readLines, rowsOf, workspace } from "./fixtures.ts";
import { readers } from "./readers.ts";

const countsOf = (summary) => Object.fromEntries(Object.keys(noCounts()).map((key) => [key, summary[key]]));

describe.each(readers)("%s", (_, read) => {
  const options = { framing: "delimited" };

  test("gives exactly so many rows, or all that there are", async () => {
    for (const limit of [0, 2, 3, 4]) {
      expect((await read(events([1, 2, 3]), { ...options, limit })).ids).toEqual([1, 2, 3].slice(0, limit));
    }
  });

  test("fails at a bad record before the last row, and not at one after it", async () => {
    const data = join(events([1, 2, -1, 3]), [9, 8]);
    expect(await read(data, { ...options, limit: 2 })).toMatchObject({ ids: [1, 2], warnings: [] });
    expect((await read(data, { ...options, limit: 3 })).error).toContain("record 2");
  });

  test("stops within the rows of a record", async () => {
    const data = frame("delimited", [...times(2, () => encode("Event", { tags: [1, 2, 3] })), BAD_RECORD]);
    const { rows } = await read(data, { ...options, rows: "tags", limit: 5 });
    expect(rows.map(({ value }) => value)).toEqual([1, 2, 3, 1, 2]);
  });
});

test.each(seeds(40))("rows, rejects and counts are those of the input up to the last row, seed %i", async (seed) => {
  const random = new Random(seed);
  const [confluent, byTags] = [random.chance(0.4), random.chance(0.5)];
  const framing = random.pick(confluent ? ["u32be", "delimited"] : RECORD_FRAMINGS);
  const header = (id) => (confluent ? [0, 0, 0, 0, id, 0] : []);
  // Some files are large, so that the limit falls into a later task.
  const text = "x".repeat(random.chance(0.3) ? 100_000 : 1);
  const record = (id) => {
    if (id % 7 === 6) return { bytes: join(header(7), BAD_RECORD), rows: 0 };
    if (confluent && random.chance(0.3)) return { bytes: random.chance(0.5) ? join() : join(header(8)), rows: 0 };
    const tags = range(0, random.below(4));
    return {
      bytes: Buffer.concat([join(header(7)), encode("Event", { id, text, tags })]),
      rows: byTags ? tags.length : 1,
    };
  };
  const files = times(1 + random.below(3), () => times(20, record));
  const limit = 1 + random.below(files.flat().reduce((sum, { rows }) => sum + rows, 0));
  let rows = 0;
  const isRead = (record) => {
    rows += record.rows;
    return rows - record.rows < limit;
  };
  const starts = files.map((records) => records.filter(isRead)).filter((records) => records.length > 0);

  const { at, event } = workspace();
  const run = async (contents, more) => {
    const inputs = contents.map((records, index) => {
      const frames = records.map(({ bytes }) => frame(framing, [bytes]));
      writeFileSync(at(`${index}`), Buffer.concat(frames));
      return at(`${index}`);
    });
    const summary = await convert({
      ...event,
      ...(confluent && { confluent, schemaId: 7 }),
      ...(byTags ? { rows: "tags" } : { fields: ["id"] }),
      ...{ inputs, framing, withSource: true, trustLengths: true, partSize: 1, threads: 1 },
      ...{ batchRows: random.pick([1, 3, 100]), output: at("out.jsonl"), rejects: at("bad.jsonl"), ...more },
    });
    return { counts: countsOf(summary), rows: readLines(at("out.jsonl")), rejects: readLines(at("bad.jsonl")) };
  };
  const expected = await run(starts);
  expect(await run(files, { limit })).toEqual({
    counts: { ...expected.counts, rows: limit },
    rows: expected.rows.slice(0, limit),
    rejects: expected.rejects,
  });
});

test("one message is read up to the element with the last row", async () => {
  const { at, event } = workspace({ data: encode("Log", { events: [{ id: 1 }, { id: 2 }, { id: 3 }], source: "s" }) });
  const job = { ...event, message: "Log", inputs: at("data"), rows: "events", fields: ["id", "/source as source"] };
  const summary = await convert({ ...job, limit: 2, output: at("out.jsonl") });
  expect(readLines(at("out.jsonl"))).toEqual([1, 2].map((id) => ({ id, source: "s" })));
  expect(summary).toMatchObject({ elements: 2, inputBytes: 8, reachedLimit: true });
});

test("a second schema id after the last row is no error", async () => {
  const records = [7, 8].map((id) => join([0, 0, 0, 0, id, 0], encode("Event", { id })));
  const { at, event } = workspace({ data: frame("u32be", records) });
  const rows = await rowsOf(readBatches(at("data"), { ...event, framing: "u32be", confluent: true, limit: 1 }));
  expect(rows).toMatchObject([{ id: 7 }]);
});

test("pruning keeps the columns of the whole input, whatever is wrong with it further on", async () => {
  const data = join(events([1, -1]), delimited(encode("Event", { flag: true })));
  const { at, event } = workspace({ data });
  const options = { ...event, framing: "delimited", prune: true };
  expect(await rowsOf(readBatches(at("data"), { ...options, limit: 1 }))).toEqual([{ id: 1, text: "e1", flag: null }]);
  await expect(rowsOf(readBatches(at("data"), { ...options, limit: 2 }))).rejects.toMatchObject({ record: 1 });
});

test("a shard stops after so many rows of its own, and a dataset takes no limit", async () => {
  const { at, event } = workspace({ data: events(range(10, 20)) });
  const job = { ...event, inputs: at("data"), limit: 2 };
  await convert({ ...job, shard: "1/2", output: at("out.jsonl") });
  expect(idsIn(at("out.jsonl"))).toEqual([15, 16]);
  await expect(convert({ ...job, output: at("set/") })).rejects.toMatchObject({ kind: "argument", file: at("set/") });
  expect(existsSync(at("set"))).toBe(false);
});

test.each([0, 3])("a stream is closed after %i rows, with no wait for more", async (limit) => {
  let isClosed = false;
  const source = new ReadableStream({
    start: (controller) => controller.enqueue(events([1, 2, 3])),
    cancel() {
      isClosed = true;
    },
  });
  const decoder = compile({ schema: loadSchema(workspace().event.schema), message: "Event" });
  const batches = await collect(decodeStream(source, decoder, { framing: "delimited", limit }));
  expect([batches.reduce((sum, { numRows }) => sum + numRows, 0), isClosed]).toEqual([limit, true]);
});

test.each([
  ["convert", "-o", "out.parquet"],
  ["convert", "--to", "csv"],
  ["head", "-x", "--with-source"],
])("%s %s %s ends while its pipe is still open", async (...args) => {
  const flags = ["-", "-s", "event.proto", "-m", "Event", "--framing", "delimited", "-n", "3"];
  const child = spawn(process.execPath, [MAIN, ...args, ...flags], { cwd: workspace().folder });
  child.stdin.write(events([1, 2, 3]));
  expect(await once(child, "exit")).toEqual([0, null]);
});

test("the summary says that reading stopped, and only if it did", () => {
  const { folder } = workspace({ data: events([1, 2, 3]) });
  const run = (limit) =>
    runCommand(["convert", "data", "-s", "event.proto", "-m", "Event", "-n", limit], { cwd: folder });
  expect(run("2").stderr).toMatch(/Wrote 2 rows .*; stopped at -n 2 after 14 B .*, with any further input unread\n$/);
  expect(run("4").stderr).toMatch(/Wrote 3 rows .*; read 1 file, 21 B/);
});
