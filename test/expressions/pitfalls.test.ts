/** Faults that the property test or the fuzzer found, each in its smallest form. */
import { expect, test } from "vitest";
import { compile } from "../../src/decoder/compile.ts";
import type { CompileOptions } from "../../src/decoder/types.ts";
import { errorOf } from "../support/errors.ts";
import { times } from "../support/lists.ts";
import { int, join, len } from "../support/wire.ts";
import { schema } from "./support/records.ts";

const rowsOf = (options: Partial<CompileOptions>, ...records: Uint8Array[]) =>
  compile({ schema, message: "t.Record", ...options })
    .decode(records)
    .toRows();

test("an index into a map's values passes over the entries that later ones replace", () => {
  const entry = (key: string, value: number) => len(34, len(1, key), int(2, value));
  const fields = ["counts.value as all", "counts.value[0] as a", "counts.value[1] as b", "counts.key[2] as c"];
  expect(rowsOf({ fields }, join(entry("x", 1), entry("y", 2), entry("x", 3)), entry("z", 4))).toEqual([
    { all: [2, 3], a: 2, b: 3, c: null },
    { all: [4], a: 4, b: null, c: null },
  ]);
});

test("more operands than fit on the stack are refused", () => {
  const fields = (count: number) => [`coalesce(big${", 1".repeat(count - 1)}) as first`];
  expect(rowsOf({ fields: fields(10_000) }, int(5, 7), join())).toEqual([{ first: 7n }, { first: 1n }]);
  for (const options of [{ fields: fields(10_001) }, { where: times(10_001, () => "flag") }])
    expect(errorOf(() => rowsOf(options)).reason).toMatch(/^This has more than 10000 operands/);
});

test("an alias inside any or all has the value of its column", () => {
  const group = (...ints: number[]) => len(40, ...ints.map((each) => int(31, each)));
  const fields = ["any(groups.ints > 5) as large"];
  const record = join(group(1), group(9));
  expect(rowsOf({ fields, where: "all(groups.i32 = 0 and large)" }, record, group(1))).toEqual([{ large: true }]);

  const absent = { fields: ["inner.ints is null as absent"], where: "any(ints = 1 and absent)" };
  expect(rowsOf(absent, int(31, 1), join(int(31, 1), len(41)))).toEqual([{ absent: true }]);
});

test("a part that reads only the record is not computed from a copy for each row", () => {
  // A copy of the blob for each row would take 4 GiB.
  const record = join(len(14, new Uint8Array(2 ** 20).fill(97)), ...times(4096, (i) => len(40, int(1, i))));
  const fields = ["length(/blob) + i32 as sum"];
  const where = "text(/blob) like '%b%' or i32 = 7";
  expect(rowsOf({ rows: "groups", fields, where }, record)).toEqual([{ sum: 2n ** 20n + 7n }]);
});

test("a part that fails above the rows counts only in a row that needs it", () => {
  const options = { rows: "groups", fields: ["i32"], where: "i32 = 1 or int64(/digits) > 0" };
  const record = (digits: string, ...values: number[]) =>
    join(len(12, digits), ...values.map((value) => len(40, int(1, value))));
  expect(rowsOf(options, record("x"), record("y", 1), record("5", 2))).toEqual([{ i32: 1 }, { i32: 2 }]);
  expect(errorOf(() => rowsOf(options, record("y", 1), record("z", 1, 2)))).toMatchObject({
    record: 1,
    reason: 'In int64(/digits): The text "z" is not an int64.',
  });
});

test("text that spells a field is a constant in single quotes, or where it is compared", () => {
  const options = { fields: ["length('tag') as n", '"tag" as label'], where: 'tag = "tag"' };
  expect(rowsOf(options, len(11, "tag"), len(11, "x"))).toEqual([{ n: 3n, label: "tag" }]);
  expect(errorOf(() => rowsOf({ fields: ['"tag"'] })).reason).toContain("For the field, write tag");
});

test("what is unpacked from an alias does not pair up with what is unpacked from the field that it hides", () => {
  const unpacked = "unpack(bytes(blob), 'uint8')";
  const fields = ["payload as blob", `${unpacked} as own`];
  expect(errorOf(() => rowsOf({ fields, where: `any(own = ${unpacked})` })).reason).toMatch(/are different lists/);
  expect(rowsOf({ fields: ["i32"], where: `any(${unpacked} = ${unpacked})` }, len(14, "a"))).toEqual([{ i32: 0 }]);
});
