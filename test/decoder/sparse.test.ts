/** Sparse columns are only another layout: what is written from them is what the usual columns give. */
import { expect, test } from "vitest";
import { concatBatches } from "../../src/columns/concat.ts";
import { findOccurrence } from "../../src/columns/occurrence.ts";
import { compile, compileVariant } from "../../src/decoder/compile.ts";
import { decodeRun } from "../../src/decoder/run.ts";
import { csv } from "../../src/formats/text/csv.ts";
import { jsonl } from "../../src/formats/text/jsonl.ts";
import { write } from "../formats/text.ts";
import { times } from "../support/lists.ts";
import { seeds } from "../support/random.ts";
import { hex, int, join, len } from "../support/wire.ts";
import { proto3 } from "./support/examples.ts";
import { PathMaker } from "./support/random-paths.ts";
import { sample } from "./support/sample.ts";

/** Gives whether the selection had a sparse column. */
async function compare(selection, records) {
  const options = { ...selection, onError: "skip" };
  const sparse = compileVariant(options, { sparseFrom: 1 });
  const expected = compile(options).decode(records);
  const whole = sparse.decode(records);
  const joined = concatBatches(
    [records.slice(0, 1), records.slice(1, 9), records.slice(9)].map((part) => sparse.decode(part)),
  );
  expect([whole.fields, whole.errors, whole.unknownBytes]).toEqual([
    expected.fields,
    expected.errors,
    expected.unknownBytes,
  ]);
  expect(findOccurrence(whole, () => false)).toEqual(findOccurrence(expected, () => false));
  for (const format of [jsonl, csv]) {
    const { text } = await write(format, expected, { schema: selection.schema });
    for (const batch of [whole, joined])
      expect((await write(format, batch, { schema: selection.schema })).text).toBe(text);
  }
  return sparse.printPlan().includes("in only the rows that have it");
}

test("random schemas and paths give the same text", { timeout: 1000 * seeds(40).length }, async () => {
  let withSparse = 0;
  for (const seed of seeds(40)) {
    const { random, schema, type, payload, record } = sample(seed);
    const records = times(30, () => join(record(), random.chance(0.3) ? record() : [], random.chance(0.1) ? [8] : []));
    for (const { fields, rows } of [{}, new PathMaker(random, payload).selection(type)]) {
      if (await compare({ schema, message: "t.M0", fields, rows }, records)) withSparse++;
    }
  }
  expect(withSparse).toBeGreaterThan(5);
});

const arms = (count) => times(count, (index) => `Arm${index % 2} a${index} = ${index + 10};`).join(" ");
const schemaOf = (count) =>
  proto3(`
    message Leaf { string s = 1; }
    message Arm0 { int32 n = 1; repeated int32 r = 2; oneof inner { Leaf x = 3; Leaf y = 4; } }
    message Arm1 { int32 m = 1; repeated int32 q = 2; oneof inner { Leaf v = 3; Leaf w = 4; } }
    message Event { oneof kind { int32 plain = 9; ${arms(count)} } }
    message M { repeated Event events = 1; map<int32, Event> byId = 2; Event rare = 3; oneof top { ${arms(count)} } }`);

test.each([4, 200])("members merge, replace each other and are undone, in a oneof of %i", async (count) => {
  const arm = (index, ...fields) => len(10 + index, ...fields);
  const events = [
    join(arm(0, int(1, 1), int(2, 5)), arm(0, int(2, 6), len(3, len(1, "a")))),
    join(arm(0, int(1, 2), len(3)), arm(1, len(4, len(1, "b")))),
    join(arm(count - 1, int(2, 7)), int(9, 3)),
    join(arm(1, int(1, 4)), arm(2), arm(1, int(2, 8))),
    join(),
  ];
  const records = times(60, (index) => {
    const [event, next] = [events[index % 5], events[(index + 1) % 5]];
    const entries = [event, next].map((value) => len(2, int(1, index % 3 ? 1 : value.length), len(2, value)));
    return join(
      len(1, event),
      len(1, next),
      ...entries,
      index % 11 ? [] : len(3, next),
      event,
      index % 7 ? [] : hex("08"),
    );
  });
  const selections = [
    {},
    { rows: "events", fields: ["*", "/a0 as top"] },
    { fields: ["events[1]", "a1", "a0.n", "a0"] },
  ];
  for (const selection of selections) {
    expect(await compare({ schema: schemaOf(count), message: "M", ...selection }, records)).toBe(true);
  }
});

test("a row costs only by the member that it has", () => {
  const records = times(10_000, (index) => join(len(10 + (index % 200), int(1, 1))));
  const { expandedBytes } = compileVariant({ schema: schemaOf(200), message: "M" }, { sparseFrom: 16 }).decodePart(
    records,
  );
  expect(expandedBytes / records.length).toBeLessThan(40);
});

test("types that share a routine keep their own names", () => {
  const decoder = compile({ schema: schemaOf(200), message: "M", fields: ["a0", "a1"] });
  const data = join(len(10, int(7, 1)), len(11, int(8, 1)), len(11, len(1)));
  const records = { data, starts: Int32Array.of(0, 8), ends: Int32Array.of(8, data.length) };
  const run = decodeRun(decoder, records, { maxBytes: 1e6, stopAtError: false, strictWireTypes: true });
  expect(decoder.printCode()).not.toContain("read.Arm1");
  expect(run.unknownFields).toEqual([
    { typeName: "Arm0", number: 7 },
    { typeName: "Arm1", number: 8 },
  ]);
  expect(run.errors).toMatchObject([{ path: "a1.m", message: expect.stringContaining("Arm1") }]);
});
