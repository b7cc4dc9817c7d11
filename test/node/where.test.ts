import { readFileSync, rmSync } from "node:fs";
import { tableFromIPC } from "@uwdata/flechette";
import { readParquet } from "parquet-wasm";
import { describe, expect, test } from "vitest";
import { convert, readBatches } from "../../src/node/index.ts";
import { runCommand } from "../support/command.ts";
import { frame } from "../support/frames.ts";
import { collect, range, times } from "../support/lists.ts";
import { int, join, len } from "../support/wire.ts";
import { encode, events, idsIn, readLines, workspace } from "./fixtures.ts";
import { listening, readers } from "./readers.ts";

const framing = "delimited";
const EVENT = ["-s", "event.proto", "-m", "Event"];
const FIELDS = ["id", "text", "detail", "tags", "flag"];

const tableIn = (path) =>
  tableFromIPC(path.endsWith(".parquet") ? readParquet(readFileSync(path)).intoIPCStream() : readFileSync(path));

describe.each(readers)("%s", (_, read) => {
  test("keeps the rows that meet every condition, and a limit counts those", async () => {
    const options = { framing, where: ["id > 1", "text != 'e3'"], withSource: true };
    const { rows } = await read(events([1, 2, 3, 4, 5]), options);
    expect(rows.map(({ id, _record }) => [id, Number(_record)])).toEqual([2, 4, 5].map((id) => [id, id - 1]));
    expect((await read(events([1, 2, 3, 4, -1]), { ...options, limit: 2 })).ids).toEqual([2, 4]);
  });

  test("finds a record bad if a value of the condition does not convert", async () => {
    const data = frame(
      framing,
      ["1", "x", "2"].map((text, id) => encode("Event", { id, text })),
    );
    const options = { framing, where: "int32(text) > 1" };
    expect((await read(data, options)).error).toContain("record 1");
    expect((await read(data, { ...options, onError: "skip" })).ids).toEqual([2]);
  });

  test("filters the elements of one message by a field that follows them", async () => {
    const data = encode("Log", { events: ["a", "b", "a"].map((text, id) => ({ id, text })), source: "a" });
    const options = { message: "Log", rows: "events", fields: ["id", "_index"], where: "text = /source" };
    expect((await read(data, options)).rows).toEqual([0, 2].map((id) => ({ id, _index: id })));
  });

  test("warns of a key that nothing had", async () => {
    const { warnings } = await read(LABELLED, { proto: LABELS, framing, fields: ['labels["a"]', 'labels["typo"]'] });
    expect(warnings).toEqual(['No record has labels["typo"].']);
  });
});

test("Confluent records keep their own ids, and every count adds up", async () => {
  const record = (schemaId, id) => join([0, 0, 0, 0, schemaId, 0], encode("Event", { id }));
  const { at, event } = workspace({ data: frame("u32be", [record(7, 1), join(), record(9, 2), record(8, 3)]) });
  const job = { ...event, inputs: at("data"), framing: "u32be", confluent: true, schemaId: [7, 8], fields: ["id"] };
  const summary = await convert({ ...job, where: "id > 1", output: at("out.jsonl") });
  expect(readLines(at("out.jsonl"))).toEqual([{ id: 3, _schema_id: 8 }]);
  expect(summary).toMatchObject({ records: 4, decoded: 2, tombstones: 1, otherTypes: 1, rows: 1, filtered: 1 });
});

describe("a filter that keeps nothing", () => {
  test.each([
    ["out.parquet", false],
    ["out.parquet", true],
    ["out.arrow", true],
  ])("leaves %s with its columns, when prune is %s and most records are bad", async (name, prune) => {
    const { at, event } = workspace({ data: events([1, -1, -1]) });
    const job = { ...event, inputs: at("data"), framing, onError: "skip", trustLengths: true, prune };
    const summary = await convert({ ...job, where: "id > 5", output: at(name) });
    expect(summary).toMatchObject({ rows: 0, filtered: 1, rejected: 2, emptyColumns: 0 });
    expect(tableIn(at(name))).toMatchObject({ numRows: 0, names: FIELDS });
  });

  test("gives one batch, which has the columns", async () => {
    const { at, event } = workspace({ data: events([1, 2]) });
    const batches = await collect(readBatches(at("data"), { ...event, where: "id > 5" }));
    expect(batches.map(({ numRows, columns }) => [numRows, columns.length])).toEqual([[0, FIELDS.length]]);
  });

  test("is a success for the commands", () => {
    const cwd = workspace({ data: events([1, 2]) }).folder;
    const run = (...args) => runCommand([...args, "data", ...EVENT, "-f", "id", "--where", "id > 5"], { cwd });
    expect(run("convert", "--to", "csv")).toMatchObject({
      status: 0,
      stdout: "id\n",
      stderr: expect.stringMatching(/Wrote 0 rows from 2 records .*; 2 filtered out; read .*\n$/),
    });
    expect(run("head")).toMatchObject({ status: 0, stdout: expect.stringContaining("0 rows · 1 column") });
  });
});

test("pruning goes by the rows that pass, and may leave out what the filter reads", async () => {
  const records = [{ id: 1, flag: true }, { text: "b" }].map((value) => encode("Event", value));
  const { at, event } = workspace({ data: frame(framing, records) });
  await convert({ ...event, inputs: at("data"), framing, where: "id = 0", prune: true, output: at("out.jsonl") });
  expect(readLines(at("out.jsonl"))).toEqual([{ text: "b" }]);
});

test("few rows of many blocks share a record batch, in order with those of a block that has many", async () => {
  const sparse = (from) => events(range(from, from + 30), 100_000);
  const { at, event } = workspace({ a: sparse(0), b: events(range(30, 20_030)), c: sparse(20_030) });
  const job = { ...event, inputs: ["a", "b", "c"].map(at), fields: ["id"], partSize: 1, threads: 1 };
  const sizes = async (where) => {
    await convert({ ...job, where, output: at("out.arrow") });
    const { data } = tableIn(at("out.arrow")).getChild("id");
    return { ids: data.flatMap((batch) => [...batch]), batches: data.length };
  };
  expect(await sizes("id in (1, 15, 29, 40, 20045, 20059)")).toEqual({
    ids: [1, 15, 29, 40, 20045, 20059],
    batches: 1,
  });
  expect(await sizes("id > 0")).toEqual({ ids: range(1, 20_060), batches: 3 });
});

test("a dataset of shards goes on under the same filter only, and counts all runs", async () => {
  const { at, event } = workspace({ data: events(range(0, 60), 100_000) });
  const where = "id < 2 or id > 40";
  const job = { ...event, inputs: at("data"), fields: ["id"], where, partSize: 1, threads: 1, output: at("set/") };
  const [first, second] = [await convert({ ...job, shard: "0/2" }), await convert({ ...job, shard: "1/2" })];
  rmSync(second.outputs.at(-1));
  const again = await convert({ ...job, where: [where], shard: "1/2" });
  const ids = [...first.outputs, ...again.outputs].flatMap((path) =>
    tableIn(path)
      .toArray()
      .map(({ id }) => id),
  );
  expect([ids, first.filtered + again.filtered]).toEqual([[0, 1, ...range(41, 60)], 39]);
  await expect(convert({ ...job, where: undefined, shard: "0/2" })).rejects.toThrow(`where: ["${where}"]`);
});

test("the conditions of an earlier run are given as words that a shell takes", () => {
  const cwd = workspace({ data: events([1]) }).folder;
  const run = (...where) => runCommand(["convert", "data", ...EVENT, "-o", "set/", ...where], { cwd });
  expect(run("--where", "text = '$x'", "--where", "id>0").status).toBe(0);
  expect(run().stderr).toContain(String.raw`That run had: --where 'text = '\''$x'\''' --where 'id>0'.`);
});

test("head reads on until it has its rows, and schema checks a condition", () => {
  const cwd = workspace({ data: Buffer.concat([events(range(0, 40), 100_000), events([-1])]) }).folder;
  const { stdout, status } = runCommand(["head", "data", ...EVENT, "-f", "id", "--where", "id > 37", "-n", "2"], {
    cwd,
  });
  expect([status, stdout.match(/\d\d(?= │\n)/g).slice(-2)]).toEqual([0, ["38", "39"]]);
  const schema = (where) => runCommand(["schema", ...EVENT, "-f", "id / 2 as half", "--where", where], { cwd });
  expect(schema("half > 1").stdout).toMatch(/half +float64/);
  expect(schema("text > 1").status).toBe(2);
});

const LABELS =
  'syntax = "proto3"; message Event { int32 id = 1; map<string, string> labels = 2; repeated Event kids = 3; }';
const labelled = (id, key) => join(int(1, id), len(2, len(1, key), len(2, "v")));
const LABELLED = frame(framing, [labelled(1, "a"), labelled(2, "b")]);

describe("the warning of missing keys", () => {
  const a = { fields: ['labels["a"]'] };
  const b = { fields: ['labels["b"]'] };

  test.each([
    [{ ...a, where: "id = 2" }, ['No row that passes the filter has labels["a"].']],
    [{ ...a, where: "id = 3" }, []],
    [{ ...a, where: 'labels["c"] = "v"' }, ['No record has labels["c"].']],
    [{ ...b, limit: 1 }, ['No record read so far has labels["b"].']],
    [{ ...b, limit: 0 }, []],
    [{ ...b, schemaOnly: true }, []],
    [{ ...b, shard: "0/3" }, ['No record of this shard has labels["b"].']],
    [{ ...b, shard: "2/3" }, []],
    [{ fields: ['labels["c"]'], prune: true }, ['No record has labels["c"].']],
    [{ ...a, rows: "kids" }, []],
    [{ ...a, rows: "kids[id=5]" }, ["No record has kids[id=5]."]],
    [{ fields: times(7, (index) => `labels["${index}"]`) }, [expect.stringMatching(/labels\["4"\] and more\.$/)]],
  ])("with %j is %j", async (options, expected) => {
    const { at, event } = workspace({ "event.proto": LABELS, data: LABELLED });
    const { warnings, onNotice } = listening();
    await convert({ ...event, inputs: at("data"), framing, output: at("out.jsonl"), onNotice, ...options });
    expect(warnings).toEqual(expected);
  });

  test("is not given by a run that goes on after another", async () => {
    const padded = times(30, () =>
      Buffer.concat([labelled(2, "b"), Buffer.from(len(3, len(2, len(2, "x".repeat(99_999)))))]),
    );
    const { at, event } = workspace({ "event.proto": LABELS, data: frame(framing, [labelled(1, "a"), ...padded]) });
    const { warnings, onNotice } = listening();
    const job = {
      ...event,
      fields: ["id", ...a.fields],
      inputs: at("data"),
      to: "jsonl",
      output: at("set/"),
      partSize: 1,
    };
    rmSync((await convert(job)).outputs.at(-1));
    const { outputs } = await convert({ ...job, onNotice });
    expect([outputs.length > 1, idsIn(outputs).length, warnings]).toEqual([true, 31, []]);
  });

  test("shows control characters as text", () => {
    const cwd = workspace({ "event.proto": LABELS, data: LABELLED }).folder;
    const { stderr } = runCommand(["convert", "data", ...EVENT, "-q", "-f", "labels['\u001b[2J']"], { cwd });
    expect(stderr).toBe("warning: No record has labels['\\u001b[2J'].\n");
  });
});
