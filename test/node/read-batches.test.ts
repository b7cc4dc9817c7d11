import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { deflateSync, gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { readBatches } from "../../src/node/index.ts";
import { tfrecord } from "../support/frames.ts";
import { range } from "../support/lists.ts";
import { delimited as frame } from "../support/wire.ts";
import { encode, events, rowsOf, workspace } from "./fixtures.ts";

const idsOf = async (files, options) => (await rowsOf(readBatches(files, options))).map(({ id }) => id);

describe("inputs", () => {
  test("come in the order given, with folders and globs sorted", async () => {
    const { at, event } = workspace({
      "logs/b.bin": events([3, 4]),
      "logs/a/z.bin": gzipSync(events([1, 2])),
      "logs/.b.bin.crc": "junk",
      "logs/_SUCCESS": "",
      "odd[1].bin": events([5, 6]),
    });
    symlinkSync(at("logs"), at("logs/a/loop"));
    expect(await idsOf([at("odd[1].bin"), at("logs")], event)).toEqual([5, 6, 1, 2, 3, 4]);
    expect(await idsOf(at("logs/*.bin"), event)).toEqual([3, 4]);
  });

  test("with trusted lengths have no records inside a bad one", async () => {
    const bad = frame(Buffer.concat([Buffer.from("0801", "hex"), events(range(90, 99))]));
    const { at, event } = workspace({
      data: Buffer.concat([events([1]), bad, frame(Buffer.of(255)), events([2, 3, 4])]),
    });
    const options = { ...event, framing: "delimited", onError: "skip", withSource: true };
    expect(await idsOf(at("data"), options)).toContain(95);
    const rows = await rowsOf(readBatches(at("data"), { ...options, trustLengths: true }));
    expect(rows.map(({ id, _record }) => `${id}@${_record}`)).toEqual(["1@0", "2@3", "3@4", "4@5"]);
  });

  test("that are missing are argument errors", async () => {
    const { at, event } = workspace();
    await expect(idsOf(at("none.bin"), event)).rejects.toMatchObject({ kind: "argument", file: at("none.bin") });
    await expect(idsOf(at("*.bin"), event)).rejects.toThrow("No file matches");
  });

  test("that are small share a batch, with nulls and lists in step", async () => {
    const values = range(0, 21).map((id) => ({
      id,
      text: "é".repeat(id % 3),
      tags: range(0, id % 4),
      flag: id % 3 === 0 ? null : id % 2 === 0,
      detail: id % 5 === 0 ? { rare: id, never: 0 } : null,
    }));
    const { at, event } = workspace(Object.fromEntries(values.map((v) => [`m/${100 + v.id}.pb`, encode("Event", v)])));
    const batches = [];
    for await (const batch of readBatches(at("m"), { ...event, framing: "message" })) batches.push(batch);
    expect(batches.map((batch) => batch.toRows())).toEqual([values]);
  });
});

describe("archives", () => {
  const [first, second] = [events(range(0, 3000)), events(range(3000, 6000))];
  test.each([
    ["gzip members", [gzipSync(first), gzipSync(second)]],
    ["gzip members with padding", [gzipSync(first), Buffer.alloc(700), gzipSync(second), Buffer.alloc(9)]],
    ["zlib streams", [deflateSync(first), deflateSync(second)]],
  ])("of several %s are read to the end", async (_, parts) => {
    const { at, event } = workspace({ data: Buffer.concat(parts) });
    expect(await idsOf(at("data"), event)).toEqual(range(0, 6000));
  });

  test.each([
    ["cut in its trailer", gzipSync(first).subarray(0, -3), "cut off"],
    ["cut in its second member", Buffer.concat([gzipSync(first), gzipSync(second).subarray(0, 5)]), "cut off"],
    ["followed by something else", Buffer.concat([gzipSync(first), Buffer.from("more")]), "followed by other bytes"],
  ])("%s is an error", async (_, data, reason) => {
    const { at, event } = workspace({ data });
    await expect(idsOf(at("data"), event)).rejects.toThrow(reason);
  });
});

describe("shards", () => {
  test.each([1, 2, 3, 7])("%i of them hold every record once, in order", async (count) => {
    const { at, event } = workspace({
      "in/a": events(range(0, 300)),
      "in/b": gzipSync(events(range(300, 500))),
      "in/c": "",
      "in/d": tfrecord(range(500, 700).map((id) => encode("Event", { id }))),
      "in/e": encode("Event", { id: 700, text: "x".repeat(2000) }),
    });
    const options = { ...event, withSource: true };
    const rows = [];
    for (const index of range(0, count)) {
      rows.push(...(await rowsOf(readBatches(at("in"), { ...options, shard: `${index}/${count}` }))));
    }
    expect(rows.map(({ id }) => id)).toEqual(range(0, 701));
    expect(rows).toEqual(await rowsOf(readBatches(at("in"), options)));
  });

  test("split one file evenly", async () => {
    const { at, event } = workspace({ data: events(range(1000, 2000)) });
    expect(await idsOf(at("data"), { ...event, shard: "1/4" })).toEqual(range(1250, 1500));
  });

  test("split one message, and each sees the field that follows its rows", async () => {
    const log = encode("Log", { events: range(1000, 1100).map((id) => ({ id })), source: "s" });
    const { at, event } = workspace({ log });
    const options = { ...event, message: "Log", framing: "message", rows: "events" };
    const fields = ["id", "_index", "/source as source"];
    const shards = await Promise.all(
      ["0/2", "1/2"].map((shard) => rowsOf(readBatches(at("log"), { ...options, fields, shard }))),
    );
    expect(shards[0].length).toBeLessThan(55);
    expect(shards.flat().map((row) => [row.id, Number(row._index), row.source])).toEqual(
      range(0, 100).map((index) => [1000 + index, index, "s"]),
    );
  });
});

describe("pruning", () => {
  const data = Buffer.concat([events(range(1, 500)), frame(encode("Event", { id: 500, detail: { rare: 7 } }))]);

  test("keeps what only the last record has, in every shard", async () => {
    const { at, event } = workspace({ data });
    const [first] = await rowsOf(readBatches(at("data"), { ...event, prune: true, shard: "0/2" }));
    const second = await rowsOf(readBatches(at("data"), { ...event, prune: true, shard: "1/2" }));
    expect(first).toEqual({ id: 1, text: "e1", detail: null });
    expect(second.at(-1)).toEqual({ id: 500, text: "", detail: { rare: 7 } });
  });

  test("is done once with a first-pass file, which other inputs cannot use", async () => {
    const { at, event } = workspace({ data });
    const phases = new Set();
    const options = { ...event, prune: true, firstPass: at("found"), onProgress: ({ phase }) => phases.add(phase) };
    const rows = await rowsOf(readBatches(at("data"), options));
    expect([...phases]).toEqual(["scanning", "reading"]);
    phases.clear();
    expect(await rowsOf(readBatches(at("data"), options))).toEqual(rows);
    expect([...phases]).toEqual(["reading"]);

    const kept = readFileSync(at("found"));
    writeFileSync(at("data"), events([1, 2]));
    await expect(rowsOf(readBatches(at("data"), options))).rejects.toThrow("differs in: input files");
    expect(readFileSync(at("found"))).toEqual(kept);
  });

  test("that is not needed still pins the inputs for all shards", async () => {
    const { at, event } = workspace({ "logs/b": events([1, 2]) });
    const options = { ...event, firstPass: at("found") };
    await idsOf(at("logs"), { ...options, shard: "0/2" });
    expect(JSON.parse(readFileSync(at("found"))).inputBytes).toBe(events([1, 2]).length);
    writeFileSync(at("logs/a"), events([3, 4]));
    await expect(idsOf(at("logs"), { ...options, shard: "1/2" })).rejects.toThrow("differs in: input files");
  });
});

test("a mistyped option is refused", async () => {
  const { at, event } = workspace({ data: events([1, 2]) });
  await expect(idsOf(at("data"), { ...event, feilds: ["id"] })).rejects.toThrow("Nearest: fields");
  await expect(idsOf(at("data"), { ...event, shard: "2/2" })).rejects.toThrow("i from 0 to n - 1");
});

test("an aborted read throws the signal's reason", async () => {
  const { at, event } = workspace({ data: events(range(0, 100)) });
  const controller = new AbortController();
  const batches = readBatches(at("data"), { ...event, batchRows: 10, signal: controller.signal });
  expect((await batches.next()).value.numRows).toBe(10);
  controller.abort(new Error("enough"));
  await expect(batches.next()).rejects.toThrow("enough");
});
