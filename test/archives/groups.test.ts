// Small files share blocks. A limit turns that off, so a limit that is never reached gives the files one by one.
import { rmSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test, vi } from "vitest";
import { convert, readBatches } from "../../src/node/index.ts";
import { FileGroup } from "../../src/pipeline/file-group.ts";
import { BAD_RECORD, encode, events, readLines, workspace } from "../node/fixtures.ts";
import { range } from "../support/lists.ts";
import { join, len } from "../support/wire.ts";
import { tar } from "./writers.ts";

const log = (n, count = 1 + (n % 20)) =>
  encode("Log", { events: range(0, count).map((id) => ({ id: 100 * n + id, text: "text" })), source: `s${n}` });
const SOUND = Object.fromEntries(range(0, 60).map((n) => [`${100 + n}.pb`, log(n)]));
const ODD = {
  "130.pb": gzipSync(log(30)),
  "132.pb": "",
  "134.pb": join(log(34, 30), len(1, BAD_RECORD), len(1, encode("Event", { id: 7 }))),
  "136.pb": join(encode("Log", { events: range(0, 30).map((id) => ({ id, text: "t" })) }), len(2, Uint8Array.of(0xff))),
  "138.pb": join(log(38), log(39)),
  "140.pb": encode("Other", { a: 1, b: 2 }),
  "142.pb": join(len(1, log(42)).subarray(1)),
  "144.pb": join(log(44, 30), len(1, len(9, "unknown"))),
  "146.pb": events([1]).subarray(0, 3),
};

const SELECTIONS = [
  { rows: "events", fields: ["id", "_index", "/source"] },
  { rows: "events", fields: ["id"], where: "id > 3000", withSource: true },
  { rows: "events", prune: true },
  {},
];

async function outcomeOf(at, options) {
  const job = { schema: at("event.proto"), message: "Log", output: at("out.jsonl"), threads: 1, ...options };
  try {
    const { seconds, reachedLimit, ...summary } = await convert(job);
    return { summary, rows: readLines(at("out.jsonl")), rejects: job.rejects && readLines(job.rejects) };
  } catch (error) {
    return { error: [error.reason, error.place] };
  }
}

test.each(SELECTIONS)("grouped files give what they give one by one: %j", async (selection) => {
  const add = vi.spyOn(FileGroup.prototype, "add");
  // A bad context is found before any row in one case, and with the rows in the other, so it is worded differently.
  const { "136.pb": _, ...odd } = ODD;
  for (const [files, skips] of [[SOUND], [{ ...SOUND, ...odd }, true], [{ ...SOUND, "134.pb": ODD["134.pb"] }]]) {
    const inFolder = Object.entries(files).map(([name, data]) => [`in/${name}`, data]);
    const { at } = workspace({ ...Object.fromEntries(inFolder), "in.tar": tar(files) });
    for (const inputs of [at("in"), at("in.tar")]) {
      const options = { ...selection, inputs, rejects: skips && at("bad.jsonl") };
      const alone = await outcomeOf(at, { ...options, limit: 1e9 });
      add.mockClear();
      expect(await outcomeOf(at, options)).toEqual(alone);
      expect(add.mock.calls.length).toBeGreaterThan(30);
    }
  }
});

test("a grouped file whose rows depend on a bad field is one reject", async () => {
  const { at } = workspace({ data: tar({ ...SOUND, "136.pb": ODD["136.pb"] }) });
  const { rows, rejects } = await outcomeOf(at, { ...SELECTIONS[0], inputs: at("data"), rejects: at("bad.jsonl") });
  expect([rows.length, rejects]).toMatchObject([630 - 17, [{ file: at("data/136.pb") }]]);
});

test("batchRows bounds the batches of grouped files", async () => {
  const { at, event } = workspace({ data: tar(SOUND) });
  const sizes = [];
  for await (const { numRows } of readBatches(at("data"), { ...event, message: "Log", rows: "events", batchRows: 16 }))
    sizes.push(numRows);
  expect(sizes.reduce((sum, size) => sum + size)).toBe(630);
  expect(Math.max(...sizes)).toBeLessThanOrEqual(24);
});

test("a dataset of grouped files goes on where it stopped", async () => {
  const big = (n) => encode("Log", { events: [{ id: n, text: "x".repeat(50_000) }] });
  const { at, event } = workspace({ data: tar(range(1, 81).map((n) => [`${n}`, big(n)])) });
  const job = {
    ...event,
    message: "Log",
    rows: "events",
    fields: ["id"],
    inputs: at("data"),
    output: at("set/"),
    to: "jsonl",
    partSize: 1,
    threads: 1,
  };
  const { outputs } = await convert(job);
  for (const part of outputs.slice(2)) rmSync(part);
  const again = await convert(job);
  expect([outputs.length > 2, again.outputs.flatMap(readLines).map(({ id }) => id)]).toEqual([true, range(1, 81)]);
});
