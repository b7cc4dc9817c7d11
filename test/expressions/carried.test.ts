/** Columns that come with the records, and records that are null. */
import { expect, test } from "vitest";
import { compile, compileVariant } from "../../src/decoder/compile.ts";
import { decodeRun } from "../../src/decoder/run.ts";
import { rowsOf } from "../decoder/support/cells.ts";
import { bytesOf, decode, proto3 } from "../decoder/support/examples.ts";
import { errorOf } from "../support/errors.ts";
import { int, len, pack } from "../support/wire.ts";

const schema = proto3("message M { int32 id = 1; repeated int32 sizes = 2; string key = 3; }");

// The row with the id 0 belongs to no record.
const outer = decode(
  schema,
  { fields: ["id", "sizes as `per day`", "key as topic"] },
  ...[10, 0, 11, 12, 13].map((id) => [int(1, id), int(2, id % 2), len(3, `t${id}`)]),
);
const carried = { fields: outer.fields, hasNullRecords: true };
const { data, offsets } = pack([[int(1, 1), int(2, 5), int(2, 6)], "", "ff", [int(1, 4), int(2, 7)]].map(bytesOf));

function rowsWith(options) {
  const decoder = compileVariant({ schema, message: "M", ...options }, { carried });
  const run = decodeRun(
    decoder,
    { data, starts: offsets.subarray(0, -1), ends: offsets.subarray(1) },
    {
      ...{ maxBytes: Infinity, stopAtError: false, strictWireTypes: true },
      carried: { columns: outer.columns, validity: Uint8Array.of(0b11011), rows: Int32Array.of(0, 2, 3, 4) },
    },
  );
  const [{ batch }] = run.slices();
  rowsOf(batch);
  expect(batch.buffers().filter((buffer) => outer.buffers().includes(buffer))).toEqual([]);
  return batch.toRows();
}

test("carried columns come first, and a null record keeps its row", () => {
  expect(rowsWith({}).map(Object.entries)).toEqual(
    [
      { "@id": 10, "per day": [0], topic: "t10", id: 1, sizes: [5, 6], key: "" },
      { "@id": 11, "per day": [1], topic: "t11", id: null, sizes: null, key: null },
      { "@id": 13, "per day": [1], topic: "t13", id: 4, sizes: [7], key: "" },
    ].map(Object.entries),
  );
});

test("they are operands like any other", () => {
  const fields = ["@id + id as sum", "@topic as t", "json(*) as j"];
  expect(rowsWith({ fields, where: "any(@`per day` = 1)" })).toEqual([
    { sum: null, t: "t11", j: null },
    { sum: 17n, t: "t13", j: '{"id":4,"sizes":[7]}' },
  ]);
  expect(rowsWith({ fields: ["@topic"], where: "id is null" })).toEqual([{ topic: "t11" }]);
});

test("they are repeated for each row of their record", () => {
  expect(rowsWith({ rows: "sizes", fields: ["@topic", "value + @id as sum", "/id"], where: "value != 5" })).toEqual([
    { topic: "t10", sum: 16n, "/id": 1 },
    { topic: "t13", sum: 20n, "/id": 4 },
  ]);
});

test("a wrong name says what there is", () => {
  expect(errorOf(() => rowsWith({ fields: ["topic"] })).reason).toContain("Write @topic.");
  expect(errorOf(() => rowsWith({ where: "@topik = 'a'" })).reason).toContain("Nearest: topic");
  expect(errorOf(() => compile({ schema, message: "M", fields: ["@topic"] })).reason).toContain("carries none");
});
