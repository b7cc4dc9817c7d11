// The default, `timestamps: "auto"`, with times that 64 bits of nanoseconds cannot hold.
import * as fs from "node:fs";
import { Type, tableFromIPC } from "@uwdata/flechette";
import { readParquet } from "parquet-wasm";
import { expect, test } from "vitest";
import { convert } from "../../src/node/index.ts";
import { runCommand } from "../support/command.ts";
import { frame } from "../support/frames.ts";
import { times } from "../support/lists.ts";
import { int, join, len } from "../support/wire.ts";
import { BAD_RECORD, parseLines, readLines, workspace } from "./fixtures.ts";
import { listening } from "./readers.ts";

const PROTO = `syntax = "proto3"; import "google/protobuf/timestamp.proto";
message Row { google.protobuf.Timestamp at = 1; google.protobuf.Timestamp other = 2; string pad = 3; }`;
const [YEAR_1, YEAR_9999] = [-62_135_596_800, 253_402_300_799];
const time = (number, seconds, nanos = 0) => len(number, int(1, seconds), int(2, nanos));
const row = (seconds, nanos) => join(time(1, seconds, nanos), time(2, 5, 1));
/** More than a block, so that what follows is met after rows have been written. */
const FILLER = times(9, () => join(row(1, 0), len(3, "x".repeat(2 ** 20))));

function setUp(records) {
  const data = frame("delimited", records);
  const { at, folder } = workspace({ "row.proto": PROTO, data });
  const job = { inputs: at("data"), schema: at("row.proto"), message: "Row", framing: "delimited" };
  return { at, folder, data, job: { ...job, fields: ["at", "other"], threads: 1 } };
}

/** The unit of each column, and its stored values. */
function stored(path) {
  const bytes = fs.readFileSync(path);
  const table = tableFromIPC(path.endsWith(".parquet") ? readParquet(bytes).intoIPCStream() : bytes, {
    useBigInt: true,
  });
  const [at] = table.children;
  const units = table.schema.fields.map(({ type }) =>
    type.typeId === Type.Struct ? "struct" : ["s", "ms", "us", "ns"][type.unit],
  );
  return {
    units,
    values: units[0] === "struct" ? [...at] : at.data.flatMap(({ values, length }) => [...values.subarray(0, length)]),
  };
}

test.each(["out.parquet", "out.arrow"])("%s widens only the column that needs it, exactly", async (name) => {
  for (const [records, unit, values] of [
    [[row(1, 5)], "ns", [1_000_000_005n]],
    [[row(YEAR_1, 0), row(YEAR_9999, 999_999_000)], "us", [-62_135_596_800_000_000n, 253_402_300_799_999_999n]],
    [[row(YEAR_9999, 999_999_999)], "struct", [{ seconds: 253_402_300_799n, nanos: 999_999_999 }]],
  ]) {
    const { at, job } = setUp(records);
    const { warnings, onNotice } = listening();
    await convert({ ...job, output: at(name), onNotice });
    expect(stored(at(name))).toEqual({ units: [unit, "ns"], values });
    expect(warnings).toEqual(unit === "ns" ? [] : [expect.stringContaining("The column at ")]);
  }
});

test("a job starts over twice for a fine time before a far one, and tells and counts everything once", async () => {
  const { at, folder, job } = setUp([BAD_RECORD, row(2, 1), ...FILLER, row(YEAR_1, 0), BAD_RECORD]);
  const { warnings, onNotice } = listening();
  const summary = await convert({ ...job, output: at("out.parquet"), rejects: at("bad"), onNotice });
  expect(summary).toMatchObject({ records: 13, rows: 11, rejected: 2 });
  const { units, values } = stored(at("out.parquet"));
  expect([units, values.length, values[0], values[10]]).toEqual([
    ["struct", "ns"],
    11,
    { seconds: 2n, nanos: 1 },
    { seconds: BigInt(YEAR_1), nanos: 0 },
  ]);
  expect(readLines(at("bad")).map(({ record }) => record)).toEqual([0, 12]);
  expect(warnings).toEqual([expect.stringContaining("as a struct")]);
  expect(fs.readdirSync(folder).sort()).toEqual(["bad", "data", "event.proto", "out.parquet", "row.proto"]);
});

test("a job whose rejects go to a stream cannot start over, so the record is one of them", () => {
  const { folder } = setUp([row(1, 0), row(YEAR_9999, 0), row(2, 0)]);
  const args = "convert data -s row.proto -m Row -o out.arrow --rejects -".split(" ");
  const { status, stdout } = runCommand(args, { cwd: folder });
  expect([status, parseLines(stdout)]).toMatchObject([0, [{ record: 1, path: "at" }]]);
});

test.each([
  ["a dataset", "data -o set/"],
  ["a shard", "data --shard 0/2 -o out.parquet"],
  ["a pipe", "- -o out.parquet"],
  ["standard output", "data --to arrows"],
  ["a job that asks for nanoseconds", "data --timestamps ns -o out.parquet"],
])("%s cannot start over, so the record is bad", (_, args) => {
  const { folder, data } = setUp([row(1, 0), row(YEAR_9999, 0), ...times(8, () => row(2, 0))]);
  const run = (more) =>
    runCommand(`convert -s row.proto -m Row ${args}${more}`.split(" "), { cwd: folder, input: data });
  expect(run("")).toMatchObject({ status: 1, stderr: expect.stringMatching(/record 1, .*field at.*--timestamps us/) });
  expect(run(" --on-error skip")).toMatchObject({ status: 0, stderr: expect.stringContaining("; 1 rejected") });
});

test.each(["fail", "skip"])("under a limit, only a time in the rows widens a column, on %s", async (onError) => {
  const records = [row(1, 0), row(YEAR_1, 0), join(time(1, 1), time(2, YEAR_9999))];
  const { at, job } = setUp(records);
  const units = [];
  for (const limit of [1, 2, 3]) {
    const { rejected } = await convert({ ...job, onError, limit, output: at("out.arrow") });
    units.push([rejected, ...stored(at("out.arrow")).units]);
  }
  expect(units).toEqual([
    [0, "ns", "ns"],
    [0, "us", "ns"],
    [0, "us", "struct"],
  ]);
});
