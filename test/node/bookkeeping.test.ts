// Format 1 as it lies on users' disks. Later releases must go on from these files, so never change them.
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { expect, test } from "vitest";
import { convert } from "../../src/node/index.ts";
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
