import { expect, test } from "vitest";
import { countColumns, findOccurrence, mergeOccurrence } from "../../src/columns/occurrence.ts";
import { compile, compileVariant } from "../../src/decoder/compile.ts";
import { namedColumnsOf } from "../../src/decoder/run.ts";
import { times } from "../support/lists.ts";
import { seeds } from "../support/random.ts";
import { hex, int, join, len } from "../support/wire.ts";
import { proto3 } from "./support/examples.ts";
import { mutants } from "./support/random-message.ts";
import { PathMaker } from "./support/random-paths.ts";
import { sample } from "./support/sample.ts";

const schema = proto3(`
  message Point { int32 x = 1; optional int32 y = 2; string name = 3; }
  message M {
    double plain = 1; Point one = 2; repeated Point many = 3; map<string, Point> named = 4;
    oneof pick { Point left = 5; int32 right = 6; }
  }`);

/** Each part is a batch of the first pass. */
function pruned(parts, fields = ["*"]) {
  const options = { schema, message: "M", fields, onError: "skip" } as const;
  const whole = compile(options);
  const named = namedColumnsOf(whole);
  const occurrence = parts
    .map((records) => structuredClone(findOccurrence(whole.decode(records), (index) => named[index])))
    .reduce(mergeOccurrence, []);
  const inTurn = parts.reduce(
    (known, records) => findOccurrence(whole.decode(records), (index) => named[index], known),
    [],
  );
  expect(inTurn).toEqual(occurrence);
  expect(findOccurrence(whole.decode(parts[0]), (index) => named[index], inTurn)).toBe(inTurn);
  const decoder = compileVariant(options, { occurrence });
  const batch = decoder.decode(parts.flat());
  return { whole, decoder, occurrence, batch, rows: batch.toRows() };
}

test("keeps what any batch has: a zero counts only with presence", () => {
  const first = join(len(2, int(1, 0), int(2, 0)), len(3, int(1, 1)));
  const { rows, whole, occurrence } = pruned([[first], [join(hex("09 0000000000000080"), len(3, int(2, 2)))]]);
  expect(rows).toEqual([
    { plain: 0, one: { y: 0 }, many: [{ x: 1, y: null }] },
    { plain: -0, one: null, many: [{ x: 0, y: 2 }] },
  ]);
  expect([countColumns(whole.fields), countColumns(whole.fields, occurrence)]).toEqual([15, 4]);
});

test("a message with nothing left is true or null, and a map keeps its keys", () => {
  expect(pruned([[join(len(2), len(3), len(3), len(4)), join()]]).rows).toEqual([
    { one: true, many: [true, true], named: new Map([["", true]]) },
    { one: null, many: [], named: new Map() },
  ]);
});

test("a named column that never occurs loses its parts, and nothing else is left", () => {
  const { rows, decoder } = pruned([[join()]], ["plain", "one", "many", "named", "left.*"]);
  expect(rows).toEqual([{ plain: 0, one: null, many: [], named: new Map() }]);
  expect(countColumns(decoder.fields)).toBe(5);
});

test("fields are pruned through the lists on a path", () => {
  expect(pruned([[join(len(4, len(2, int(2, 7))))]], ["named.value as points"]).rows).toEqual([{ points: [{ y: 7 }] }]);
});

test("one entry of a map is pruned as any message is", () => {
  expect(pruned([[join(len(4, len(2, int(1, 7))))]], ['named[key=""] as entry']).rows).toEqual([
    { entry: { value: { x: 7 } } },
  ]);
});

test("unknown fields are counted in a pruned message that another path enters", () => {
  const { decoder } = pruned([[join()]], ["*", "named.key as keys"]);
  expect(decoder.decode([join(len(4, len(2, int(9, 1))))]).unknownBytes).toBe(2);
});

test.each(seeds(6))("pruning schema %i keeps the same records bad and the same bytes unknown", (seed) => {
  const { random, schema, type, payload, record } = sample(seed);
  const { fields, rows } = new PathMaker(random, payload).selection(type);
  const options = { schema, message: "t.M0", fields: rows ? fields : ["*", ...fields], rows, onError: "skip" } as const;
  const whole = compile(options);
  const named = namedColumnsOf(whole);
  const occurrence = findOccurrence(whole.decode([record()]), (index) => named[index]);
  const records = [...times(10, record), ...mutants(random, times(10, record), 100)];
  const [found, wanted] = [compileVariant(options, { occurrence }), whole].map((decoder) => {
    const { numRows, errors, unknownBytes } = decoder.decode(records);
    return { numRows, errors, unknownBytes };
  });
  expect(found).toEqual(wanted);
});

test("only what occurs is compiled into readers", () => {
  const { whole, decoder } = pruned([[join(len(2, int(1, 1)))]]);
  expect(decoder.printPlan().length).toBeLessThan(whole.printPlan().length);
  expect(decoder.fields.map(({ name }) => name)).toEqual(["one"]);
});

test("a pruned field still makes a record bad, has unknown fields and clears its oneof", () => {
  const records = [
    join(int(6, 1)),
    join(int(6, 2), len(2, len(3, hex("ff")))),
    join(len(5, int(9, 1)), int(6, 3)),
    join(int(6, 4), len(3, hex("08"))),
  ];
  const { whole, batch, rows } = pruned([records]);
  expect(rows).toEqual([{ right: 1 }, { right: 3 }]);
  expect(batch.errors).toEqual(whole.decode(records).errors);
  expect([batch.errors.length, batch.unknownBytes]).toEqual([2, 2]);
});
