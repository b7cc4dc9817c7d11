import * as fs from "node:fs";
import { gzipSync } from "node:zlib";
import { tableFromIPC } from "@uwdata/flechette";
import { Compression, ParquetFile } from "parquet-wasm";
import { describe, expect, test } from "vitest";
import { convert } from "../../src/node/index.ts";
import { range } from "../support/lists.ts";
import { BAD_RECORD, events, idsIn, readLines, workspace } from "./fixtures.ts";

describe("a file", () => {
  test("is written in the format of its extension, and summed up", async () => {
    const { at, event } = workspace({ data: events([1, 2, 3]) });
    const summary = await convert({ ...event, inputs: at("data"), output: at("out.arrow"), fields: ["id"] });
    expect(tableFromIPC(fs.readFileSync(at("out.arrow"))).toArray()).toEqual([{ id: 1 }, { id: 2 }, { id: 3 }]);
    const outputBytes = fs.statSync(at("out.arrow")).size;
    expect(summary).toMatchObject({ rows: 3, rejected: 0, columns: 1, format: "arrow", threads: 1, outputBytes });
    await expect(convert({ ...event, inputs: at("data"), output: at("out.xyz") })).rejects.toThrow("the option to");
  });

  test("takes a codec only if it is Parquet", async () => {
    const { at, event } = workspace({ data: events([1]) });
    const job = { ...event, inputs: at("data"), codec: "zstd" };
    await convert({ ...job, output: at("out.parquet") });
    const file = await ParquetFile.fromFile(new Blob([fs.readFileSync(at("out.parquet"))]));
    expect(file.metadata().rowGroup(0).column(0).compression()).toBe(Compression.ZSTD);
    await expect(convert({ ...job, output: at("out.arrow") })).rejects.toMatchObject({
      kind: "argument",
      reason: "Only Parquet has a codec, and the output is arrow.",
    });
  });

  test("of CSV counts the names that it guards along with the cells", async () => {
    const { at, event } = workspace({ data: events([1]) });
    const summary = await convert({ ...event, inputs: at("data"), output: at("out.csv"), fields: ['id as "=x"'] });
    expect([fs.readFileSync(at("out.csv"), "utf8"), summary.guardedCells]).toEqual(["'=x\n1\n", 1]);
  });

  test("of text that takes several pieces a batch has and counts each row once", async () => {
    const { at, event } = workspace({ data: events(range(0, 9000)) });
    const name = "n".repeat(1000);
    const job = { ...event, inputs: at("data"), output: at("out.jsonl"), fields: ["id", `text as ${name}`] };
    expect(await convert(job)).toMatchObject({ rows: 9000, records: 9000 });
    expect(idsIn(at("out.jsonl"))).toEqual(range(0, 9000));
  });

  test("stays as it was when the job fails, with nothing beside it", async () => {
    const { at, folder, event } = workspace({ data: events([1, 2, 3, -1]), "out.csv": "old" });
    const job = convert({ ...event, inputs: at("data"), output: at("out.csv"), framing: "delimited" });
    await expect(job).rejects.toMatchObject({ kind: "data", file: at("data"), record: 3, offset: 24 });
    expect(fs.readFileSync(at("out.csv"), "utf8")).toBe("old");
    expect(fs.readdirSync(folder).sort()).toEqual(["data", "event.proto", "out.csv"]);
  });

  test("keeps its permissions, and the link that leads to it", async () => {
    const { at, event } = workspace({ data: events([1, 2]), real: "old" });
    fs.chmodSync(at("real"), 0o660);
    fs.symlinkSync("real", at("link.jsonl"));
    fs.symlinkSync("new", at("dangling.jsonl"));
    for (const name of ["link.jsonl", "dangling.jsonl"])
      await convert({ ...event, inputs: at("data"), output: at(name) });
    expect(idsIn([at("real"), at("new")])).toEqual([1, 2, 1, 2]);
    expect(fs.statSync(at("real")).mode & 0o777).toBe(0o660);
    expect(fs.readlinkSync(at("link.jsonl"))).toBe("real");
  });

  test.each(["data", "hard", "soft", "main.proto", "event.proto"])("is refused if it is the input %s", async (name) => {
    const { at } = workspace({ data: events([1, 2]), "main.proto": 'syntax = "proto3"; import "event.proto";' });
    fs.linkSync(at("data"), at("hard"));
    fs.symlinkSync("data", at("soft"));
    const before = fs.readFileSync(at(name));
    const job = { schema: at("main.proto"), message: "Event", inputs: at("data"), to: "csv" };
    await expect(convert({ ...job, output: at(name) })).rejects.toThrow("It is also");
    await expect(convert({ ...job, output: at("out"), rejects: at(name) })).rejects.toThrow("It is also");
    expect(fs.readFileSync(at(name))).toEqual(before);
  });

  test("of rejects has each bad record's place and bytes", async () => {
    const { at, event } = workspace({ data: events([1, -1, 2]) });
    const job = { ...event, inputs: at("data"), output: at("out.jsonl"), framing: "delimited" };
    expect(await convert({ ...job, rejects: at("bad") })).toMatchObject({ records: 3, rows: 2, rejected: 1 });
    expect(idsIn(at("out.jsonl"))).toEqual([1, 2]);
    expect(readLines(at("bad"))).toMatchObject([
      {
        file: at("data"),
        record: 1,
        offset: 10,
        path: "text",
        start: 8,
        length: 4,
        bytes: BAD_RECORD.toString("base64"),
      },
    ]);
    await expect(convert({ ...job, rejects: at("out.jsonl") })).rejects.toThrow("It is also the output");
  });
});

describe("a dataset", () => {
  const ids = range(0, 3500).map((id) => (id % 1000 === 7 ? -1 : id));
  const good = ids.filter((id) => id >= 0);
  const data = events(ids, 1000);
  const setUp = (content = data) => {
    const space = workspace({ data: content });
    const { at, event } = space;
    const job = { ...event, inputs: at("data"), output: at("set/"), to: "jsonl", partSize: 1, rejects: at("bad") };
    return { ...space, job: { ...job, fields: ["id"], framing: "delimited" } };
  };
  const parts = (at) =>
    fs
      .readdirSync(at("set"))
      .filter((name) => name.endsWith(".jsonl"))
      .sort()
      .map((name) => at(`set/${name}`));

  test.each([
    ["plain", data],
    ["gzipped", gzipSync(data)],
  ])("of %s input is finished by a second run, which keeps the first one's parts", async (_, content) => {
    const { at, job } = setUp(content);
    const controller = new AbortController();
    const onProgress = ({ rows }) => rows > 2500 && controller.abort();
    await expect(convert({ ...job, signal: controller.signal, onProgress })).rejects.toThrow("abort");
    const [first] = parts(at);
    const { ino } = fs.statSync(first);
    expect(idsIn(parts(at)).length).toBeLessThan(good.length);
    expect(fs.existsSync(at("set/_SUCCESS"))).toBe(false);

    expect(await convert(job)).toMatchObject({ rows: good.length, rejected: 4, outputs: parts(at) });
    expect(idsIn(parts(at))).toEqual(good);
    expect(readLines(at("bad")).map(({ record }) => record)).toEqual([7, 1007, 2007, 3007]);
    expect(fs.statSync(first).ino).toBe(ino);
    expect(fs.existsSync(at("set/_SUCCESS"))).toBe(true);
  });

  test("gets back a part that was lost", async () => {
    const { at, job } = setUp();
    await convert(job);
    fs.rmSync(parts(at)[1]);
    await convert(job);
    expect(idsIn(parts(at))).toEqual(good);
  });

  test("is shared by shards, and complete once all have run", async () => {
    const { at, job } = setUp();
    await convert({ ...job, shard: "1/2" });
    expect(fs.existsSync(at("set/_SUCCESS"))).toBe(false);
    await convert({ ...job, shard: "0/2" });
    expect(idsIn(parts(at))).toEqual(good);
    expect(fs.existsSync(at("set/_SUCCESS"))).toBe(true);
  });

  test("never takes parts of another job, or goes among other files", async () => {
    const { at, job } = setUp(events([1, 2]));
    await convert(job);
    await expect(convert({ ...job, fields: ["text"] })).rejects.toThrow("differs in: field");
    await expect(convert({ ...job, shard: "0/2" })).rejects.toThrow("differs in: number of shards");
    fs.writeFileSync(at("data"), events([1, 2, 3]));
    await expect(convert(job)).rejects.toThrow("differs in: input files");
    await expect(convert({ ...job, output: at("") })).rejects.toThrow("holds other files");
    expect(idsIn(parts(at))).toEqual([1, 2]);
  });

  test("has one codec, and naming the default changes nothing", async () => {
    const { job } = setUp(events([1, 2]));
    await convert({ ...job, to: "parquet" });
    expect(await convert({ ...job, to: "parquet", codec: "snappy" })).toMatchObject({ rows: 2 });
    await expect(convert({ ...job, to: "parquet", codec: "zstd" })).rejects.toThrow("differs in: codec");
  });

  test("is not begun by a job that fails at once", async () => {
    const { at, job } = setUp(events([1, -1]));
    await expect(convert({ ...job, output: at("a/b/"), rejects: undefined })).rejects.toMatchObject({ record: 1 });
    expect(fs.existsSync(at("a"))).toBe(false);
  });
});
