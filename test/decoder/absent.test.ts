/** A subtree that no record of a batch has costs that batch nothing, and is still a whole column. */
import { expect, test } from "vitest";
import { lazyChildrenBuffer, Zeros } from "../../src/columns/absent.ts";
import { Batch } from "../../src/columns/batch.ts";
import { concatBatches } from "../../src/columns/concat.ts";
import { take } from "../../src/columns/take.ts";
import { compile } from "../../src/decoder/compile.ts";
import { Scratch } from "../../src/decoder/scratch.ts";
import { times } from "../support/lists.ts";
import { int, join, len } from "../support/wire.ts";
import { proto3 } from "./support/examples.ts";

const schema = proto3(`
  message Arm { ${times(100, (index) => `double f${index} = ${index + 1};`).join(" ")} repeated string tags = 101; }
  message M { int32 id = 1; repeated Arm list = 2; ${times(100, (index) => `Arm a${index} = ${index + 3};`).join(" ")} }
  message Many { repeated M items = 1; }`);
const decoder = compile({ schema, message: "M" });
const hasLazyChildren = (column) => lazyChildrenBuffer(column) !== undefined;
const PLAIN = join(int(1, 7));
const ALL_ARMS = join(...times(100, (index) => len(index + 3, len(101, "x"))));

test("nullCount says which columns hold data", () => {
  const batch = decoder.decode([PLAIN, join(len(4)), PLAIN]);
  const counts = ["id", "list", "a0", "a1"].map((name) => batch.column(name).nullCount);
  expect(counts).toEqual([0, 0, 3, 2]);
});

test("an absent column is plain data, with children of zeros", () => {
  const batch = decoder.decode([PLAIN, PLAIN]);
  const buffers = batch.buffers();
  expect(hasLazyChildren(batch.column("a0"))).toBe(true);
  const { children } = { ...batch.column("a0") };
  expect(children[0].values).toEqual(Float64Array.of(0, 0));
  expect(children[100].offsets).toEqual(Int32Array.of(0, 0, 0));
  expect(buffers).toContain(children[0].values?.buffer);
  expect(batch.column("a0").children).toBe(children);
  const rows = batch.toRows();
  const moved = structuredClone(batch.toData(), { transfer: buffers });
  expect(moved.columns[3].children).toHaveLength(101);
  expect(Batch.from(moved).toRows()).toEqual(rows);
});

test("taking and joining leave absent columns unmade", () => {
  const batch = decoder.decode([PLAIN, PLAIN]);
  const charges: number[] = [];
  const taken = take(batch.column("a0"), Int32Array.of(1, 1, 0), {
    zeros: new Zeros(),
    charge: (bytes) => charges.push(bytes),
  });
  const joined = concatBatches([batch, batch]).column("a0");
  expect([taken, joined, batch.column("a0")].map(hasLazyChildren)).toEqual([true, true, true]);
  expect([taken.nullCount, joined.length, charges]).toEqual([3, 4, []]);
});

test("absent subtrees have no share in the cap", () => {
  const { next, expandedBytes } = decoder.decodePart(Array(100_000).fill(PLAIN), { maxBytes: 1e6 });
  expect(next).toBe(100_000);
  expect(expandedBytes).toBeLessThan(1e6);
});

test("where a batch ends does not depend on the batch before it, which differs from thread to thread", () => {
  const records = [
    ...Array(10).fill(PLAIN),
    join(...times(20, (index) => len(index + 3))),
    ...Array(100_000).fill(PLAIN),
  ];
  const ends = [[], Array(100_000).fill(PLAIN)].map((earlier) => {
    const own = compile({ schema, message: "M" });
    own.decodePart(earlier, { maxBytes: 1e6 });
    const { batch, next } = own.decodePart(records, { maxBytes: 1e6 });
    expect([batch.column("id").values?.at(-1), batch.column("a19").nullCount]).toEqual([7, next - 1]);
    return next;
  });
  expect(ends[0]).toBeGreaterThan(11);
  expect(ends[1]).toBe(ends[0]);
  expect(Scratch.current.bytes.length).toBeLessThan(64e6);
});

test("room that the last batch's long list suggests is given up when the elements turn out wide", () => {
  const own = compile({ schema, message: "Many" });
  own.decodePart([Buffer.concat(Array(100_000).fill(len(1, PLAIN)))], { maxBytes: 1e6 });
  const { batch } = own.decodePart([join(...times(40, (id) => len(1, int(1, id), ALL_ARMS)))], { maxBytes: 1e6 });
  expect(batch.toRows()[0].items.map(({ id, a99 }) => [id, a99.tags])).toEqual(times(40, (id) => [id, ["x"]]));
  expect(Scratch.current.bytes.length).toBeLessThan(64e6);
});

test("a record that would give all earlier rows thousands of columns starts a batch of its own", () => {
  const records = [...Array(100_000).fill(PLAIN), ALL_ARMS, PLAIN];
  expect(decoder.decodePart(records, { maxBytes: 1e6 }).next).toBe(100_000);
  expect(Scratch.current.bytes.length).toBeLessThan(64e6);
  const { batch } = decoder.decodePart(records, { start: 100_000, maxBytes: 1e6 });
  expect(batch.column("a99").nullCount).toBe(1);
});
