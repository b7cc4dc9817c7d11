import { expect, test } from "vitest";
import { findOccurrence, mergeOccurrence, pruneBatch, pruneFields } from "../../src/columns/prune.ts";
import { batchOf, field, list, map, struct } from "../formats/tables.ts";

const [x, y] = [field("x", "int32"), field("y", "int32", true)];
const point = struct(x, y);
const fields = [
  field("plain", "float64"),
  field("one", point, true),
  field("many", list(point)),
  field("named", map(point)),
  field("_index", "int32"),
];

function pruned(...parts: Record<string, unknown>[][]) {
  const batches = parts.map((rows) => batchOf(fields, rows));
  const occurrence = batches
    .map((batch) => structuredClone(findOccurrence(batch, (index) => index === 4)))
    .reduce(mergeOccurrence, []);
  return { fields: pruneFields(fields, occurrence), rows: batches.flatMap((b) => pruneBatch(b, occurrence).toRows()) };
}

test("keeps what any batch has: a zero counts only with presence", () => {
  expect(pruned([{ one: { y: 0 }, many: [{ x: 1 }] }], [{ plain: -0, many: [{ y: 2 }] }]).rows).toEqual([
    { plain: 0, one: { y: 0 }, many: [{ x: 1, y: null }], _index: 0 },
    { plain: -0, one: null, many: [{ x: 0, y: 2 }], _index: 0 },
  ]);
});

test("a message with nothing left is true or null, and a map keeps its keys", () => {
  expect(pruned([{ one: {}, many: [{}, {}], named: new Map([["", {}]]) }, {}])).toEqual({
    fields: [field("one", "bool", true), field("many", list("bool")), field("named", map("bool")), fields[4]],
    rows: [
      { one: true, many: [true, true], named: new Map([["", true]]), _index: 0 },
      { one: null, many: [], named: new Map(), _index: 0 },
    ],
  });
});

test("only what is always kept is left of no rows", () => {
  expect(pruned([]).fields).toEqual([fields[4]]);
});

test("a kept column that never occurs loses its parts, and a name decides nothing", () => {
  const batch = batchOf(fields, [{}]);
  const kept = pruneBatch(
    batch,
    findOccurrence(batch, (index) => index < 4),
  );
  expect(kept.fields).toEqual([
    fields[0],
    field("one", "bool", true),
    field("many", list("bool")),
    field("named", map("bool")),
  ]);
  expect(kept.toRows()).toEqual([{ plain: 0, one: null, many: [], named: new Map() }]);
});
