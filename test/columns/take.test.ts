/** `take` against picking from the rows as JavaScript values. */
import { expect, test } from "vitest";
import { Zeros } from "../../src/columns/absent.ts";
import { Batch } from "../../src/columns/batch.ts";
import { RowPicks } from "../../src/columns/row-picks.ts";
import { take } from "../../src/columns/take.ts";
import { compile, compileVariant } from "../../src/decoder/compile.ts";
import { jsonl } from "../../src/formats/text/jsonl.ts";
import { rowsOf } from "../decoder/support/cells.ts";
import { proto3 } from "../decoder/support/examples.ts";
import { write } from "../formats/text.ts";
import { range, times } from "../support/lists.ts";
import { Random, seeds } from "../support/random.ts";
import { int, join, len } from "../support/wire.ts";

const schema = proto3(`
  message Item { string text = 1; repeated bool flags = 2; }
  message M {
    int32 narrow = 1; optional int64 wide = 2; optional bool flag = 3; string text = 4; repeated int64 numbers = 5;
    repeated Item items = 6; oneof kind { Item one = 7; Item other = 8; } optional int32 always = 9;
  }`);
const memory = () => ({ zeros: new Zeros(), charge: () => {} });
const ROWS = 300;

function randomRecords(random: Random) {
  const text = () =>
    String.fromCharCode(...times(random.below(random.pick([3, 20, 200])), () => 97 + random.below(26)));
  const some = (make) => times(random.below(random.pick([2, 4, 40])), make);
  const item = () => [len(1, text()), some(() => int(2, random.below(2)))];
  const record = () => [
    [int(1, random.below(1000)), len(4, text()), some(() => int(5, random.bits(64))), some(() => len(6, item()))],
    random.chance(0.8) ? [int(2, random.bits(64)), int(3, random.below(2)), len(7 + random.below(2), item())] : [],
  ];
  const emptyShare = random.pick([0, 0.5]);
  return times(ROWS, () => join(int(9, 1), random.chance(emptyShare) ? [] : record()));
}

function randomRows(random: Random): number[][] {
  const all = range(0, ROWS);
  const stretch = () => {
    const start = random.below(ROWS);
    return random.chance(0.5) ? all.slice(start, start + random.below(120)) : times(random.below(120), () => start);
  };
  return [
    all,
    ...[0.02, 0.5, 0.99].map((share) => all.filter(() => random.chance(share))),
    all.slice(200).flatMap((row) => times(random.below(4), () => row)),
    times(6, stretch).flat(),
    random.shuffle([...all]),
  ];
}

function taken({ fields, columns }: Batch, rows: Int32Array | RowPicks) {
  const picked = columns.map((column) => take(column, rows, memory()));
  return Batch.from({ numRows: rows.length, fields, columns: picked, errors: [], unknownBytes: 0 });
}

test.each(seeds(4))("rising, repeated and shuffled rows, seed %i", async (seed) => {
  const random = new Random(seed);
  const records = randomRecords(random);
  const options = { schema, message: "M" };
  const [batch, sparse] = [compile(options), compileVariant(options, { sparseFrom: 1 })].map((each) =>
    each.decode(records),
  );
  const all = rowsOf(batch);
  const lines = (await write(jsonl, batch, { schema })).text.split("\n");
  for (const rows of randomRows(random)) {
    expect(JSON.stringify(rowsOf(taken(batch, Int32Array.from(rows))), plain)).toBe(
      JSON.stringify(
        rows.map((row) => all[row]),
        plain,
      ),
    );
    const { text } = await write(jsonl, taken(sparse, RowPicks.of(Int32Array.from(rows))), { schema });
    expect(text).toBe(rows.map((row) => `${lines[row]}\n`).join(""));
  }
});

const plain = (_, value) => (typeof value === "bigint" ? String(value) : value);

test("a subset shares the bytes and elements of a column only if it has all of them", () => {
  const records = randomRecords(new Random(2)).flatMap((record) => [record, join()]);
  const batch = compile({ schema, message: "M" }).decode(records);
  const all = batch.toRows();
  for (const step of [2, 4]) {
    const rows = range(0, records.length).filter((row) => row % step === 0);
    const subset = taken(batch, RowPicks.subset(Int32Array.from(rows)));
    expect(subset.toRows()).toEqual(rows.map((row) => all[row]));
    expect(rowsOf(subset).length).toBe(rows.length);
    expect(subset.column("text").values === batch.column("text").values).toBe(step === 2);
    expect(subset.column("items").children[0] === batch.column("items").children[0]).toBe(step === 2);
  }
});

test("row -1 is null or zero, also between long runs", () => {
  const batch = compile({ schema, message: "M" }).decode(randomRecords(new Random(1)));
  const all = batch.toRows();
  const [empty] = compile({ schema, message: "M" }).decode([join()]).toRows();
  const rows = [...range(0, 100), -1, -1, ...range(0, 100), -1];
  expect(taken(batch, Int32Array.from(rows)).toRows()).toEqual(rows.map((row) => all[row] ?? empty));
  const nullable = take(batch.column("narrow"), Int32Array.of(3, -1, 0), memory(), true);
  expect([nullable.nullCount, nullable.validity]).toEqual([1, Uint8Array.of(0b101)]);
});
