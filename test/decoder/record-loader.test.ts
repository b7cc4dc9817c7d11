import { expect, test } from "vitest";
import { UnknownPolicy } from "../../src/codegen/memory-map.ts";
import { compile, tableReaderOf } from "../../src/decoder/compile.ts";
import { RecordLoader } from "../../src/decoder/record-loader.ts";
import { range, times } from "../support/lists.ts";
import { Random } from "../support/random.ts";
import { int, join, len, pack } from "../support/wire.ts";
import { proto3 } from "./support/examples.ts";

const schema = proto3("message M { int32 id = 1; bytes padding = 2; }");
const reader = tableReaderOf(compile({ schema, message: "M", fields: ["id", "padding"] }));

function read(loader: RecordLoader, maxBytes = Infinity) {
  const settings = { maxBytes, stopAtError: true, unknownPolicy: UnknownPolicy.COUNT };
  const { projection, errors } = reader.read(loader, 0, loader.count, settings);
  expect(errors).toEqual([]);
  return Array.from(projection.column(0).values as Int32Array);
}

const record = (id, size) => join(int(1, id), len(2, new Uint8Array(size)));

test.each([0.01, 0.5, 0.99, 1])("a selection of %f of the records, small and large, gives just those", (share) => {
  const random = new Random(1);
  const records = times(9000, (id) => record(id, id % 3000 === 7 ? 200_000 : random.below(random.pick([5, 50, 700]))));
  const ids = range(0, records.length).filter((id) => id === 7 || random.chance(share));
  for (const given of [records, pack(records)]) {
    const selection = new RecordLoader(given).select(Int32Array.from(ids));
    expect(read(selection)).toEqual(ids);
    expect(read(selection.borrowed().select(Int32Array.of(1, 3)))).toEqual([ids[1], ids[3]]);
    expect(join(selection.record(2))).toEqual(records[ids[2]]);
  }
});

test("the records between the selected ones do not decide where a batch ends", () => {
  const records = times(2000, (id) => record(id, id % 2 ? 300 : 20));
  const even = Int32Array.from(times(1000, (half) => 2 * half));
  const alone = read(new RecordLoader(pack(records.filter((_, id) => id % 2 === 0))), 5000);
  expect(alone.length).toBeLessThan(1000);
  expect(read(new RecordLoader(pack(records)).select(even), 5000)).toEqual(alone);
});

test("a run within a size counts only records, and has at least one", () => {
  const records = [10, 1000, 20, 30, 40].map((size) => new Uint8Array(size));
  for (const given of [records, pack(records)]) {
    const loader = new RecordLoader(given).select(Int32Array.of(0, 2, 3, 4));
    expect([0, 29, 30, 99, 100, Infinity].map((bytes) => loader.endWithin(0, 4, bytes))).toEqual([1, 1, 2, 3, 4, 4]);
    expect(loader.endWithin(1, 3, 1000)).toBe(3);
  }
});

test("a selection releases a huge record, and a borrower does not", () => {
  let released = 0;
  const loader = new RecordLoader(pack([record(5, 200_000)]), () => released++);
  expect([read(loader.borrowed()), released]).toEqual([[5], 0]);
  expect([read(loader.select(Int32Array.of(0))), released]).toEqual([[5], 1]);
});
