// Format 1 as it lies on users' disks. Later releases must go on from these files, so never change them.
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { Type, tableFromIPC } from "@uwdata/flechette";
import { readParquet } from "parquet-wasm";
import { describe, expect, test } from "vitest";
import { convert } from "../../src/node/index.ts";
import { times } from "../support/lists.ts";
import { delimited, fixed, int, join, len } from "../support/wire.ts";
import { readLines, workspace } from "./fixtures.ts";

const PROTO = `syntax = "proto3"; import "google/protobuf/timestamp.proto";
message Row { int32 id = 1; string never = 2; google.protobuf.Timestamp at = 3; }`;
const SCHEMA = "d13a4551b1940b19d57eaa074c8c81956b7d5a642d1660716dea5253bdeb1d42";
const PART = '{"id":1}\n';
const LOG =
  '{"totals":{"records":1,"decoded":1,"rejected":0,"tombstones":0,"rows":1,"bytes":2,"unknownBytes":0,' +
  '"outputBytes":9,"escapedStrings":0,"guardedCells":0},"next":{"input":0,"offset":3}}\n';

const sha256 = (value) => createHash("sha256").update(JSON.stringify(value)).digest("hex");

/** A job of two records, killed after a part that holds the first. */
function halfDone(changes = {}) {
  const { at } = workspace({
    "row.proto": PROTO,
    data: Buffer.from("020801020802", "hex"),
    "set/part-00000-000000.jsonl": PART,
    "set/_wirecol/0.log": LOG,
  });
  fs.utimesSync(at("data"), 1000, 1000);
  const job = {
    "input files": sha256([[at("data"), 6, 1_000_000]]),
    schema: SCHEMA,
    "--message": "Row",
    "--prune": true,
  };
  const findings = { occurrence: [[], null, null] };
  const columns = sha256([["id", "int32", false, []]]);
  const whole = { ...job, "--to": "jsonl", "number of shards": 1 };
  fs.writeFileSync(at("set/_wirecol/job"), JSON.stringify({ format: 1, job: whole, columns, findings, ...changes }));
  fs.writeFileSync(at("found.json"), JSON.stringify({ format: 1, job, findings, inputBytes: 6 }));
  const options = { inputs: at("data"), schema: at("row.proto"), message: "Row", prune: true, to: "jsonl" };
  return { at, options: { ...options, output: at("set/") } };
}

test("a dataset of format 1 is finished", async () => {
  const { at, options } = halfDone();
  const { outputs, rows } = await convert(options);
  expect([rows, ...outputs.map(readLines)]).toEqual([2, [{ id: 1 }], [{ id: 2 }]]);
  expect(fs.existsSync(at("set/_SUCCESS"))).toBe(true);
});

test("a first-pass file of format 1 saves the scan", async () => {
  const { at, options } = halfDone();
  const phases = new Set();
  const onProgress = ({ phase }) => phases.add(phase);
  await convert({ ...options, output: at("out.jsonl"), firstPass: at("found.json"), onProgress });
  expect([[...phases], readLines(at("out.jsonl"))]).toEqual([["reading"], [{ id: 1 }, { id: 2 }]]);
});

test.each([
  [{ format: 2 }, "newer wirecol"],
  [{ format: undefined }, "is damaged"],
  [{ columns: "other" }, "differs in: columns"],
  [{ job: { "--future": true } }, "future"],
])("a dataset with %j is refused and keeps its parts", async (changes, reason) => {
  const { at, options } = halfDone(changes);
  await expect(convert(options)).rejects.toThrow(reason);
  expect(fs.readdirSync(at("set")).sort()).toEqual(["_wirecol", "part-00000-000000.jsonl"]);
});

test("a damaged log is a clear error", async () => {
  const { at, options } = halfDone();
  fs.writeFileSync(at("set/_wirecol/0.log"), "{\n");
  await expect(convert(options)).rejects.toMatchObject({ kind: "argument", file: at("set/") });
});

describe("a dataset that release 0.1.0 began goes on as it began", () => {
  const schema = `syntax = "proto3"; import "google/protobuf/duration.proto";
  message Row { int32 id = 1; string text = 2; google.protobuf.Duration took = 3; }`;

  /** Writes a dataset, and then again from a job file that lacks the key which that release did not write. */
  async function newAndOld(records, options, atFirst = {}) {
    const { at } = workspace({ "row.proto": schema, data: join(records.map(delimited)) });
    const job = {
      inputs: at("data"),
      schema: at("row.proto"),
      message: "Row",
      output: at("set/"),
      framing: "delimited",
      ...options,
    };
    const { outputs } = await convert({ ...job, ...atFirst });
    const fresh = fs.readFileSync(outputs[0]);
    const stored = JSON.parse(fs.readFileSync(at("set/_wirecol/job"), "utf8"));
    for (const key of ["input checks", "--schema-id"]) delete stored.job[key];
    fs.writeFileSync(at("set/_wirecol/job"), JSON.stringify(stored));
    fs.rmSync(outputs[0]);
    const notices = [];
    await convert({ ...job, onNotice: ({ message }) => notices.push(message) });
    expect(notices[0]).toContain("An earlier release began it");
    return [fresh, fs.readFileSync(outputs[0])];
  }

  test("with durations in Parquet as plain int64", async () => {
    const parts = await newAndOld([len(3, int(1, 2), int(2, 5))], { to: "parquet", fields: ["took"] });
    const [fresh, old] = parts.map((part) => tableFromIPC(readParquet(part).intoIPCStream()));
    expect([fresh, old].map(({ schema }) => schema.fields[0].type.typeId)).toEqual([Type.Duration, Type.Int]);
    expect(old.toArray()).toEqual([{ took: 2_000_000_005 }]);
    expect(parts.map((part) => part.includes("wirecol.duration_units"))).toEqual([true, false]);
  });

  test("with no guard on a CSV cell that starts with an apostrophe", async () => {
    const records = ["=x", "'=x", "''@x", "'a", "-1"].map((text) => len(2, text));
    const parts = await newAndOld(records, { to: "csv", fields: ["text"] });
    expect(parts.map(String)).toEqual(["text\n'=x\n''=x\n'''@x\n'a\n-1\n", "text\n'=x\n'=x\n''@x\n'a\n-1\n"]);
  });

  test("with zeros as records, and a field of another wire type as unknown", async () => {
    const records = [int(1, 1), join(fixed(1, Float32Array.of(1)), len(2, "text")), ...times(600, () => join())];
    const [, old] = await newAndOld(records, { to: "csv", fields: ["id"] }, { allowUnknown: true, trustLengths: true });
    expect(String(old)).toBe(`id\n1\n${"0\n".repeat(601)}`);
  });

  test("with every Confluent schema id", async () => {
    const records = [7, 8].map((id) => join([0, 0, 0, 0, id, 0], int(1, id)));
    const [, old] = await newAndOld(records, { to: "csv", fields: ["id"], confluent: true }, { schemaId: "any" });
    expect(String(old)).toBe("id,_schema_id\n7,7\n8,8\n");
  });
});

describe("a match in the path of the rows, which release 0.1.0 took only once in a list", () => {
  const proto =
    'syntax = "proto3"; message Row { repeated Item items = 1; } message Item { int32 kind = 1; repeated int32 ids = 2; }';
  const item = (kind, id) => len(1, int(1, kind), int(2, id));
  const data = join([join(item(1, 1), item(2, 2)), join(item(1, 3), item(1, 4))].map(delimited));

  /** What that release leaves of a dataset before its first part, and of a first pass. */
  function begun(rows) {
    const { at } = workspace({ "row.proto": proto, data, "set/_wirecol/0.log": "" });
    fs.utimesSync(at("data"), 1000, 1000);
    const job = {
      "input files": sha256([[at("data"), data.length, 1_000_000]]),
      schema: "1079d506fe18d3b10e112c7b2b01e755fa745a96a615a4ea58393640d612983e",
      "--message": "Row",
      "--rows": rows,
      "--framing": "delimited",
    };
    const write = (name, content) => fs.writeFileSync(at(name), JSON.stringify({ format: 1, ...content }));
    const columns = "82f043a6daf9e17bc247235abcaed63a5e0bd1d9e3a8743d0f2b40a620eba22e";
    write("set/_wirecol/job", { job: { ...job, "--to": "jsonl", "number of shards": 1 }, columns, findings: {} });
    write("pruned.json", { job: { ...job, "--prune": true }, findings: { occurrence: [[]] } });
    write("plain.json", { job, findings: {} });
    const options = { inputs: at("data"), schema: at("row.proto"), message: "Row", framing: "delimited", rows };
    const toFile = (name, prune) => convert({ ...options, output: at("out.jsonl"), firstPass: at(name), prune });
    return {
      dataset: (name = "set/") => convert({ ...options, to: "jsonl", output: at(name) }),
      pruned: () => toFile("pruned.json", true),
      plain: () => toFile("plain.json", false),
    };
  }

  test("makes its dataset and its findings useless", async () => {
    const { dataset, pruned, plain } = begun("items[kind=1].ids");
    await expect(dataset()).rejects.toThrow(/only the last element.*Delete the folder/);
    await expect(pruned()).rejects.toThrow(/only the last element.*Delete it/);
    expect(await plain()).toMatchObject({ rows: 3 });
    for (const _ of ["begun", "taken up again"]) expect(await dataset("new/")).toMatchObject({ rows: 3 });
  });

  test("leaves those without one as good as they were", async () => {
    for (const run of Object.values(begun("items.ids"))) expect(await run()).toMatchObject({ rows: 4, filtered: 0 });
  });
});
